"""Error rates and speed of time verdicts, beside Google Benchmark with compare.py's rule.

It needs SciPy, and Google Benchmark where CMake finds it. Each round records new baselines on the
quiet machine. Half the trials then run after a harmless relink, and a third beside a memory hog.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict

from common import Project, run
from scipy.stats import mannwhitneyu

# Whether the build is the relinked one, and whether the hog runs.
CONDITIONS = [(relink, hog) for hog in (False, False, True) for relink in (False, True)]
FAILURES = ("regressed", "stale", "error")

# Name, planted percent, threshold, check, bodies, and trials in each round.
PLANTED = [
    ("paired, +8%", 8, "5%", "paired", "", 20),
    ("paired, +3% at a 1% threshold, compute-bound", 3, "1%", "paired", "compute", 20),
    ("stored, +15%, compute-bound", 15, "5%", "stored", "compute", 20),
    ("stored, +100%", 100, "5%", "stored", "", 12),
]


class Bench:
    def __init__(self, work, definitions, prefix, log):
        self.project = Project("timing", work)
        self.builds = [self.project.build, self.project.source / "relinked"]
        self.project.compile(*definitions)
        self.project.compile("PADDING=4321", *definitions, build=self.builds[1])
        listing = run(self.project.driftgate, "run", "--list", "--json", "--build", self.builds[0])
        self.kinds = {
            test["case_name"].split("=")[1]: test["target"].removesuffix("_perf")
            for test in json.loads(listing.stdout)
            if f"={prefix}" in test["case_name"]
        }
        self.log = log
        self.trials = defaultdict(list)

    @contextlib.contextmanager
    def under(self, condition, planted=0):
        """Yields the build folder to run."""
        relink, hog = condition
        build = self.builds[relink]
        files = [build / f"{name.name}.planted" for name in build.glob("*_pe??")]
        for file in files:
            file.write_text(str(planted))
        last_core = str(max(os.sched_getaffinity(0)))
        process = subprocess.Popen(["taskset", "-c", last_core, build / "hog"]) if hog else None
        try:
            yield build
        finally:
            for file in files:
                file.unlink()
            if process:
                process.kill()
                process.wait()

    def note(self, name, body, condition, verdict, seconds, **more):
        trial = {"name": name, "body": body, "relink": condition[0], "hog": condition[1]}
        trial |= {"verdict": verdict, "seconds": seconds} | more
        self.trials[name].append(trial)
        print(json.dumps(trial), file=self.log, flush=True)

    def gate(self, name, body, check, condition, build, threshold="5%"):
        limits = self.project.source / "baselines/driftgate.json"
        limits.write_text(json.dumps({"thresholds": {"time": threshold}}))
        against = {"DRIFTGATE_AGAINST": "none"} if check == "stored" else {}
        outcome = self.project.gate(
            f"timing/body={body}", build, DRIFTGATE_METRICS="time", **against
        )
        limits.unlink()
        metric = outcome["metrics"][0]
        if check == "paired" and "not paired" in metric["note"]:
            raise SystemExit(metric["note"])
        self.note(name, body, condition, outcome["verdict"], outcome["seconds"], metric=metric)

    def round(self, number):
        self.project.refresh("--rewrite", "-R", "|".join(self.kinds), DRIFTGATE_METRICS="time")
        for condition in CONDITIONS:
            with self.under(condition) as build:
                for body, check in itertools.product(self.kinds, ("stored", "paired")):
                    self.gate(f"{check}, unchanged", body, check, condition, build)
        for name, percent, threshold, check, prefix, count in PLANTED:
            bodies = [body for body in self.kinds if body.startswith(prefix)]
            count = min(count, 4 * len(bodies))
            for trial in range(number * count, (number + 1) * count):
                turn, index = divmod(trial, len(bodies))
                condition = CONDITIONS[(turn + index) % len(CONDITIONS)]
                with self.under(condition, percent) as build:
                    self.gate(name, bodies[index], check, condition, build, threshold)

    def peer_run(self, body, condition):
        """Nine repetitions at the default length."""
        with self.under(condition) as build:
            done = run(
                build / f"{self.kinds[body]}_peer",
                f"--benchmark_filter=^{body}/",
                "--benchmark_repetitions=9",
                "--benchmark_format=json",
                OMP_NUM_THREADS=2 if body.startswith("threaded") else 1,
            )
        rows = json.loads(done.stdout)["benchmarks"]
        return [row["real_time"] for row in rows if row["run_type"] == "iteration"], done.seconds

    def peer(self, body, conditions):
        """compare.py's two-sided U test at 0.05; a failure must also be over 5% slower."""
        before, _ = self.peer_run(body, CONDITIONS[0])
        for condition in conditions:
            after, seconds = self.peer_run(body, condition)
            differs = mannwhitneyu(before, after, alternative="two-sided").pvalue < 0.05
            slower = statistics.mean(after) > 1.05 * statistics.mean(before)
            verdict = "regressed" if differs and slower else "pass"
            self.note(
                "peer, unchanged", body, condition, verdict, seconds, significant=bool(differs)
            )


def report(trials):
    print("| Check | Trials | Failed | Passed | Inconclusive, quiet | With the hog | Seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, rows in trials.items():
        cells = [name, len(rows), sum(row["verdict"] in FAILURES for row in rows)]
        cells.append(sum(row["verdict"] in ("pass", "improved") for row in rows))
        for hog in (False, True):
            verdicts = [row["verdict"] for row in rows if row["hog"] == hog]
            cells.append(f"{verdicts.count('inconclusive')} of {len(verdicts)}")
        cells.append(f"{statistics.median(row['seconds'] for row in rows):.2f}")
        print("|", " | ".join(map(str, cells)), "|")
    peer = trials["peer, unchanged"]
    significant = sum(row["significant"] for row in peer)
    print(f"\nThe U test alone calls {significant} of {len(peer)} unchanged runs different.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--bodies", default="", help="only those whose name starts so")
    parser.add_argument("--log", type=argparse.FileType("w"), default=os.devnull, help="each trial")
    parser.add_argument("-D", action="append", default=[], help="a CMake definition")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(work, options.D, options.bodies, options.log)
        bodies = list(enumerate(bench.kinds))
        for number in range(options.rounds):
            bench.round(number)
            for index, body in bodies[number :: options.rounds]:
                bench.peer(body, [CONDITIONS[(index + step) % 6] for step in (0, 3)])
        report(bench.trials)


if __name__ == "__main__":
    main()
