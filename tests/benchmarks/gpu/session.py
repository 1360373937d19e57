"""Runs programs within a time budget, and keeps the score of the benchmark's targets."""

import json
import os
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path


class OutOfTime(Exception):
    """The current part of the benchmark has used up its share."""


class Failed(Exception):
    """A program gave no usable result."""


@dataclass
class Session:
    build: Path
    scratch: Path
    deadline: float  # On time.monotonic's clock.
    targets: list[tuple[str, str]] = field(default_factory=list)

    @property
    def own_build(self) -> Path:
        """The folder with the benchmark's own cases and peers."""
        return self.build / "tests/benchmarks/gpu"

    def run(self, command: list, **variables: object) -> subprocess.CompletedProcess:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise OutOfTime
        kept = ("DRIFTGATE_REQUIRE", "DRIFTGATE_LOCK_DIR")
        environment = {
            name: value
            for name, value in os.environ.items()
            if name in kept or not name.startswith("DRIFTGATE_")
        }
        environment["DRIFTGATE_AGAINST"] = "none"  # A kept copy would see the planted faults too.
        environment |= {name: str(value) for name, value in variables.items()}
        try:
            return subprocess.run(
                command, env=environment, timeout=left, capture_output=True, text=True, check=False
            )
        except subprocess.TimeoutExpired:
            raise OutOfTime from None
        except OSError as error:
            raise Failed(error) from None

    def must(self, command: list, **variables: object) -> str:
        ran = self.run(command, **variables)
        if ran.returncode != 0:
            raise Failed(f"{command[0]} exited with {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        return ran.stdout

    def driftgate(self, build: Path, *arguments: str) -> list:
        """A command that keeps its baselines and history in the scratch folder."""
        return [
            *(self.build / "bin/driftgate", *arguments, "--build", build),
            *("--baselines", self.scratch / "baselines", "--db", self.scratch / "history.db"),
        ]

    def gate(self, build: Path, case: str, **variables: object) -> dict:
        """One test's outcome, with its metrics by name."""
        ran = self.run(self.driftgate(build, "run", "--json", "--case", case), **variables)
        try:
            outcome = json.loads(ran.stdout)[0]
        except (ValueError, IndexError):
            raise Failed(f"{case}: {ran.stdout}{ran.stderr}") from None
        outcome["metrics"] = {metric["metric"]: metric for metric in outcome["metrics"]}
        return outcome

    def conclude(self, target: str, *, missed: bool, done: int, wanted: int) -> None:
        """A target is met only if all its trials were made. Fewer can still miss it."""
        state = "MISSED" if missed else "met" if done >= wanted else "undecided"
        self.targets.append((state, f"{target} [{done} of {wanted} done]"))


def problem(outcome: dict) -> str:
    """Why a test did not pass, on one line."""
    metrics = [
        f"{name} {metric['verdict']} {metric['note']}".strip()
        for name, metric in outcome["metrics"].items()
        if metric["verdict"] not in ("pass", "not-gated")
    ]
    return (
        f"{outcome['case_name']}: {outcome['verdict']}: {outcome['reason'] or '; '.join(metrics)}"
    )
