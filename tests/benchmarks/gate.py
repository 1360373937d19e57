"""Times scripts/gate in a fresh clone with empty caches, then the whole test of small operators."""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from common import ROOT, ctest, run

SMALL = 30_000


def peak_kib(command):
    """The most memory that a program itself held. getrusage would count its workers too."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
        time.sleep(0.002)
    return peak


def small_operators(clone):
    for file in sorted(clone.glob("baselines/*/**/*.json")):
        baseline = json.loads(file.read_text())
        if baseline["metrics"].get("instructions", {}).get("samples", [SMALL])[0] < SMALL:
            yield baseline["case"]


def main():
    with tempfile.TemporaryDirectory() as work:
        clone, cache = Path(work, "clone"), Path(work, "cache")
        run("git", "clone", ROOT, clone)
        fresh = {"XDG_CACHE_HOME": cache, "CCACHE_DIR": cache / "ccache"}
        fresh |= {"CONDA_PKGS_DIRS": cache / "packages", "CMAKE_PREFIX_PATH": ""}
        gate = run(clone / "scripts/gate", check=False, **fresh)
        print(f"scripts/gate from nothing, on {os.cpu_count()} cores: {gate.seconds:.0f} s")
        print(*re.findall(r".*tests passed.*|Total Test time.*|.*\((?:Failed)\).*", gate.stdout))

        build = clone / "build"
        seconds = [
            ctest(build, "-R", f"^{case}$", check=False).seconds for case in small_operators(clone)
        ]
        print(
            f"ctest for one small operator, time and counts, {len(seconds)} operators: "
            f"median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        )
        for case in ("pointwise/add", "mlp/training_step/device=cpu"):
            peak = peak_kib([build / "bin/driftgate", "run", "--build", build, "--case", case])
            print(f"driftgate's own memory for {case}: {peak * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
