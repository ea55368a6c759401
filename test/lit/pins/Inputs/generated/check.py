"""Asks `cachefrag apply` for random orders in generated programs, and judges what it does.

An order that it accepts must change neither what the program prints nor the file that it writes.
An order for a struct that only harmless idioms use must be accepted.
"""

import re

import idioms
import trials


def field_order(header, scenario):
    body = re.search(rf"^struct {scenario.struct} {{$(.*?)^}};", header, re.M | re.S)[1]
    return sorted(scenario.fields, key=lambda name: re.search(rf"\b{name}\b", body).start())


def random_order(generator, names):
    """Small changes get past a pin that holds too few fields; a shuffle seldom does."""
    order = list(names)
    while order == list(names):
        if generator.random() < 0.3:
            generator.shuffle(order)
        else:
            moved = order.pop(generator.randrange(len(order)))
            order.insert(generator.randrange(len(names)), moved)
    return order


class OrderTrial(trials.Trial):
    def __init__(self, options, seed):
        super().__init__(options, seed)
        self.expected = []
        # C++ is slow to compile, so it takes only some of the idioms that the C has.
        for common, own, is_dependent in ((idioms.DEPENDENT, idioms.DEPENDENT_CXX, True),
                                          (idioms.HARMLESS, idioms.HARMLESS_CXX, False)):
            for idiom in own + self.random.sample(common, 6) if options.cxx else common:
                self.program.add(idiom, is_dependent)

    def check_idioms(self):
        """The test's own premise: a blind reversal breaks just the idioms that are said to mind."""
        folder = self.folder / "reversed"
        found = self.behaviours(folder, self.program.write(folder, is_reversed=True))
        for scenario, before, after in zip(self.program.scenarios, self.expected, found):
            if before[0] != 0 or (before != after) != scenario.is_dependent:
                yield scenario, "is not what idioms.py says it is"

    def check_orders(self, name, orders):
        scenarios = self.program.scenarios
        _, found = self.apply(
            name, [f"--order={s.struct}={','.join(order)}" for s, order in zip(scenarios, orders)])
        header = (self.source / "program.h").read_text()
        for scenario, order, before, after in zip(scenarios, orders, self.expected, found):
            if after != before:
                yield scenario, f"WRONG PATCH: {name} order {','.join(order)}"
            elif not scenario.is_dependent and field_order(header, scenario) != order:
                yield scenario, f"needless refusal: see {name}.log"

    def faults(self):
        self.expected = self.profile()
        yield from self.check_idioms()
        fields = [list(scenario.fields) for scenario in self.program.scenarios]
        yield from self.check_orders("reversed", [names[::-1] for names in fields])
        for number in range(self.options.rounds):
            orders = [random_order(self.random, names) for names in fields]
            yield from self.check_orders(f"random{number}", orders)
        self.program.write(self.source)


def main():
    parser = trials.make_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="of random orders, after a reversal")
    trials.run(OrderTrial, parser.parse_args())


if __name__ == "__main__":
    main()
