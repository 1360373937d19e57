"""The wall time of the shipped cases' tests and refreshes, and their agreement with Triton."""

import json
import statistics
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

from session import Failed, Session, problem


def triton_times(session: Session) -> dict[str, float]:
    """Nanoseconds by case, or nothing if this Python cannot run Triton."""
    try:
        return json.loads(
            session.must([sys.executable, Path(__file__).with_name("triton_peer.py")])
        )
    except Failed as failure:
        print(f"Triton did not run: {failure}")
        return {}


def gate_as_ctest(session: Session, case: str) -> tuple[float, bool]:
    """Seconds as CTest reports them for one test, and whether it passed."""
    junit = session.scratch / "junit.xml"
    session.run(
        ["ctest", "--test-dir", session.build, "-R", f"^{case}$", "--output-junit", junit],
        DRIFTGATE_BASELINES=session.scratch / "baselines",
        DRIFTGATE_DB=session.scratch / "history.db",
    )
    test = ElementTree.parse(junit).find(f"testcase[@name='{case}']")
    if test is None:
        raise Failed(f"ctest has no test {case}")
    passed = test.get("status") == "run"
    if not passed:
        print(test.findtext("system-out"))
    return float(test.get("time")), passed


def run(session: Session) -> None:
    passes, refreshes, agrees = [], [], []
    cases = session.must(session.driftgate(session.build, "run", "--list", "-L", "^gpu$")).split()
    peer = {}
    try:
        peer = triton_times(session)
        for case in sorted(cases, key=lambda name: name not in peer):
            start = time.monotonic()
            refresh = session.run(
                session.driftgate(session.build, "baseline", "refresh", "--case", case)
            )
            if refresh.returncode != 0:
                raise Failed(refresh.stdout + refresh.stderr)
            refreshes.append(time.monotonic() - start)
            seconds, passed = gate_as_ctest(session, case)
            passes += [seconds] if passed else []
            print(f"{case:44} refresh {refreshes[-1]:5.1f} s, test {seconds:5.1f} s")
            if case in peer:
                outcome = session.gate(session.build, case, DRIFTGATE_METRICS="gpu.time")
                ours = outcome["metrics"]["gpu.time"]["baseline"]
                if ours is None:
                    raise Failed(problem(outcome))
                difference = ours / peer[case] - 1
                print(f"  {ours / 1e3:.2f} us, Triton {peer[case] / 1e3:.2f}: {difference:+.2%}")
                agrees.append(abs(difference) <= 0.02)
    finally:
        session.conclude(
            f"within 2% of Triton: {sum(agrees)} cases",
            missed=not all(agrees),
            done=len(agrees),
            wanted=len(peer) or 1,
        )
        target = "a passing test in 5 s"
        if passes:
            target += f": median {statistics.median(passes):.1f} s"
            target += f", and a refresh {statistics.median(refreshes):.1f} s"
        session.conclude(
            target,
            missed=sum(seconds > 5 for seconds in passes) > len(cases) / 2,
            done=len(passes),
            wanted=len(cases),
        )
