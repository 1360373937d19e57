"""What the benchmark drivers share. Run them through scripts/env, on an otherwise idle machine."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COUNTS = "instructions,allocations,allocated_bytes,syscalls,first_call_instructions"


def run(*command, check=True, cwd=None, **variables):
    """Runs a command with none of the caller's driftgate settings. The result has `seconds`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DRIFTGATE_") and name != "CI"
    }
    start = time.perf_counter()
    done = subprocess.run(
        [str(word) for word in command],
        env=inherited | {name: str(value) for name, value in variables.items()},
        cwd=cwd,
        capture_output=True,
        text=True,
    )
    done.seconds = time.perf_counter() - start
    if check and done.returncode != 0:
        raise SystemExit(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Project:
    """A copy of one of projects/, built as a user would against the installed package."""

    def __init__(self, name, work):
        self.work = Path(work)
        self.source = self.work / name
        self.build = self.source / "build"
        self.driftgate = self.work / "installed/bin/driftgate"
        build = Path(shutil.which("driftgate")).parents[1]
        run("cmake", "--install", build, "--prefix", self.work / "installed")
        shutil.copytree(Path(__file__).parent / "projects" / name, self.source, dirs_exist_ok=True)

    def compile(self, *definitions, build=None):
        build = build or self.build
        root = f"-Ddriftgate_ROOT={self.work / 'installed'}"
        configure = ["cmake", "-S", self.source, "-B", build, "-DCMAKE_BUILD_TYPE=Release", root]
        run(*configure, *(f"-D{definition}" for definition in definitions))
        run("cmake", "--build", build)

    def refresh(self, *flags, **variables):
        return run(
            self.driftgate, "baseline", "refresh", "--build", self.build, *flags, **variables
        )

    def gate(self, case, build=None, **variables):
        """One test's outcome as `run --json` prints it, with the whole command's `seconds`."""
        command = [self.driftgate, "run", "--json", "--build", build or self.build, "--case", case]
        done = run(*command, check=False, **variables)
        return json.loads(done.stdout)[0] | {"seconds": done.seconds}


def ctest(build, *flags, **variables):
    return run("ctest", "--test-dir", build, "--no-tests=error", *flags, **variables)


def show(what, ours, peer):
    print(f"{what}: {ours:.2f} s, peer {peer:.1f} s, {peer / ours:.1f} times quicker", flush=True)
