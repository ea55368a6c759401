"""Asks `cachefrag apply` to pool, split and align the structs of generated programs.

A change that it accepts must alter neither what the program prints nor the file that it writes. An
idiom that frees or copies behind its back must be refused, and one that does not must be accepted.
"""

import idioms
import trials


class ChangeTrial(trials.Trial):
    def __init__(self, options, seed):
        super().__init__(options, seed)
        self.demands = []  # per scenario: the kinds to accept, and those to refuse
        for accepted, refused, group in idioms.OWNERSHIP_CXX if options.cxx else idioms.OWNERSHIP:
            for idiom in group:
                self.program.add(idiom, is_dependent=bool(refused))
                self.demands.append((accepted, refused))
        for idiom in self.random.sample(idioms.DEPENDENT + idioms.HARMLESS, options.others):
            self.program.add(idiom, idiom in idioms.DEPENDENT)
            self.demands.append(((), ()))

    def request(self, kind, scenario):
        if kind != "split":
            return f"--only={kind}:{scenario.struct}"
        # The idioms change `b`, and leave `a` hot.
        cold = [name for name in scenario.fields
                if name == "b" or (name != "a" and self.random.random() < 0.5)]
        return f"--only=split:{scenario.struct}={','.join(cold)}"

    def check(self, kind, expected):
        scenarios = self.program.scenarios
        said, found = self.apply(kind, [self.request(kind, scenario) for scenario in scenarios])
        for scenario, before, after, (accepted, refused) in zip(scenarios, expected, found,
                                                                self.demands):
            is_made = f"cachefrag: struct {scenario.struct} " in said
            if after != before or (is_made and kind in refused):
                yield scenario, f"WRONG PATCH: see {kind}.log"
            elif not is_made and kind in accepted:
                yield scenario, f"needless refusal: see {kind}.log"

    def faults(self):
        expected = self.profile()
        for scenario, (status, _, _) in zip(self.program.scenarios, expected):
            if status != 0:
                yield scenario, "fails before any change"
        for kind in self.options.kinds.split(","):
            yield from self.check(kind, expected)


def main():
    parser = trials.make_parser(__doc__)
    parser.add_argument("--kinds", default="pool,split,align")
    parser.add_argument("--others", type=int, default=12, help="of the idioms about orders")
    trials.run(ChangeTrial, parser.parse_args())


if __name__ == "__main__":
    main()
