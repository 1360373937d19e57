"""Times trend, changes, compare and storing, with 1 and with 10 million results.

    history_scale.py FOLDER [fill] [time]

FOLDER needs 3 GB. `fill` makes a git repository and a history there for each size, and `time`
measures them.
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import run

CASES = 500  # Of four series each.
SIZES = (500, 5000)  # Commits.
DRIVER = "history_driver"
DATABASE = ".driftgate/history.db"


def fill(folder, commits):
    run("git", "init", "--quiet", "--initial-branch=main", folder)
    stream = "".join(
        f"commit refs/heads/main\ncommitter test <test@example.com> {1577836800 + 500 * i} +0000\n"
        "data 0\n"
        for i in range(commits)
    )
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=folder, check=True)
    hashes = run("git", "rev-list", "--reverse", "main", cwd=folder).stdout
    command = [DRIVER, "fill", DATABASE, str(CASES)]
    subprocess.run(command, input=hashes.encode(), cwd=folder, check=True)


def measure(folder, *command):
    """The seconds and the peak memory in MB of one command, which prints to the file `output`.

    A child starts as a copy of this program, so no figure is below this program's own memory.
    """
    with open(folder / "output", "w") as output:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed; see {output.name}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def report(folder, label, words, times):
    results = [measure(folder, "driftgate", *words.split()) for _ in range(times)]
    seconds, megabytes = zip(*results, strict=True)
    print(f"  {label}: {1000 * statistics.median(seconds):.1f} ms, {max(megabytes):.0f} MB")


def forget_order(folder):
    with sqlite3.connect(folder / DATABASE) as database:
        database.execute("UPDATE commits SET position = NULL")


def time_commands(folder):
    trend = "trend suite/case250 --metric time"
    forget_order(folder)
    report(folder, "trend, asking git for the order", trend, 11)
    run("driftgate", "merge", DATABASE, cwd=folder)  # Adds nothing, and stores the order.
    report(folder, "trend", trend, 11)
    report(folder, "trend --json", f"{trend} --json", 11)
    report(folder, "compare, all series", "compare HEAD~100 HEAD", 3)
    report(folder, "changes", "changes", 3)
    report(folder, "changes --json", "changes --json", 3)
    _, megabytes = measure(folder, DRIVER, "store", DATABASE)
    stores = sorted(1000 * seconds for seconds in json.loads((folder / "output").read_text()))
    print(
        f"  storing a run: median {statistics.median(stores):.1f} ms, "
        f"slowest of {len(stores)} {stores[-1]:.1f} ms, {megabytes:.0f} MB"
    )


if __name__ == "__main__":
    steps = sys.argv[2:] or ["fill", "time"]
    for commits in SIZES:
        folder = Path(sys.argv[1]).resolve() / str(commits)
        if "fill" in steps:
            fill(folder, commits)
        if "time" in steps:
            size = (folder / DATABASE).stat().st_size
            print(f"{4 * CASES * commits:,} results, {size / 1e6:.0f} MB")
            time_commands(folder)
