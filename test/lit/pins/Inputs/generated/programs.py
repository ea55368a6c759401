"""Makes a program of several units from idioms. Each idiom gets a struct and a scenario of its own,
which `./program NUMBER` runs."""

import re
from dataclasses import dataclass
from pathlib import Path

from idioms import Idiom

UNIT_COUNT = 3
EXTRA_TYPES = ["char", "short", "int", "long", "unsigned"]

# Bodies of `TYPE detour(TYPE x)`, which returns x. One may call NEXT, a further detour.
ANY_DETOURS = [
    "return NEXT(x);",
    "static TYPE kept; kept = x; return NEXT(kept);",
    "GLOBAL = x; return READ_GLOBAL();",
    "TYPE slots[2] = {0, x}; return NEXT(slots[1]);",
    "struct { int tag; TYPE value; } one = {1, x}, two; two = one; return NEXT(two.value);",
    "TYPE y = 0; TYPE *place = &y; *place = x; return y ? NEXT(y) : x;",
]
POINTER_DETOURS = [
    "return same(NEXT(x));",
    "void *y; assign(&y, x); return NEXT(y);",
    "char *bytes = (char *)x; return NEXT(bytes);",
    "uintptr_t address = (uintptr_t)x; return NEXT((void *)address);",
]
# These pass places that all scenarios share, where one's use of bytes casts a doubt on the others.
# So only idioms that depend on the layout take them.
OBSCURE_POINTER_DETOURS = [
    "struct box box = {1, x}; return NEXT(unbox(&box));",
    "return call(NEXT, x);",
    "struct pile pile = {0}; pile_push(&pile, x); return NEXT(pile_pop(&pile));",
    "TYPE (*function)(TYPE) = NEXT; return function(x);",
    "void *y; memcpy(&y, &x, sizeof y); return NEXT(y);",
    "uintptr_t tagged = (uintptr_t)x | 1; return NEXT((void *)(tagged & ~(uintptr_t)1));",
    "union { void *pointer; long number; } u; u.pointer = x; return NEXT((void *)u.number);",
    'char text[32]; void *y; sprintf(text, "%p", x); sscanf(text, "%p", &y); return NEXT(y);',
    "return NEXT(VARIADIC(1, x));",
]


@dataclass
class Scenario:
    number: int
    idiom: Idiom
    is_dependent: bool
    fields: dict[str, str]  # declarations by name

    @property
    def struct(self):
        return f"s{self.number}"


class Program:
    def __init__(self, random, is_cxx):
        self.random = random
        self.is_cxx = is_cxx
        self.scenarios = []
        self.prototypes = []
        self.units = [[] for _ in range(UNIT_COUNT)]
        self.name_count = 0

    def fresh_name(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def define(self, function):
        self.prototypes.append(function[:function.index("{")].strip() + ";")
        self.random.choice(self.units).append(function)

    def detour(self, type_name, bodies, length):
        """Defines a chain of functions that return their argument, and names the first."""
        name = self.fresh_name("detour")
        body = self.random.choice(bodies) if length else "return x;"
        if "GLOBAL" in body:
            variable, reader = self.fresh_name("global"), self.fresh_name("read")
            self.prototypes.append(f"extern {type_name} {variable};")
            self.random.choice(self.units).append(f"{type_name} {variable};")
            self.define(f"{type_name} {reader}(void) {{ return {variable}; }}")
            body = body.replace("READ_GLOBAL", reader).replace("GLOBAL", variable)
        if "VARIADIC" in body:
            picker = self.fresh_name("pick")
            self.define(f"void *{picker}(int count, ...) {{ va_list list; va_start(list, count); "
                        "void *x = va_arg(list, void *); va_end(list); return x; }")
            body = body.replace("VARIADIC", picker)
        if "NEXT" in body:
            body = body.replace("NEXT", self.detour(type_name, bodies, length - 1))
        self.define(f"TYPE {name}(TYPE x) {{ {body} }}".replace("TYPE", type_name))
        return name

    def private(self, scenario, code):
        """Gives the idiom's names to this scenario alone."""
        code = re.sub(r"\bS\b", scenario.struct, code)
        code = re.sub(r"\b(fill|show)\b", r"\1_", code)
        code = re.sub(r"\b([a-z]\w*_)\b", rf"\g<1>{scenario.number}", code)
        bindings = ", ".join(f"binding{i}" for i in range(len(scenario.fields)))
        return code.replace("BINDINGS", bindings)

    def with_detours(self, scenario, code):
        def replacement(match):
            length = self.random.randrange(4)
            if match[0] == "SIZE":
                return self.detour("size_t", ANY_DETOURS, length - 1) if length else "(size_t)"
            bodies = ANY_DETOURS + POINTER_DETOURS + OBSCURE_POINTER_DETOURS * scenario.is_dependent
            return self.detour("void *", bodies, length - 1) if length else "(void *)"
        return re.sub(r"\b(POINTER|SIZE)\b", replacement, self.private(scenario, code))

    def add(self, idiom, is_dependent):
        extras = [f"{self.random.choice(EXTRA_TYPES)} x{i}_of{len(self.scenarios)}"
                  for i in range(self.random.randint(1, 3))]
        numbers = ["long a", "long b", "long c", *extras]
        names = [declaration.split()[1] for declaration in numbers]
        if idiom.methods:
            numbers = [f"{declaration} = 0" for declaration in numbers]
        fields = {re.search(r"(\w+)(\[\d+\])?( =.*)?$", declaration)[1]: declaration
                  for declaration in [*idiom.first, *numbers, *idiom.last]}
        scenario = Scenario(len(self.scenarios), idiom, is_dependent, fields)
        self.scenarios.append(scenario)

        stores = " ".join(f"p->{name} = {11 * (i + 1)};" for i, name in enumerate(names))
        prints = " ".join(f'printf("%ld ", (long)p->{name});' for name in names)
        start = "" if idiom.methods else "S *p = (S *)allocate(sizeof *p); fill(p);"
        for function in (f"void fill(S *p) {{ {stores} }}", f"void show(const S *p) {{ {prints} }}",
                         *idiom.helpers,
                         f"void run_(void) {{ /* {idiom.name} */\n  {start}\n  {idiom.body}\n}}"):
            self.define(self.with_detours(scenario, function))

    def header(self, is_reversed):
        lines = ['#include "library.h"']
        if self.is_cxx:
            lines += ["#include <memory>", "#include <vector>"]
        for scenario in self.scenarios:
            names = [f"struct {name};" for name in re.findall(r"struct (\w+_) [{:]",
                                                              scenario.idiom.types)]
            lines.append(self.private(scenario, " ".join(["typedef struct S S;", *names])))
        lines += self.prototypes
        for scenario in self.scenarios:
            idiom = scenario.idiom
            fields = list(scenario.fields.values())[::-1 if is_reversed else 1]
            parts = [idiom.types, "struct S {", *(f"  {field};" for field in fields),
                     idiom.methods, "};", idiom.later_types]
            lines += [self.private(scenario, part) for part in parts if part]
        return lines

    def write(self, folder, is_reversed=False):
        """Returns the names of the units. `is_reversed` turns every struct round, safe or not."""
        suffix = "cpp" if self.is_cxx else "c"
        cases = [f"  case {s.number}: run_{s.number}(); break;" for s in self.scenarios]
        main = ["int main(int argc, char **argv) {", "  switch (atoi(argv[1])) {", *cases, "  }",
                "}"]
        files = {f"unit{i}.{suffix}": ['#include "program.h"', *lines, *(main if i == 0 else [])]
                 for i, lines in enumerate(self.units)}
        inputs = Path(__file__).parent
        # `apply` searches the whole work tree, which must not take in other tests' files.
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        files[f"library.{suffix}"] = (inputs / "library.c").read_text().splitlines()
        units = list(files)
        files["library.h"] = (inputs / "library.h").read_text().splitlines()
        files["program.h"] = self.header(is_reversed)
        folder.mkdir(parents=True, exist_ok=True)
        for name, lines in files.items():
            (folder / name).write_text("\n".join(lines) + "\n")
        return units
