"""Instruction counts beside torch.utils.benchmark's collect_callgrind, in one run.

It needs a Python with PyTorch's wheel, ninja and setuptools. Both sides use one Valgrind.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from common import COUNTS, ROOT, Project, ctest, run, show

SIZES = range(1170, 1190)


def peer_timer(statement, setup):
    """Times the peer's count of one call. Its compile, in the first run, is left out."""
    os.environ["CXX"] = "/usr/bin/g++"  # Its code is loaded beside the system's C++ library.
    os.environ["COMPILER_PATH"] = "/usr/bin"
    from torch.utils.benchmark import Language, Timer

    timer = Timer(statement, setup, language=Language.CPP, timer=time.perf_counter)

    def count():
        start = time.perf_counter()
        instructions = timer.collect_callgrind(number=1, collect_baseline=False).counts()
        return time.perf_counter() - start, instructions

    count()
    return count


def speed(project):
    def ours(pattern):
        return ctest(project.build, "-R", pattern, DRIFTGATE_METRICS=COUNTS).seconds

    def ours_count(case):
        return project.gate(case, DRIFTGATE_METRICS="instructions")["metrics"][0]["value"]

    small = peer_timer("x + 1;", "auto x = torch::ones({4, 4});")
    # The size comes from a variable, so that the peer compiles once for all twenty.
    os.environ["ROWS"] = str(SIZES[0])
    large = peer_timer("x.cumsum(1);", 'auto x = torch::ones({atol(getenv("ROWS")), 1024});')
    print("Both sides are compiled.", flush=True)

    peer = [small() for _ in range(3)]
    print(f"x + 1: {ours_count('small')} instructions, peer {[count for _, count in peer]}")
    alone = statistics.median(ours("^small$") for _ in range(9))
    show("small operator", alone, statistics.median(seconds for seconds, _ in peer))

    peer = []
    for size in SIZES:
        os.environ["ROWS"] = str(size)
        peer.append(large())
    first = f"large/n={SIZES[0]}"
    print(f"cumsum: {ours_count(first)} instructions, peer {peer[0][1]}")
    alone = statistics.median(ours(first) for _ in range(3))
    show("large body alone", alone, statistics.median(seconds for seconds, _ in peer))
    show("twenty large bodies", ours("^large"), sum(seconds for seconds, _ in peer))


def planted(project):
    for case, trials in (("small", 20), (f"large/n={SIZES[0]}", 3)):
        count = project.gate(case, DRIFTGATE_METRICS="instructions")["metrics"][0]["value"]
        turns = round(0.015 * count / 3)  # A turn is three instructions.
        command = [project.driftgate, "run", "--build", project.build, "--case", case]
        outputs = [
            run(*command, check=False, DRIFTGATE_METRICS="instructions", PLANTED_TURNS=turns).stdout
            for _ in range(trials)
        ]
        named = sum(
            f"{case}: regressed" in output
            and bool(re.search(r"by function\n.*planted_work", output))
            for output in outputs
        )
        change = re.search(r"\+[\d.]+%", outputs[0])[0]
        print(f"{case}, {change} planted: failed with the culprit first in {named} of {trials}")


def overhead_suite(work, runs):
    """Gates the shipped overhead cases against their committed baselines."""
    build = Path(shutil.which("driftgate")).parents[1]
    database = Path(work, "overhead.db")
    settings = {"DRIFTGATE_METRICS": COUNTS, "DRIFTGATE_DB": database}
    seconds = [
        ctest(
            build, "-L", "overhead", "-j", os.cpu_count(), PADDING="x" * 409 * i, **settings
        ).seconds
        for i in range(runs)
    ]
    series = {}
    query = ["driftgate", "trend", "*", "--last", runs, "--dirty", "--json", "--db", database]
    trend = run(*query, cwd=ROOT)
    for point in json.loads(trend.stdout):
        series.setdefault((point["case_name"], point["metric"]), set()).add(point["value"])
    moved = {name: values for name, values in series.items() if len(values) > 1}
    print(
        f"overhead suite, {len({case for case, _ in series})} tests, {runs} runs: median "
        f"{statistics.median(seconds):.0f} s, most {max(seconds):.0f} s; "
        f"{len(moved)} of {len(series)} series had any spread {moved or ''}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["speed", "planted", "suite"])
    parser.add_argument("--runs", type=int, default=20, help="of the overhead suite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        if "suite" in options.parts:
            overhead_suite(work, options.runs)
        parts = [part for part in (speed, planted) if part.__name__ in options.parts]
        if parts:
            project = Project("counts", work)
            project.compile()
            project.refresh(DRIFTGATE_METRICS=COUNTS)
        for part in parts:
            part(project)


if __name__ == "__main__":
    main()
