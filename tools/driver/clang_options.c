#include "clang_options.h"

#include <string.h>

/* `words` has a space after each word. */
static bool is_among(const char *word, const char *words) {
  size_t size_bytes = strlen(word);
  for (; *words; words = strchr(words, ' ') + 1)
    if (strncmp(words, word, size_bytes) == 0 && words[size_bytes] == ' ')
      return true;
  return false;
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool cf_option_takes_next(const char *option) {
  /* -Xclang, -Xlinker, -Xarch_host and the like. */
  if (starts_with(option, "-X"))
    return option[2] != 0;
  return is_among(
      option,
      "-A -B -D -F -G -I -L -MF -MJ -MQ -MT -T -U -arch -b -ccc-gcc-name -ccc-install-dir "
      "-cxx-isystem -dependency-dot -dependency-file -dumpdir -e -fdebug-compilation-dir "
      "-fmodule-implementation-of -fmodules-user-build-path -fnew-alignment -ftrapv-handler "
      "-gen-cdb-fragment-path -idirafter -iframework -imacros -imultilib -include -include-pch "
      "-iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix "
      "-iwithprefixbefore -iwithsysroot -l -meabi -mllvm -module-dependency-dir -mthread-model -o "
      "-object-file-name -resource-dir -rpath -serialize-diagnostics -specs -stdlib++-isystem "
      "-target -u -undefined -vfsoverlay -working-directory -x -z --analyzer-output --assert "
      "--config --define-macro --dyld-prefix --for-linker --force-link --imacros --include "
      "--include-directory --include-directory-after --include-prefix --include-with-prefix "
      "--include-with-prefix-after --include-with-prefix-before --language --library-directory "
      "--no-system-header-prefix --output --param --prefix --print-file-name --print-prog-name "
      "--rtlib --serialize-diagnostics --std --stdlib --sysroot --system-header-prefix "
      "--undefine-macro ");
}

bool cf_option_stops_before_link(const char *option) {
  return starts_with(option, "-fmodule-header") ||
         is_among(option, "-E -M -MM -S -c -emit-ast -extract-api -fsyntax-only -module-file-info "
                          "-r -verify-pch --analyze --assemble --compile --dependencies "
                          "--driver-mode=cpp --emit-static-lib --precompile --preprocess "
                          "--user-dependencies ");
}

bool cf_linker_option_is_partial(const char *option) {
  return is_among(option, "-Ur -i -r -relocatable --relocatable ");
}

bool cf_linker_option_is_static(const char *option) {
  return is_among(option + starts_with(option, "--"), "-Bstatic -dn -non_shared -static ");
}

bool cf_linker_option_is_dynamic(const char *option) {
  return is_among(option + starts_with(option, "--"), "-Bdynamic -call_shared -dy ");
}

bool cf_input_is_header(const char *path, const char *language) {
  if (language)
    return strstr(language, "-header") != NULL;
  const char *extension = strrchr(path, '.');
  return extension && is_among(extension, ".H .h .hh .hpp .hxx ");
}

const char *cf_runtime_folder_for(const char *triple) {
  if (!strstr(triple, "-linux") || strstr(triple, "-android") || strstr(triple, "-musl") ||
      strstr(triple, "x32") || strstr(triple, "ilp32"))
    return NULL;
  if (starts_with(triple, CACHEFRAG_ARCHITECTURE "-"))
    return "";
  return starts_with(triple, "aarch64-") ? "aarch64-linux-gnu" : NULL;
}
