"""A new and a repeated snippet, time and instructions, beside torch.utils.benchmark in C++ mode.

It needs a Python with PyTorch's wheel, ninja and setuptools. Both sides use one Valgrind.
"""

import os
import statistics
import tempfile
import time

from common import run, show

SETUP = "auto x = torch::ones({4, 4});"


def peer(statement):
    os.environ["CXX"] = "/usr/bin/g++"  # Its code is loaded beside the system's C++ library.
    os.environ["COMPILER_PATH"] = "/usr/bin"
    from torch.utils.benchmark import Language, Timer

    start = time.perf_counter()
    timer = Timer(statement, SETUP, language=Language.CPP, timer=time.perf_counter)
    timer.blocked_autorange()
    timer.collect_callgrind(number=1, collect_baseline=False)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as cache:

        def ours(statement):
            command = ["driftgate", "snippet", "--setup", SETUP, "--stmt", statement]
            return run(*command, DRIFTGATE_CACHE=cache).seconds

        print(f"the first snippet, with the header: {ours('x + 1;'):.1f} s")
        statements = ["x * 2;", "x.sum();", "torch::cat({x, x});"]
        new = statistics.median(map(ours, statements))
        print(f"a repeated snippet: {statistics.median(map(ours, 3 * statements)):.2f} s")
    show("a new snippet", new, peer(statements[0]))


if __name__ == "__main__":
    main()
