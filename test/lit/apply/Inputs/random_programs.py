"""Makes structs with random declarations and initialisers, and gives them random orders.

The program must print the same afterwards, the fields must lie in the order that was asked for,
and each comment must still stand by its field.
"""

import argparse
import random
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from roundtrip import roundtrip

PRELUDE = """#include <stddef.h>
#include <stdio.h>
#define MAYBE_UNUSED __attribute__((unused))
#define NOTHING
#define SAME(...) __VA_ARGS__
#define ENABLED
#define GROUPED
static int pool[100];
"""


@dataclass
class Field:
    name: str
    base: str  # the type in its declaration's specifiers
    shape: str = "plain"  # or pointer, array, string, bits
    inner: "Struct | None" = None

    def declarator(self):
        forms = {"plain": "{}", "pointer": "*{}", "array": "{}[2]", "string": "{}[5]",
                 "bits": "{} : 7"}
        return forms[self.shape].format(self.name)

    def is_aggregate(self):
        return self.shape == "array" or self.inner

    def show(self, place):
        if self.shape == "array":
            element = Field(self.name, self.base, "plain", self.inner)
            return element.show(f"{place}[0]") + element.show(f"{place}[1]")
        if self.inner:
            return f"show_{self.inner.name}(&{place});"
        if self.shape == "pointer":
            return f'printf("%d ", {place} ? (int)({place} - pool) : -1);'
        if self.shape == "string":
            return f'printf("[%s] ", {place});'
        return f'printf("%d ", (int){place});'


@dataclass
class Struct:
    name: str
    fields: list = field(default_factory=list)
    depth: int = 0
    has_condition: bool = False
    has_constructor: bool = False


class Generator:
    def __init__(self, seed, standard):
        self.random = random.Random(seed)
        self.is_cxx = "++" in standard
        self.has_designators = standard in ("c99", "c11", "c++20")
        self.structs = []
        self.remarks = {}  # field: above, beside or below
        self.count = 0

    def chance(self, share):
        return self.random.random() < share

    def make_fields(self):
        """The fields of one declaration."""
        shallow = [s for s in self.structs
                   if s.depth < 2 and not s.has_constructor and not s.has_condition]
        inner = self.random.choice(shallow) if shallow and self.chance(0.2) else None
        base = f"struct {inner.name}" if inner else self.random.choice(
            ["int", "long", "short", "char", "double", "unsigned"])
        shapes = {"int": ["pointer"], "char": ["string"], "unsigned": ["bits"]}.get(base, [])
        fields = []
        for _ in range(self.random.choice([1, 1, 1, 2, 3])):
            self.count += 1
            shape = self.random.choice(["plain", "plain", "array", *shapes])
            fields.append(Field(f"f{self.count}", base, shape, inner))
        return fields

    def declare(self, struct, fields, habit):
        prefix = self.random.choice(["", "", "", "MAYBE_UNUSED ", "NOTHING "])
        text = f"{prefix}{fields[0].base} {', '.join(f.declarator() for f in fields)};"
        if len(fields) > 1:
            return text + self.random.choice(["\n", " "])
        name = fields[0].name
        where = self.random.choice([habit, habit, "beside", None])
        remark = self.random.choice(["/* about {} */", "// about {}"]).format(name)
        self.remarks[name] = where
        text = {"above": f"\n\n{remark}\n{text}\n", "below": f"{text}\n{remark}\n\n",
                "beside": f"{text} {remark}\n", None: f"{text}\n"}[where]
        if where is None and not self.is_cxx and self.has_designators and self.chance(0.2):
            struct.has_condition = True
            return f"\n#ifdef ENABLED\n{text}#else\n{text}#endif\n"
        return text

    def define(self):
        struct = Struct(f"s{len(self.structs)}", has_constructor=self.is_cxx and self.chance(0.3))
        habit = self.random.choice(["above", "below"])
        body = ""
        open_blocks = 0
        for _ in range(self.random.randint(2, 6)):
            if open_blocks and self.chance(0.3):
                body += "\n#endif\n"
                open_blocks -= 1
            if self.has_designators and not self.is_cxx and self.chance(0.2):
                body += "\n#ifdef GROUPED\n"
                open_blocks += 1
                struct.has_condition = True
            fields = self.make_fields()
            struct.fields += fields
            body += self.declare(struct, fields, habit)
            if self.is_cxx and self.chance(0.2):
                body += f"int get{self.count}() const {{ return sizeof(*this); }}\n"
            if struct.has_constructor and self.chance(0.4):
                body += self.random.choice(["private:\n", "protected:\n", "public:\n"])
        body += "\n#endif\n" * open_blocks
        struct.depth = max((f.inner.depth + 1 for f in struct.fields if f.inner), default=0)
        if struct.has_constructor:
            given = [f"{f.name}{{{self.flatten(self.contents(f))}}}" for f in struct.fields]
            body += (f"public:\n{struct.name}() : {self.flatten(given)} {{}}\n"
                     f"friend void show_{struct.name}(const {struct.name} *);\n"
                     f"friend void locate_{struct.name}(const {struct.name} *);\n")
        self.structs.append(struct)
        return f"struct {struct.name} {{\n{body}}};\n" + self.functions(struct)

    @staticmethod
    def functions(struct):
        shows = "\n".join(f.show(f"p->{f.name}") for f in struct.fields)
        offsets = "\n".join(
            f'fprintf(stderr, "{f.name} %p\\n", (const void *)&p->{f.name});'
            for f in struct.fields if f.shape != "bits")
        return "".join(f"void {verb}_{struct.name}(const struct {struct.name} *p) {{\n{body}\n}}\n"
                       for verb, body in [("show", shows), ("locate", offsets)])

    def flatten(self, values):
        """A list's inside, in one of several styles."""
        styles = [", ", ", ", ",\n  ", ", /* next */ ", ", // next\n  ", "\n  , "]
        return self.random.choice(styles).join(values)

    def scalar(self, member):
        number = self.random.randint(1, 99)
        return {"pointer": f"&pool[{number}]", "string": f'"s{number}"'}.get(
            member.shape, self.random.choice([f"{number}", f"SAME({number})", f"({number} + 0)"]))

    def parts(self, member):
        if member.shape == "array":
            return [Field(member.name, member.base, "plain", member.inner)] * 2
        return member.inner.fields

    def elided(self, member):
        """Every value, with no braces."""
        if not member.is_aggregate():
            return [self.scalar(member)]
        return [value for part in self.parts(member) for value in self.elided(part)]

    def value(self, member):
        if not member.is_aggregate():
            return self.scalar(member)
        return f"{{{self.flatten(self.contents(member))}{self.random.choice(['', '', ','])}}}"

    def contents(self, member):
        if not member.is_aggregate():
            return [self.scalar(member)]
        parts = self.parts(member)
        style = self.random.choice(["whole", "partial", "elided", "named", "mixed", "zero"])
        is_struct = member.shape != "array"
        if style == "zero" and not self.is_cxx:
            return ["0"]
        if style == "named" and is_struct and self.has_designators:
            chosen = [part for part in parts if self.chance(0.6)] or parts
            if not self.is_cxx:
                chosen = self.random.sample(chosen, len(chosen))
            return [f".{part.name} = {self.value(part)}" for part in chosen]
        if style == "mixed" and is_struct and self.has_designators and not self.is_cxx:
            start = self.random.randrange(len(parts))
            rest = [self.value(part) for part in parts[start:]]
            return [self.value(part) for part in parts[:self.random.randint(0, start)]] + [
                f".{parts[start].name} = {rest[0]}", *rest[1:]]
        if style == "elided":
            values = [value for part in parts for value in
                      (self.elided(part) if self.chance(0.6) else [self.value(part)])]
            return values[:self.random.randint(1, len(values))]
        count = self.random.randint(1, len(parts)) if style == "partial" else len(parts)
        return [self.value(part) for part in parts[:count]]

    def uses(self, struct):
        """Statements that make objects and print them."""
        name = struct.name
        if struct.has_constructor:
            return f"{{ {name} o; show_{name}(&o); locate_{name}(&o); }}\n"
        whole = Field("", f"struct {name}", "plain", struct)
        pair = Field("", f"struct {name}", "array", struct)
        text = f"{{ static struct {name} o; locate_{name}(&o); }}\n"
        text += f"{{ struct {name} o[2] = {self.value(pair)}; {pair.show('o')} }}\n"
        for wrap in ["{}", "{}", "SAME({})"]:
            text += f"{{ struct {name} o = {wrap.format(self.value(whole))}; show_{name}(&o); }}\n"
        if self.has_designators and not self.is_cxx:
            text += f"show_{name}(&(struct {name}){self.value(whole)});\n"
        return text + 'printf("\\n");\n'

    def program(self, struct_count):
        definitions = "".join(self.define() for _ in range(struct_count))
        uses = "".join(self.uses(struct) for struct in self.structs)
        return (f"{PRELUDE}{definitions}int main(void) {{\n"
                f"#ifdef GROUPED\n{uses}#endif\nreturn 0;\n}}\n")


def check_comments(text, remarks):
    lines = text.splitlines()
    for name, where in remarks.items():
        if where is None:
            continue
        found = [index for index, line in enumerate(lines) if re.search(rf"about {name}\b", line)]
        assert len(found) == 1, f"the comment on {name} stands {len(found)} times"
        line = lines[found[0] + {"above": 1, "beside": 0, "below": -1}[where]]
        assert re.search(rf"\b{name}\b[^;/]*;", line), f"the comment on {name} is not {where} it"


def check(options, seed):
    generator = Generator(seed, options.std)
    source = Path("random.cpp" if generator.is_cxx else "random.c")
    text = generator.program(options.structs)
    source.write_bytes(text.replace("\n", generator.random.choice(["\n", "\r\n"])).encode())
    orders = {struct.name: generator.random.sample(struct.fields, len(struct.fields))
              for struct in generator.structs}
    arguments = [f"--order={name}={order[0].name}" + "".join(
        ("/" if generator.chance(0.05) else ",") + f.name for f in order[1:])
        for name, order in orders.items()]
    flags = [f"-std={options.std}", "-Wno-everything", "-Werror=reorder",
             "-Werror=excess-initializers"]
    applied, run = roundtrip(options.clang, [str(source)], flags, arguments)
    assert applied.returncode == 0, applied.stderr.decode()
    addresses = dict(line.split() for line in run.stderr.decode().splitlines())
    for name, order in orders.items():
        found = [int(addresses[f.name], 16) for f in order if f.shape != "bits"]
        assert found == sorted(found), f"{name} is not in the order that was asked for"
    check_comments(source.read_text(), generator.remarks)
    edited = source.read_bytes()
    assert edited.count(b"\r\n") in (0, edited.count(b"\n")), "the line ends are mixed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", required=True)
    parser.add_argument("--std", required=True)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--structs", type=int, default=20)
    options = parser.parse_args()
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        print(f"seed {seed}", file=sys.stderr)
        check(options, seed)


if __name__ == "__main__":
    main()
