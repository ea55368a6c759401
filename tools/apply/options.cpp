#include "options.h"

#include "llvm/ADT/StringExtras.h"

namespace cachefrag {
namespace {

constexpr const char *Help =
    "Usage: cachefrag apply [OPTION]... PROFILE...\n"
    "Turns the report's suggestions into a unified diff that 'git apply' takes. Fields move with\n"
    "their comments, initialisers keep their meaning, and the result is parsed and checked first.\n"
    "What was refused, and what could not be seen, goes to standard error.\n"
    "\n"
    "Options:\n"
    "  --write               edit the files in place, all of them or none\n"
    "  --allow=KIND,...      also make these changes: pool, align, split, or all\n"
    "  --only=KIND:PATTERN   make just this change, such as pool:node; repeatable\n"
    "  --only=split:NAME=FIELD,...\n"
    "                        move these fields of NAME out, in place of the report's choice\n"
    "  --only=false-sharing:NAME=FIELD,...\n"
    "                        give each element of these arrays in NAME its own cache line\n"
    "  --struct=PATTERN      only these structs: NAME, GLOB or FILE:NAME; repeatable\n"
    "  -p, --build-dir=DIR   also search every unit in DIR/compile_commands.json; repeatable\n"
    "  --static-assert       add assertions that keep the hot fields on their cache lines\n"
    "  --order=NAME=FIELD,...\n"
    "                        put these fields of NAME first, in place of a suggestion; a / for a\n"
    "                        comma pads up to the next cache line; repeatable\n"
    "  --unpin=FILE:LINE     set aside the pins at that line, on your word that the program does\n"
    "                        not depend on them; repeatable\n"
    "  --unpin=PATTERN       likewise all pins of these structs, except CACHEFRAG_PINNED\n"
    "  --suppressions=FILE   leave alone the structs that match a KIND:STRUCT_GLOB line; the kind\n"
    "                        'pin' sets their pins aside instead\n"
    // The lines that other commands have too.
    CF_EFFORT_OPTION_HELP CF_CACHE_OPTIONS_HELP CF_HELP_OPTION_HELP "\n"
    "Exit status: 0 if done, 1 if a struct was refused (the others are still applied), and 2 on\n"
    "bad usage or input, or if the files cannot be written.\n"
    "\n"
    "Examples:\n"
    "  cachefrag apply app.profile > layout.diff\n"
    "  cachefrag apply --write -p build app.*.profile\n"
    "  cachefrag apply --struct=order --static-assert app.profile\n"
    "  cachefrag apply --allow=pool,split app.profile\n"
    "  cachefrag apply --unpin=pool.c:41 app.profile\n"
    "  cachefrag apply --order=order=price,quantity app.profile\n";

enum { Write = CF_OPTION_FIRST_FREE, StaticAssert, Order, Unpin, Allow, Only };

constexpr option Known[] = {
    {"write", no_argument, nullptr, Write},
    {"build-dir", required_argument, nullptr, 'p'},
    {"static-assert", no_argument, nullptr, StaticAssert},
    {"order", required_argument, nullptr, Order},
    {"unpin", required_argument, nullptr, Unpin},
    {"allow", required_argument, nullptr, Allow},
    {"only", required_argument, nullptr, Only},
    CF_ADVICE_OPTIONS,
    CF_CACHE_OPTIONS,
    CF_HELP_OPTION,
    {},
};

UserOrder parseOrder(llvm::StringRef text) {
  auto [pattern, list] = text.rsplit('=');
  UserOrder order = {pattern.str(), {}, {}};
  for (char separator = ','; separator;) {
    llvm::StringRef field = list.take_front(list.find_first_of(",/"));
    if (pattern.empty() || field.trim().empty())
      cf_fail("--order takes NAME=FIELD,FIELD,..., not '%s'", optarg);
    order.fields.push_back(field.trim().str());
    if (separator == '/')
      order.lineStarts.insert(order.fields.back());
    separator = field.size() < list.size() ? list[field.size()] : '\0';
    list = list.substr(field.size() + 1);
  }
  return order;
}

constexpr cf_finding_kind EditedKinds[] = {CF_FINDING_HOT_COLD, CF_FINDING_FALSE_SHARING,
                                           CF_FINDING_SHRINK,   CF_FINDING_POOL,
                                           CF_FINDING_ALIGN,    CF_FINDING_SPLIT};

cf_finding_kind parseKind(const char *option, llvm::StringRef name) {
  std::vector<llvm::StringRef> names;
  for (cf_finding_kind kind : EditedKinds)
    if (names.emplace_back(cf_finding_kind_name(kind)) == name.trim())
      return kind;
  cf_fail("%s: '%s' is no change that apply makes; the kinds are %s", option, name.str().c_str(),
          llvm::join(names, ", ").c_str());
}

void parseAllowed(llvm::StringRef list, Kinds &allowed) {
  for (llvm::StringRef name : llvm::split(list, ','))
    if (name.trim() == "all")
      allowed.insert(std::begin(EditedKinds), std::end(EditedKinds));
    else
      allowed.insert(parseKind("--allow", name));
}

NamedChange parseChange(llvm::StringRef text) {
  auto [kind, pattern] = text.split(':');
  if (pattern.empty())
    cf_fail("--only takes KIND:STRUCT, not '%s'", optarg);
  NamedChange change = {parseKind("--only", kind), pattern.str(), {}};
  if ((change.kind != CF_FINDING_SPLIT && change.kind != CF_FINDING_FALSE_SHARING) ||
      !pattern.contains('='))
    return change;
  auto [name, fields] = pattern.rsplit('=');
  change.pattern = name.str();
  for (llvm::StringRef field : llvm::split(fields, ','))
    change.fields.push_back(field.trim().str());
  return change;
}

void takeOption(cf_arena &arena, int code, Options &options) {
  switch (code) {
  case Write:
    options.write = true;
    break;
  case 'p':
    options.databases.emplace_back(optarg);
    break;
  case StaticAssert:
    options.assertLines = true;
    break;
  case Order:
    options.orders.push_back(parseOrder(optarg));
    break;
  case Allow:
    parseAllowed(optarg, options.allowed);
    break;
  case Only:
    options.only.push_back(parseChange(optarg));
    break;
  case Unpin:
    if (!*optarg)
      cf_fail("--unpin takes FILE:LINE or a struct's name");
    options.unpins.emplace_back(optarg);
    break;
  default:
    cf_take_shared_option(&arena, &options.shared, code);
  }
}

} // namespace

Options parseOptions(cf_arena &arena, int argc, char **argv) {
  argv[0] = cf_arena_string(&arena, "apply");
  Options options;
  for (int code = 0; (code = cf_next_option(argc, argv, ":hp:", Known, Help)) != -1;)
    takeOption(arena, code, options);
  options.profiles.assign(argv + optind, argv + argc);
  if (options.profiles.empty())
    cf_fail("apply needs a profile; save one with CACHEFRAG_OPTIONS=profile=FILE");
  return options;
}

} // namespace cachefrag
