"""Whole tests of realistic size, and the engine's speed beside Callgrind's.

`model` needs PyTorch's wheel and timm in the Python that runs it, and fetches a pretrained model.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from common import ROOT, Project, run

BUILD = Path(shutil.which("driftgate")).parents[1]
METHODS = (("", "translation", 4, 32), ("callgrind", "valgrind", 1, 3))
NETWORKS = ("resnet_stage", "transformer_layer")


def model(work):
    import timm
    import torch

    resnet = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    torch.set_num_threads(1)
    with torch.no_grad():
        program = torch.export.export(resnet, (torch.rand(1, 3, 224, 224),))
        torch._inductor.aoti_compile_and_package(program, package_path=str(work / "resnet18.pt2"))
    command = ["driftgate", "model", "resnet18.pt2", "--input_dims", "1,3,224,224"]
    run(*command, "--iter", 1, cwd=work)  # Builds it.
    print(f"ResNet-18, refresh: {run(*command, '--save', cwd=work).seconds:.1f} s")
    gates = [run(*command, "--gate", cwd=work, check=False) for _ in range(5)]
    print(gates[-1].stdout)
    print(
        "ResNet-18, gates:", *(f"{gate.seconds:.1f} s (exit {gate.returncode})" for gate in gates)
    )


def shipped(work):
    """A tiny case, and the two of realistic size."""
    settings = {"DRIFTGATE_BASELINES": work / "baselines", "DRIFTGATE_DB": work / "history.db"}
    for case in ("pointwise/add", *(f"network/{name}/device=cpu" for name in NETWORKS)):
        selection = ["--build", BUILD, "--case", case]
        refresh = run("driftgate", "baseline", "refresh", *selection, **settings)
        gates = [run("driftgate", "run", *selection, check=False, **settings) for _ in range(5)]
        seconds = statistics.median(gate.seconds for gate in gates)
        print(f"{case}: refresh {refresh.seconds:.1f} s, gate {seconds:.2f} s")


def per_call(work):
    """The time of a whole count at two numbers of calls, which gives that of one more call."""
    for name in NETWORKS:
        case = f"network/{name}/device=cpu"
        cost = {}
        for counter, method, few, many in METHODS:
            seconds = []
            for calls in (few, many):
                baselines = work / f"{name}-{method}-{calls}"
                shutil.copytree(ROOT / "baselines", baselines)
                (file,) = baselines.glob(f"*-cpu/{case}.json")
                baseline = json.loads(file.read_text())
                baseline["metrics"]["instructions"] |= {"method": method, "calls": calls}
                file.write_text(json.dumps(baseline))
                (baselines / "driftgate.json").write_text('{"thresholds": {"instructions": "9%"}}')
                done = run(
                    *["driftgate", "run", "--build", BUILD, "--case", case, "--json"],
                    DRIFTGATE_METRICS="instructions",
                    DRIFTGATE_COUNTER=counter,
                    DRIFTGATE_BASELINES=baselines,
                    DRIFTGATE_DB=work / "history.db",
                )
                seconds.append(done.seconds)
            count = json.loads(done.stdout)[0]["metrics"][0]["value"]
            cost[method] = (seconds[1] - seconds[0]) / (many - few)
            print(
                f"{name}, {method}: {count:,.0f} instructions, {1e3 * cost[method]:.0f} ms a call"
            )
        print(f"{name}: {cost['valgrind'] / cost['translation']:.0f} times quicker")


def memory(work):
    """What counting adds to the peak of the largest process."""
    waits = "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, 'env', sys.argv), 0)[2][2])"
    for case in ("pointwise/add", *(f"network/{name}/device=cpu" for name in NETWORKS)):
        command = [sys.executable, "-c", waits, "driftgate", "measure", "--build", BUILD]
        timed, counted = (
            int(run(*command, "--case", case, "--metrics", metric).stdout.split()[-1]) / 1024
            for metric in ("time", "instructions")
        )
        print(f"{case}: {counted:.0f} MB when counted, {timed:.0f} MB when timed")


def slow(work):
    project = Project("slow", work)
    project.compile()
    print(f"A body of about 2 s, refresh: {project.refresh().seconds:.0f} s")
    for _ in range(2):
        outcome = project.gate("slow")
        call = outcome["metrics"][0]["value"] / 1e9
        print(f"{call:.2f} s a call: {outcome['verdict']} in {outcome['seconds']:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (model, shipped, per_call, memory, slow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
