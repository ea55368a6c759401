"""Prints a program that touches random structs, each declared in several orders.

Usage: make_structs.py c|c++ SEED COUNT. The struct `s7_2_0_1` has the members 2, 0 and 1 of `s7`.
"""

import random
import sys

ORDERS = 4
INTEGER_BITS = {"char": 8, "short": 16, "int": 32, "unsigned": 32, "long long": 64, "__int128": 128}
TYPES = [*INTEGER_BITS, "float", "double", "long double", "void *", "struct odd", "struct tight",
         "loose_long", "wide_vector"]

PRELUDE = """
struct odd { short a; char b[3]; };
struct __attribute__((packed)) tight { char a; int b; };
typedef long __attribute__((aligned(4))) loose_long;
typedef float __attribute__((vector_size(32))) wide_vector;
volatile long sink;
"""

CXX_PRELUDE = """
template <int> struct empty {};
struct plain_base { long a; char b; };
struct padded_base { padded_base(); long a; char b; };
struct dynamic_base { virtual void run(); int a; };
"""
BASES = ["empty<-1>", "plain_base", "padded_base", "dynamic_base"]


def bit_field(rng, name):
    kind, bits = rng.choice(list(INTEGER_BITS.items()))
    form = rng.random()
    if form < 0.15:
        return f"{kind} : 0;"
    width = rng.randint(1, rng.choice([4, bits]))
    packed = "__attribute__((packed))" if form > 0.9 else ""
    return f"{kind} {name if form > 0.3 else ''} : {width} {packed};"


def member(rng, index, is_cxx):
    name, kind, form = f"m{index}", rng.choice(TYPES), rng.random()
    if form < 0.35:
        return bit_field(rng, name)
    if form < 0.45:
        return f"{kind} {name}[{rng.randint(0, 5)}];"
    if form < 0.52:
        return f"{kind} {name} __attribute__((aligned({2 ** rng.randint(0, 6)})));"
    if form < 0.57:
        return f"{kind} {name} __attribute__((packed));"
    if form < 0.65:
        return f"{rng.choice(['union', 'struct'])} {{ {kind} {name}; char {name}_too[3]; }};"
    if is_cxx and form < 0.75:
        return rng.choice([f"[[no_unique_address]] empty<{index}> {name};",
                           f"empty<{index}> {name};", f"int &{name};"])
    return f"{kind} {name};"


def declare(rng, number, is_cxx):
    """Prints one struct in all its orders, and returns their names."""
    members = [member(rng, index, is_cxx) for index in range(1, rng.randint(2, 12))]
    members.insert(0, "short touched;")
    last = f"{rng.choice(TYPES)} rest[];" if rng.random() < 0.15 else ""
    attribute = rng.choice(["packed", "aligned(32)", *[""] * 8])
    bases = rng.sample(BASES, rng.choice([0, 0, 1, 2])) if is_cxx else []
    heading = f": {', '.join(bases)}" if bases else ""
    method = "virtual void own();" if is_cxx and rng.random() < 0.2 else ""
    print(f"#pragma pack({rng.choice([1, 2, 4, *[''] * 12])})")
    names = []
    for copy in range(ORDERS + 1):
        order = rng.sample(range(len(members)), len(members)) if copy else range(len(members))
        suffix = "".join(f"_{index}" for index in order) + f"_copy{copy}" if copy else ""
        names.append(f"s{number}{suffix}")
        body = " ".join(members[index] for index in order)
        print(f"struct __attribute__(({attribute})) {names[-1]} {heading}"
              f" {{ {method} {body} {last} }};")
    return names


def main():
    is_cxx, rng, count = sys.argv[1] == "c++", random.Random(int(sys.argv[2])), int(sys.argv[3])
    print(PRELUDE + (CXX_PRELUDE if is_cxx else ""))
    names = [name for number in range(count) for name in declare(rng, number, is_cxx)]
    print("#pragma pack()\nchar room[8192] __attribute__((aligned(64)));\nint main(void) {")
    print("  void *any = room;")
    for name in names:
        print(f"  sink = ((struct {name} *)any)->touched;")
    print("}")


if __name__ == "__main__":
    main()
