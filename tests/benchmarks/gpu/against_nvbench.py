"""Precision, measuring time and agreement, beside NVBench on the same compiled kernels."""

import json
import statistics

from session import Failed, Session, problem

KERNELS = ("chain", "scale_256mib", "scale_4mib")
MODES = {"warm": "nv/batch", "cold": "nv/cold"}


def nvbench_summaries(session: Session, kernel: str) -> dict[str, float]:
    """NVBench's figures by their tags. Times are in seconds."""
    peer = session.own_build / "nvbench_peer"
    if not peer.exists():
        raise Failed("nvbench_peer is not built; build with scripts/gpu-check")
    file = session.scratch / "nvbench.json"
    session.must([peer, "--devices", "0", "--json", file, "--benchmark", kernel])
    state = json.loads(file.read_text())["benchmarks"][0]["states"][0]
    if not state.get("summaries"):
        raise Failed(f"NVBench skipped {kernel}: {state.get('skip_reason')}")
    return {
        summary["tag"]: float(datum["value"])
        for summary in state["summaries"]
        for datum in summary.get("data", [])
        if datum["name"] == "value" and datum["type"] != "string" and datum["value"] is not None
    }


def driftgate_processes(session: Session, case: str) -> tuple[list[float], float]:
    """Each process's gpu.time, and the median time that one spent measuring, in seconds."""
    log = session.scratch / "seconds"
    log.write_text("")
    outcome = session.gate(session.own_build, case, DRIFTGATE_METRICS="gpu.time", SECONDS_FILE=log)
    if outcome["verdict"] != "no-baseline":
        raise Failed(problem(outcome))
    samples = outcome["metrics"]["gpu.time"]["record"]["samples"]
    return [ns / 1e9 for ns in samples], statistics.median(map(float, log.read_text().split()))


def run(session: Session) -> None:
    print("Spread is the relative deviation between processes. Seconds are one measurement's.")
    print(
        f"{'case':24}{'us':>10}{'NVBench':>10}{'differs':>9}{'spread':>8}"
        f"{'seconds':>9}{'NVBench':>9}"
    )
    agrees, quick = [], []
    try:
        for kernel in KERNELS:
            peer = nvbench_summaries(session, kernel)
            for cache, tag in MODES.items():
                case = f"{kernel}/cache={cache}"
                samples, seconds = driftgate_processes(session, case)
                ours, theirs = statistics.median(samples), peer[f"{tag}/time/gpu/mean"]
                spread = statistics.stdev(samples) / ours
                peer_seconds = peer[f"{tag}/walltime"]
                print(
                    f"{case:24}{ours * 1e6:10.2f}{theirs * 1e6:10.2f}{ours / theirs - 1:+9.2%}"
                    f"{spread:8.2%}{seconds:9.3f}{peer_seconds:9.3f}"
                )
                agrees.append(abs(ours / theirs - 1) <= 0.02)
                quick.append(spread <= 0.005 and seconds <= peer_seconds / 4)
    finally:
        for target, results in (
            ("0.5% in a quarter of NVBench's measuring time", quick),
            ("within 2% of NVBench", agrees),
        ):
            session.conclude(
                f"{target}: {sum(results)} cases",
                missed=not all(results),
                done=len(results),
                wanted=len(KERNELS) * len(MODES),
            )
