"""Saved models: latency beside Python's, and time and memory beside a bare forward loop.

It needs a Python with PyTorch, timm and transformers, and fetches two pretrained models. Run it
with the libtorch of that PyTorch, so that both sides have the same kernels. `export` fills a
folder, `check` tries what Python really writes, and `latency` and `overhead` measure.
"""

import argparse
import json
import os
import statistics
import sys
from pathlib import Path

import torch
from common import run
from torch.utils.benchmark import Timer

ROUNDS = 5


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids, mask):
        return self.model(input_ids=ids, attention_mask=mask).logits


class Small(torch.nn.Module):
    def forward(self, x):
        return x[0].relu()


def export():
    import timm
    from transformers import AutoModelForSequenceClassification as Classifier

    resnet = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    bert = Logits(Classifier.from_pretrained(name, attn_implementation="eager")).eval()
    image = (torch.rand(1, 3, 224, 224),)
    text = (torch.randint(1000, 20000, (1, 64)), torch.ones(1, 64, dtype=torch.int64))
    for stem, model, inputs in (("resnet18", resnet, image), ("distilbert", bert, text)):
        torch.jit.trace(model, inputs).save(f"{stem}.pt")
        torch.save([inputs], f"{stem}.inputs")
        torch.save([model(*inputs)], f"{stem}.outputs")
    program = torch.export.export(resnet, image)
    torch.export.save(program, "exported.pt2")
    torch._inductor.aoti_compile_and_package(program, package_path="resnet18.pt2")
    torch.save(resnet.state_dict(), "state_dict.pt")
    torch.save(resnet, "module.pt")
    torch.save(resnet.state_dict(), "old.pt", _use_new_zipfile_serialization=False)
    torch.jit.script(Small()).save("small.pt")
    for samples in (100, 1000):
        torch.save([(torch.rand(512, 512),) for _ in range(samples)], f"{samples}.inputs")


def check():
    for file, flags, words in (
        ("exported.pt2", [], "has not been compiled"),
        ("state_dict.pt", [], "a state_dict"),
        ("module.pt", [], "a pickled Python module"),
        ("old.pt", [], "old pickle format"),
        ("resnet18.pt", ["--dataset", "state_dict.pt"], "an OrderedDict"),
        ("resnet18.pt2", [], "expects 1 input"),
        ("resnet18.pt2", ["--input_dims", "1,3,8,8"], "224"),
        ("resnet18.pt2", ["--input_dims", "1,3,224,224", "--expect", "resnet18.outputs"], "wrong"),
    ):
        done = run("driftgate", "model", file, *flags, check=False)
        print(done.stdout + done.stderr)
        if done.returncode != 2 or words not in done.stdout + done.stderr:
            raise SystemExit(f"{file} {flags} should be refused with '{words}'")


def time_of(command):
    return json.loads(run(*command, "--json").stdout)[0]["metrics"][0]["value"]


def latency():
    for file in ("resnet18.pt", "resnet18.pt2", "distilbert.pt"):
        stem = Path(file).stem
        load = torch._inductor.aoti_load_package if file.endswith("2") else torch.jit.load
        timer = Timer("m(*x)", globals={"m": load(file), "x": torch.load(f"{stem}.inputs")[0]})
        timer.timeit(3)
        command = ["driftgate", "model", file, "--dataset", f"{stem}.inputs"]
        command += ["--expect", f"{stem}.outputs", "--atol", "1e-4", "--iter", 20]
        ours, theirs = [], []
        for _ in range(3):
            ours.append(time_of(command) / 1e6)
            theirs.append(timer.timeit(20).mean * 1e3)
        print(
            f"{file}: {statistics.median(ours):.1f} ms, Python {statistics.median(theirs):.1f} ms"
        )


def peak_megabytes(command):
    """Of the largest process that the command starts, once it is built."""
    run(*command)
    # A child's peak starts at its parent's size, so the parent must be a small one.
    parent = "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, 'env', sys.argv), 0)[2][2])"
    return int(run(sys.executable, "-c", parent, *command).stdout.split()[-1]) / 1024


def overhead():
    model = ["driftgate", "model", "small.pt"]
    setup = """c10::InferenceMode inference;
               auto module = torch::jit::load("small.pt");
               std::vector<c10::IValue> inputs{torch::rand({4, 4})};"""
    bare = ["driftgate", "snippet", "--global-setup", "#include <torch/script.h>", "--setup", setup]
    bare += ["--stmt", "module.forward(inputs)"]
    sides = {"driftgate model": [*model, "--input_dims", "4,4"], "a bare loop": bare}
    times = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, command in sides.items():
            times[name].append(time_of([*command, "--metrics", "time"]))
    for name, command in sides.items():
        count = time_of([*command, "--metrics", "instructions"])
        print(f"{name}: {statistics.median(times[name]):.0f} ns, {count} instructions")

    floor = peak_megabytes([*bare, "--metrics", "time", "--iter", "1"])
    for samples in (100, 1000):
        peak = peak_megabytes([*model, "--dataset", f"{samples}.inputs"])
        print(f"{samples} MB of samples: {peak - floor:.0f} MB above the bare loop's {floor:.0f}")


def main():
    parts = {part.__name__: part for part in (export, check, latency, overhead)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    os.chdir(options.folder)
    torch.set_num_threads(1)
    with torch.no_grad():
        for name in options.parts:
            parts[name]()


if __name__ == "__main__":
    main()
