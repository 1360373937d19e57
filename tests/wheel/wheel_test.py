"""Snippets, models and cases with PyTorch's CUDA wheel, beside a CUDA that does not fit it.

Run it with the wheel's Python, and with driftgate, CMake and the CUDA Toolkit in the path.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import torch

ROOT = Path(__file__).resolve().parents[2]
METRICS = "instructions,allocations"


class WheelTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # Libraries with the names of the wheel's, and none of their functions.
        system = cls.folder / "system"
        system.mkdir()
        empty = [os.environ.get("CC", "cc"), "-shared", "-x", "c", os.devnull]
        for name in ("libnccl.so.2", "libcudart.so.13", "libcupti.so.13", "libcublas.so.13"):
            subprocess.run([*empty, f"-Wl,-soname,{name}", "-o", system / name], check=True)
        (cls.folder / "tmp").mkdir()
        cls.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("DRIFTGATE_")
        } | {
            "LD_LIBRARY_PATH": str(system),
            "TMPDIR": str(cls.folder / "tmp"),
            "DRIFTGATE_TORCH": torch.__path__[0],
            "DRIFTGATE_CACHE": os.environ.get("DRIFTGATE_CACHE", str(cls.folder / "cache")),
            "DRIFTGATE_METRICS": METRICS,
        }

    def run_tool(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def measure(self, *command):
        (outcome,) = json.loads(self.run_tool(*command, "--metrics", METRICS, "--json").stdout)
        self.assertEqual(outcome["toolchain"]["libtorch"], torch.__version__.partition("+")[0])
        return {metric["metric"]: metric["value"] for metric in outcome["metrics"]}

    def test_the_snippet_of_the_readme(self):
        line = re.search(r"^\$ (driftgate snippet .*)", (ROOT / "README.md").read_text(), re.M)
        counts = self.measure(*shlex.split(line[1], comments=True))
        self.assertGreater(counts["instructions"], 1000)
        self.assertGreater(counts["allocations"], 0)

    def test_a_case_is_gated(self):
        shutil.copytree(ROOT / "tests/e2e/consumer", self.folder / "project")
        flags = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={torch.__path__[0]}"]
        self.run_tool("cmake", "-S", "project", "-B", "build", *flags)
        self.run_tool("cmake", "--build", "build", "--parallel")
        self.run_tool("driftgate", "baseline", "refresh")
        gate = self.run_tool("ctest", "--test-dir", "build", "--verbose", "--no-tests=error")
        self.assertIn(": pass", gate.stdout)

    def test_an_aotinductor_package(self):
        torch.manual_seed(0)
        torch.set_num_threads(1)
        model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU()).eval()
        inputs = (torch.rand(8, 64),)
        with torch.no_grad():
            torch._inductor.aoti_compile_and_package(
                torch.export.export(model, inputs), package_path=str(self.folder / "small.pt2")
            )
            torch.save([inputs], self.folder / "inputs.pt")
            torch.save([model(*inputs)], self.folder / "right.pt")
            torch.save([model(*inputs) + 1], self.folder / "wrong.pt")

        command = ["driftgate", "model", "small.pt2", "--dataset", "inputs.pt", "--expect"]
        # The product has 8 * 64 * 64 multiplications, and an instruction does 16 at most.
        self.assertGreater(self.measure(*command, "right.pt")["instructions"], 2048)
        refused = self.run_tool(*command, "wrong.pt", status=2)
        self.assertIn("the answer is wrong", refused.stdout + refused.stderr)
        self.assertEqual(list((self.folder / "tmp").glob("aotinductor_*")), [])


if __name__ == "__main__":
    unittest.main()
