"""Prints a made-up history as JSON Lines: simulated.py CASES COMMITS.

The first cases have one story each. Of the rest, most are calm.
"""

import datetime
import hashlib
import json
import random
import sys

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> & <!-- é #%20"
STORIES = {
    "pointwise/add": "regressed",
    "attention/causal/n=512": "error",
    "index/scalar_by_slice": "creep",
    "linalg/mm/n=256": "upgrade",
    "view/reshape": "improved",
    HOSTILE: "hostile",
}
FAMILIES = ["conv/3x3", "nn/layer_norm", "nn/lstm", "reduction/sum", "movement/copy", "linalg/bmm"]
COUNTS = "x86_64-amd-avx2-release-cpu"
TIMES = COUNTS + "@amd-epyc-7763-64-core-processor"


def commit_hash(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def factor(story, number, commits):
    """How much work a case does at a commit, against its first."""
    last = number == commits - 1
    return {
        "regressed": (1.04 if number >= commits // 3 else 1) * (1.3 if last else 1),
        "hostile": 1.1 if last else 1,
        "creep": 1.004 ** (10 * number // commits),
        "upgrade": 1.12 if number >= commits // 2 else 1,
        "faster": 0.8 if number >= commits // 4 else 1,
        "improved": 0.92 if last else 1,
    }.get(story, 1)


def count_record(story, value, start):
    extra = value - start
    culprit = HOSTILE if story == "hostile" else "at::native::copy_impl"
    functions = {"at::TensorIteratorBase::build": start + extra // 4}
    operators = {"aten::add": 1}
    if extra > 0:
        functions[culprit] = extra // 2
        functions["c10::impl::OperatorEntry::lookup"] = extra - extra // 2 - extra // 4
        operators["aten::clone"] = 1
    return {
        "unit": "instructions",
        "better": "lower",
        "kind": "count",
        "method": "step",
        "samples": [value] * 3,
        "breakdowns": {"function": functions, "operator": operators},
    }


def verdict_of(value, baseline, share):
    if abs(value - baseline) <= share * baseline:
        return "pass"
    return "regressed" if value > baseline else "improved"


def rows_of(name, story, commits, chance):
    start = chance.randrange(2_000, 900_000)
    noise = chance.uniform(0.002, 0.012)
    for number in range(commits):
        value = round(start * factor(story, number, commits))
        baseline = round(start * factor(story, max(0, number - 1), commits))
        time = value * 0.11 * chance.gauss(1, noise)
        recorded = datetime.datetime(2026, 1, 5) + datetime.timedelta(hours=9 * number)
        run = {
            "run": f"{name}@{number}",
            "case_name": name,
            "commit_hash": commit_hash(number),
            "branch": "main",
            "recorded_at": recorded.isoformat() + "Z",
            "test_verdict": verdict_of(value, baseline, 0.01),
            "toolchain": {"libtorch": "2.14.1" if number >= commits // 2 else "2.10.0"},
        }
        counted = {
            "metric": "instructions",
            "machine": COUNTS,
            "value": value,
            "baseline": baseline,
            "threshold": 0.01 * baseline,
            "verdict": run["test_verdict"],
            "record": count_record(story, value, start),
            "baseline_record": count_record(story, baseline, start),
        }
        timed = {
            "metric": "time",
            "machine": TIMES,
            "value": time,
            "baseline": 0.11 * baseline,
            "threshold": 0.05 * 0.11 * baseline,
            "verdict": verdict_of(value, baseline, 0.05),
        }
        failure = {}
        if story == "error" and number == commits - 1:
            failure = {"value": None, "record": None, "verdict": "error", "test_verdict": "error"}
            failure["reason"] = "the worker was killed by signal 11 (Segmentation fault)"
        yield run | counted | failure
        yield run | timed | failure


def lines(cases, commits):
    chance = random.Random(1)
    stories = dict(STORIES)
    while len(stories) < cases:
        name = f"{chance.choice(FAMILIES)}/n={len(stories)}"
        stories[name] = chance.choices(["calm", "upgrade", "faster"], [95, 3, 2])[0]
    for name, story in stories.items():
        for row in rows_of(name, story, commits, chance):
            yield json.dumps(row) + "\n"


if __name__ == "__main__":
    sys.stdout.writelines(lines(int(sys.argv[1]), int(sys.argv[2])))
