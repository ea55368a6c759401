"""Prints a C program that touches 20,000 struct types, one of them with 2,000 fields.

Every type has hot fields on different lines and more objects than stay cached, so that the report
has to consider them all.
"""

SMALL_STRUCTS = 19_999
STRUCTS_PER_FUNCTION = 100
WIDE_FIELDS = 2_000


def print_small_structs(function: int, numbers: range) -> None:
    for n in numbers:
        print(f"struct s{n} {{ long a; char cold[{64 + n % 7 * 8}]; long b; int c, d; }};")
        print(f"static struct s{n} objects{n}[8];")
    print(f"static void touch{function}(int i) {{")
    for n in numbers:
        print(f"  sum += objects{n}[i].a += objects{n}[i].b + 1;")
    print("}")


def print_wide_struct() -> None:
    print("struct wide {", *(f"long f{n};" for n in range(WIDE_FIELDS)), "};")
    print("static struct wide wides[200];")
    for name, step in (("touch_all", 1), ("touch_hot", 20)):
        print(f"static void {name}(struct wide *w) {{")
        for n in range(0, WIDE_FIELDS, step):
            print(f"  sum += ++w->f{n};")
        print("}")


def main() -> None:
    print("#include <stdio.h>\nstatic unsigned long sum;")
    starts = range(0, SMALL_STRUCTS, STRUCTS_PER_FUNCTION)
    for start in starts:
        print_small_structs(start, range(start, min(start + STRUCTS_PER_FUNCTION, SMALL_STRUCTS)))
    print_wide_struct()
    print("int main(void) {\n  touch_all(wides);\n  for (int round = 0; round < 400; round++) {")
    print(*(f"    touch{start}(round % 8);" for start in starts), sep="\n")
    print("    for (int i = 0; i < 200; i++) touch_hot(&wides[i]);\n  }")
    print('  printf("%lu\\n", sum);\n}')


if __name__ == "__main__":
    main()
