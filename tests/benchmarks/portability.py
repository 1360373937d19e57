"""What the shipped cases' counts depend on: the method, and the CPU model (needs qemu-x86_64)."""

import json
import shlex
import shutil
import tempfile
from pathlib import Path

from common import ROOT, run

BUILD = Path(shutil.which("driftgate")).parents[1]
MODELS = ["Haswell", "Skylake-Client", "EPYC-Rome", "EPYC-Milan"]
SAMPLE = "^(pointwise/add|movement/clone|reduction/sum|index/rows_by_tensor|nn/relu/pass=forward)$"
WITH_MKL = "^(linalg/mm/device=cpu/n=16)$"


def differences(work, build, *selection, **variables):
    """Each test's count against its baseline, as a fraction, without those that have none."""
    done = run(
        *["driftgate", "run", "--json", "--metrics", "instructions", "--build", build, *selection],
        check=False,
        DRIFTGATE_BASELINES=ROOT / "baselines",
        DRIFTGATE_DB=work / "history.db",
        **variables,
    )
    return {
        outcome["case_name"]: metric["value"] / metric["baseline"] - 1
        for outcome in json.loads(done.stdout)
        for metric in outcome["metrics"]
        if metric["value"] and metric["baseline"]
    }


def methods(work):
    """Callgrind's counts of some bodies, against the engine's in their baselines."""
    found = differences(work, BUILD, "-R", f"{SAMPLE}|{WITH_MKL}", DRIFTGATE_COUNTER="callgrind")
    print(f"Callgrind against the engine, {len(found)} bodies; the largest differences:")
    for name in sorted(found, key=lambda name: -abs(found[name]))[:6]:
        print(f"  {found[name]:+.2%} {name}")


def models(work):
    """The same executable, counted inside an emulator of each model."""
    manifest = (BUILD / "driftgate-files/manifests/Release.txt").read_text()
    worker = BUILD / "cases/driftgate_cases"
    for model in MODELS:
        wrapper = work / model / "worker"
        folder = wrapper.parent / "driftgate-files/manifests"
        folder.mkdir(parents=True)
        lines = manifest.replace(str(worker), str(wrapper)).replace(f"build={BUILD}\n", "")
        (folder / "Release.txt").write_text(lines)
        wrapper.write_text(
            "#!/bin/sh\npreload=$LD_PRELOAD\nunset LD_PRELOAD\nexec qemu-x86_64 -cpu "
            f'{model},check=off -E LD_PRELOAD="$preload" {shlex.quote(str(worker))}\n'
        )
        wrapper.chmod(0o755)
        found = differences(work, wrapper.parent, "-R", f"{SAMPLE}|{WITH_MKL}")
        print(model, ", ".join(f"{name} {change:+g}" for name, change in found.items()))


if __name__ == "__main__":
    for part in (models, methods):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder))
