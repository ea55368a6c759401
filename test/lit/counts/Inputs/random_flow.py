"""Prints a C program with random control flow, given a seed.

Each use of a field also bumps a plain array, which the program prints as `tally` lines.
"""

import random
import sys

FIELDS = 24
FUNCTIONS = 30

PROLOGUE = f"""// expect: tallies data
#include "case.h"
#include <setjmp.h>
struct data {{ unsigned {", ".join(f"f{i}" for i in range(FIELDS))}; }} data[64];
static unsigned long loads[{FIELDS}], stores[{FIELDS}];
static uint64_t seed = 1;
static long fuel;
static jmp_buf out;
#define ROLL(n) next_index(&seed, n)
#define GET(i, k) (loads[i]++, data[(k) % 64].f##i)
#define SET(i, k, v) (stores[i]++, data[(k) % 64].f##i = (v))
__attribute__((noinline)) static void maybe_leave(void) {{ if (!ROLL(40)) longjmp(out, 1); }}
"""

EPILOGUE = f"""
int main(void) {{
  static unsigned sum;
  static long round_;
  for (round_ = 0; round_ < 30000; round_++) {{
    fuel = 40;
    if (!setjmp(out))
      sum += functions[round_ % {FUNCTIONS}](sum);
  }}
  printf("%u\\n", sum);
  for (int i = 0; i < {FIELDS}; i++)
    printf("tally f%d loads=%lu stores=%lu\\n", i, loads[i], stores[i]);
}}
"""


class Function:
    def __init__(self, chance, index):
        self.chance = chance
        self.index = index
        self.labels = chance.randrange(4)

    def get(self, element="x"):
        return f"GET({self.chance.randrange(FIELDS)}, {element})"

    def condition(self):
        return self.chance.choice(["ROLL(2)", "!ROLL(5)", f"{self.get()} & 1",
                                   f"(ROLL(2) && {self.get()} % 3)"])

    def label(self):
        return f"l{self.chance.randrange(self.labels)}"

    def simple(self):
        field = self.chance.randrange(FIELDS)
        choices = [f"x += {self.get()};", f"y = y * 3 + {self.get('y')};",
                   f"SET({field}, y, x + 1);", f"y ^= {self.condition()} ? {self.get()} : x;",
                   f"for (unsigned i = 0, n = ROLL(20); i < n; i++) y += {self.get('i')};",
                   f"for (unsigned i = 0; i < 9; i++) if (x >> i & 1) SET({field}, i, y);",
                   "maybe_leave();", f"if ({self.condition()}) return x ^ y;"]
        if self.index:
            choices.append(f"if (fuel-- > 0) x += f{self.chance.randrange(self.index)}(y);")
        if self.labels:
            choices += [f"if (fuel-- > 0 && {self.condition()}) goto {self.label()};",
                        f"if (fuel-- > 0 && !ROLL(3)) goto *targets[ROLL({self.labels})];"]
        return self.chance.choice(choices)

    def statement(self, depth):
        if depth == 0 or self.chance.random() < 0.5:
            return self.simple()
        first, second = self.block(depth - 1), self.block(depth - 1)
        return self.chance.choice([
            f"if ({self.condition()}) {first}",
            f"if ({self.condition()}) {first} else {second}",
            f"while (fuel-- > 0) {{ {first} if ({self.condition()}) break; {second} }}",
            f"do {{ if ({self.condition()}) continue; {first} }} while (ROLL(2));",
            f"switch (ROLL(6)) {{ case 0: {first} case 1: case 4: {second} break; case 2: y++; }}",
        ])

    def block(self, depth):
        return "{ " + "\n".join(self.statement(depth)
                                for _ in range(self.chance.randint(1, 3))) + " }"

    def text(self):
        inlining = self.chance.choice(["", "__attribute__((noinline))"])
        targets = "".join(f"&&l{label}, " for label in range(self.labels))
        body = "".join(f"l{label}: {self.block(2)}\n" for label in range(self.labels))
        if "goto *" in (body := self.block(2) + body):
            body = f"static void *const targets[] = {{{targets}}};\n{body}"
        return (f"{inlining} static unsigned f{self.index}(unsigned x) {{\n"
                f"unsigned y = x / 7;\n{body}\nreturn x + y;\n}}")


def main():
    chance = random.Random(int(sys.argv[1]))
    print(PROLOGUE)
    for index in range(FUNCTIONS):
        print(Function(chance, index).text())
    names = ", ".join(f"f{index}" for index in range(FUNCTIONS))
    print(f"static unsigned (*const functions[])(unsigned) = {{{names}}};")
    print(EPILOGUE)


if __name__ == "__main__":
    main()
