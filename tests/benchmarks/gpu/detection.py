"""False failures, and how often each kind of planted fault is caught."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from session import Session, problem


def verdicts(expected: dict[str, str]) -> Callable[[dict], bool]:
    return lambda outcome: all(
        outcome["metrics"].get(metric, {}).get("verdict") == verdict
        for metric, verdict in expected.items()
    )


@dataclass
class Experiment:
    target: str
    wanted: int
    variables: dict[str, object]
    is_right: Callable[[dict], bool]
    allowed_wrong: int = 0
    wrong: int = 0
    seen: Counter = field(default_factory=Counter)

    @property
    def done(self) -> int:
        return sum(self.seen.values())

    def try_once(self, session: Session) -> None:
        outcome = session.gate(session.own_build, "steered", **self.variables)
        self.seen[outcome["verdict"]] += 1
        if not self.is_right(outcome):
            self.wrong += 1
            print(f"{self.target}: {problem(outcome)}")


def experiments() -> list[Experiment]:
    counts = {"DRIFTGATE_METRICS": "gpu.kernels,gpu.syncs"}
    return [
        Experiment(
            "no false failure",
            200,
            {},
            lambda outcome: outcome["verdict"] in ("pass", "improved", "inconclusive"),
        ),
        # By its time alone: gpu.instructions would give it away.
        Experiment(
            "a 3% slowdown caught 95 times in 100",
            100,
            {"PERCENT": 103, "DRIFTGATE_METRICS": "gpu.time"},
            verdicts({"gpu.time": "regressed"}),
            allowed_wrong=5,
        ),
        Experiment(
            "an extra launch always caught",
            20,
            {"FAULT": "launch", **counts},
            verdicts({"gpu.kernels": "regressed"}),
        ),
        Experiment(
            "an extra sync always caught",
            20,
            {"FAULT": "sync", **counts},
            verdicts({"gpu.syncs": "regressed"}),
        ),
        Experiment(
            "a host delay moves time and not gpu.time",
            20,
            {"FAULT": "delay", "DRIFTGATE_METRICS": "time,gpu.time"},
            verdicts({"time": "regressed", "gpu.time": "pass"}),
        ),
    ]


def run(session: Session) -> None:
    print("The threshold of gpu.time is 1% in all trials. Only wrong verdicts are listed.")
    folder = session.scratch / "baselines"
    folder.mkdir(exist_ok=True)
    limits = {"cases": {"steered": {"thresholds": {"gpu.time": "1%"}}}}
    (folder / "driftgate.json").write_text(json.dumps(limits))
    planned = experiments()
    try:
        session.must(
            session.driftgate(session.own_build, "baseline", "refresh", "--case", "steered")
        )
        # In turns, so that a short budget leaves each experiment the same share of its trials.
        while unfinished := [one for one in planned if one.done < one.wanted]:
            min(unfinished, key=lambda one: one.done / one.wanted).try_once(session)
    finally:
        for one in planned:
            seen = "".join(f", {count} {verdict}" for verdict, count in one.seen.items())
            session.conclude(
                f"{one.target}: {one.wrong} wrong{seen}",
                missed=one.wrong > one.allowed_wrong,
                done=one.done,
                wanted=one.wanted,
            )
