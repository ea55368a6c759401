"""Makes seeded threaded programs with and without false sharing, and checks what is found.

All the programs share one source file and one compile; each runs as a process of its own. About
half of them are pinned to a single core.
"""

import argparse
import json
import os
import random
import subprocess
import sys
from pathlib import Path

LINE_BYTES = 64
TYPES = {"char": 1, "short": 2, "int": 4, "long": 8}
MIN_FOUND_SHARE = 0.95

PRELUDE = """
#include "crew.h"
#include <sched.h>
#include <semaphore.h>
#define ADD(place) __atomic_fetch_add(&(place), 1, __ATOMIC_RELAXED)
#define READ(place) __asm__ volatile("" : : "r"(place))
static _Thread_local long private_data[64];
static _Thread_local uint64_t seed;
static sem_t semaphores[2] __attribute__((aligned(64)));
static pthread_barrier_t barrier __attribute__((aligned(64)));
static struct __attribute__((aligned(64))) { int value; } turn;
static pthread_mutex_t queue_lock __attribute__((aligned(64))) = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_changed __attribute__((aligned(64))) = PTHREAD_COND_INITIALIZER;
static long queued __attribute__((aligned(64)));
static void wait_for_queue(int is_consumer, long capacity) {
  pthread_mutex_lock(&queue_lock);
  while (queued == (is_consumer ? 0 : capacity))
    pthread_cond_wait(&queue_changed, &queue_lock);
  pthread_mutex_unlock(&queue_lock);
}
static void change_queue(int step) {
  pthread_mutex_lock(&queue_lock);
  queued += step;
  pthread_cond_broadcast(&queue_changed);
  pthread_mutex_unlock(&queue_lock);
}
static __attribute__((noinline)) void bump(long *count) { ++*count; }
"""


class Program:
    """One program. In its text, @ stands for a prefix of its own."""

    def __init__(self, rng):
        self.rng = rng
        self.threads = rng.choice([2, 2, 3, 4])
        self.noise = rng.choice([0, 0, 1, 3, 8])
        self.fields = [f"f{index}" for index in range(self.threads)]
        rng.shuffle(self.fields)

    def struct(self, gap="", extra=""):
        """A field for each thread, within one line unless there is a gap."""
        lines = []
        for name in sorted(self.fields):
            lines.append(f"{self.rng.choice(list(TYPES))} {name}; {gap.replace('#', name)}")
            if self.rng.random() < 0.3:
                lines.append(f"int cold_{name};")
        return f"struct @s {{ {extra} {' '.join(lines)} }}; static struct @s *@p;"

    def write(self, place):
        return self.rng.choice(["{}++", "{} = repeat_", "ADD({})", "{} ^= 5"]).format(place)

    def repeat(self, times, step):
        noise = "".join(f"; private_data[(repeat_ + {k * 7}) % 64]++" for k in range(self.noise))
        return f"REPEAT({times} / {1 + self.noise}, private_data, {step}{noise});"

    def crew(self, declarations, steps, setup="@p = line_aligned(8, sizeof *@p);"):
        """All threads at once; `steps` has one for all, or one each."""
        cases = "".join(f"if (thread % {len(steps)} == {index})"
                        f" {{ {self.repeat('STEPS_PER_BATCH', step)} }}"
                        for index, step in enumerate(steps))
        return (f"{declarations} static void @batch(int thread) {{ {cases} }}"
                f" static void @main(void) {{ {setup} run_crew({self.threads}, @batch); }}")

    def pair(self, declarations, body, setup="", objects=1):
        """Two threads that keep in step by themselves."""
        return (f"{declarations} static void *@work(void *number) {{"
                f" int thread = *(int *)number; {body} return NULL; }}"
                f" static void @main(void) {{ @p = line_aligned({objects}, sizeof *@p); {setup}"
                " run_threads(2, @work); }")

    def own_fields(self):
        return [self.write(f"@p->{name}") for name in self.fields]

    def in_turns(self, before, after, setup="", lengths=(2000, 20000, 200000)):
        steps = self.rng.choice(lengths)
        first, second = (self.repeat(steps, step) for step in self.own_fields()[:2])
        return self.pair(self.struct(), f"for (int i = 0; i < {2000000 // steps}; i++) {{ {before}"
                         f" if (thread) {{ {first} }} else {{ {second} }} {after} }}", setup)


class Planted(Program):
    def writers(self):
        return self.crew(self.struct(), self.own_fields())

    def writer_and_readers(self):
        reads = [f"READ(@p->{name})" for name in self.fields[1:]]
        return self.crew(self.struct(), self.own_fields()[:1] + reads)

    def seldom_written(self):
        rare = f"if (repeat_ % 50 == 0) {self.own_fields()[0]}; private_data[0]++"
        return self.crew(self.struct(), [rare] + [f"READ(@p->{f})" for f in self.fields[1:]])

    def through_pointers(self):
        members = " ".join(f"long {name};" for name in self.fields)
        return self.crew(f"struct @s {{ {members} }}; static struct @s *@p;",
                         [f"bump(&@p->{name})" for name in self.fields])

    def nested(self):
        outer = "struct @outer { char name[64]; struct @s inner; }; static struct @outer *@o;"
        return self.crew(self.struct() + outer,
                         [self.write(f"@o->inner.{name}") for name in self.fields],
                         "@o = line_aligned(1, sizeof *@o);")

    def array_elements(self):
        return self.crew("struct @s { long sum; int count; }; static struct @s *@p;",
                         [self.write("@p[thread].sum") + "; @p[thread].count++"])

    def member_array(self):
        return self.crew("struct @s { int id; int slots[8]; }; static struct @s *@p;",
                         [self.write("@p->slots[thread]")])

    def allocations(self):
        setup = """for (int i = 0; i < 16; i++) @all[i] = calloc(1, sizeof **@all);
          for (int i = 0; i < 15; i++)
            if ((uintptr_t)@all[i] / 64 == (uintptr_t)@all[i + 1] / 64) @first = i;"""
        self.threads = 2
        return self.crew("struct @s { long count; }; static struct @s *@all[16]; int @first;",
                         [self.write("@all[@first + thread]->count")], setup)

    def globals(self):
        place = '__attribute__((section("@data")'
        self.threads = 2
        return self.crew("struct @s { long count; };"
                         f" struct @s @a {place}, aligned(64))) = {{1}}, @b {place})) = {{1}};",
                         [self.write("@a.count"), self.write("@b.count")], "")


class Clean(Program):
    def padded(self):
        return self.crew(self.struct(gap=f"char gap_#[{LINE_BYTES}];"), self.own_fields())

    def own_objects(self):
        return self.crew(self.struct(), [self.write(f"@p[thread * 64].{f}") for f in self.fields],
                         "@p = line_aligned(256, sizeof *@p);")

    def only_read(self):
        return self.crew(self.struct(), [f"READ(@p->{name})" for name in self.fields])

    def one_counter(self):
        return self.crew(self.struct(), [f"ADD(@p->{self.fields[0]})"])

    def all_write_all(self):
        return self.crew(self.struct(), ["; ".join(f"ADD(@p->{name})" for name in self.fields)])

    def published(self):
        field = self.fields[0]
        return self.crew(self.struct(), [f"ADD(@p->{field})"] + [f"READ(@p->{field})"] * 3)

    def under_own_lock(self):
        self.threads = 2
        return self.crew(
            "struct @s { pthread_mutex_t lock; long f0, f1; }; static struct @s *@p;",
            [f"if (repeat_ % 4) continue; pthread_mutex_lock(&@p->lock); @p->{name}++;"
             " pthread_mutex_unlock(&@p->lock)" for name in ("f0", "f1")])

    def histogram(self):
        buckets = self.rng.choice([64, 1000, 4000, 16000])
        return self.crew(f"struct @s {{ int buckets[{buckets}]; }}; static struct @s *@p;",
                         [f"seed += thread; ADD(@p->buckets[next_index(&seed, {buckets})])"])

    def turns_by_semaphore(self):
        return self.in_turns("sem_wait(&semaphores[thread]);", "sem_post(&semaphores[!thread]);",
                             "sem_init(&semaphores[0], 0, 1); sem_init(&semaphores[1], 0, 0);")

    def turns_by_barrier(self):
        wait = "pthread_barrier_wait(&barrier);"
        return self.in_turns(f"if (thread) {wait}", f"if (!thread) {wait} {wait}",
                             "pthread_barrier_init(&barrier, NULL, 2);")

    def turns_by_yielding(self):
        return self.in_turns(
            "while (__atomic_load_n(&turn.value, __ATOMIC_ACQUIRE) != thread) sched_yield();",
            "__atomic_store_n(&turn.value, !thread, __ATOMIC_RELEASE);", lengths=(2000, 20000))

    def handed_over_once(self):
        first, second = (self.repeat(3000000, step) for step in self.own_fields()[:2])
        return self.pair(self.struct(), f"""if (thread) {{
            while (!__atomic_load_n(&turn.value, __ATOMIC_ACQUIRE)) {{}} {first}
          }} else {{ {second} __atomic_store_n(&turn.value, 1, __ATOMIC_RELEASE); }}""")

    def message_queue(self):
        capacity = self.rng.choice([4, 64, 1024])
        return self.pair(
            "struct @s { long request, reply; char rest[48]; }; static struct @s *@p;",
            f"""for (long i = 0; i < 10000; i++) {{
              struct @s *message = &@p[i % {capacity}];
              wait_for_queue(thread, {capacity});
              if (thread) message->reply = message->request + 1; else message->request = i;
              change_queue(thread ? -1 : 1);
              {self.repeat(100, 'private_data[1]++')} }}""", objects=capacity)


def make_programs(family, count, rng):
    kinds = [name for name in vars(family) if not name.startswith("_")]
    return [(kinds[i % len(kinds)], getattr(family(rng), kinds[i % len(kinds)])())
            for i in range(count)]


def is_flagged(folder, index, on_one_core, precision):
    """Whether this program's own struct, and whether anything at all, has a finding."""
    cores = sorted(os.sched_getaffinity(0))
    profile = folder / "run.cachefrag"
    settings = f'report=0:precision={precision}:profile="{profile}"'
    subprocess.run([folder / "programs", str(index)], check=True,
                   env=os.environ | {"CACHEFRAG_OPTIONS": settings},
                   preexec_fn=lambda: os.sched_setaffinity(0, cores[:1] if on_one_core else cores))
    text = subprocess.check_output(["cachefrag", "report", "--format=json", profile], text=True)
    own = [finding["kind"] for struct in json.loads(text)["structs"]
           if struct["name"] == f"p{index}_s" for finding in struct["findings"]]
    return "false-sharing" in own, '"false-sharing"' in text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=100, help="of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--precision", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    programs = make_programs(Planted, options.count, rng) + make_programs(Clean, options.count, rng)

    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    mains = ", ".join(f"p{index}_main" for index in range(len(programs)))
    (folder / "programs.c").write_text("\n".join([
        PRELUDE, *(text.replace("@", f"p{index}_") for index, (_, text) in enumerate(programs)),
        f"static void (*const mains[])(void) = {{{mains}}};",
        "int main(int argc, char **argv) { mains[atoi(argv[1])](); }\n"]))
    here = Path(__file__).resolve().parent
    subprocess.run(["cachefrag-cc", "-fsanitize=cachefrag", "-O1", "-pthread",
                    f"-I{here.parents[1]}/Inputs", "programs.c", "-o", "programs"],
                   cwd=folder, check=True)

    missed, accused = [], []
    for index, (kind, _) in enumerate(programs):
        on_one_core = rng.random() < 0.5
        has_own, has_any = is_flagged(folder, index, on_one_core, options.precision)
        label = f"{index} {kind}{' on one core' if on_one_core else ''}"
        if index < options.count and not has_own:
            missed.append(label)
        elif index >= options.count and has_any:
            accused.append(label)
    found = options.count - len(missed)
    print(f"found {found} of {options.count} planted; missed {missed}")
    print(f"flagged {len(accused)} of {options.count} clean: {accused}")
    sys.exit(bool(accused) or found < MIN_FOUND_SHARE * options.count)


if __name__ == "__main__":
    main()
