"""Every command on a small and a large project, and the harness's own cost in a test."""

import shutil
import statistics
import tempfile

from common import ROOT, Project, run


def show(what, *command, repeats=5, **variables):
    seconds = [run(*command, **variables).seconds for _ in range(repeats)]
    print(f"| {what} | {statistics.median(seconds):.3f} |", flush=True)
    return statistics.median(seconds)


def main():
    build = ROOT / "build"
    print("| What | Seconds |\n|---|--:|")
    show("`ctest -N`, the shipped suite", "ctest", "--test-dir", build, "-N")
    with tempfile.TemporaryDirectory() as work:
        project = Project("many", work)
        compile_one = ["g++", "-std=c++20", "-O2", "-c", "-o", "/dev/null", "-xc++", "/dev/null"]
        include = ["-I", project.work / "installed/include", "-include", "driftgate/driftgate.h"]
        show("compiling an empty file", *compile_one)
        show("the same with `driftgate.h`", *compile_one, *include)

        for targets in (1, 200):
            configure = ["cmake", "-S", project.source, "-B", project.work / f"targets{targets}"]
            configure += [f"-Ddriftgate_ROOT={project.work / 'installed'}", f"-DTARGETS={targets}"]
            run(*configure)
            show(f"configuring {targets} of `driftgate_add_cases`", *configure)

        for tests in (50, 5000):
            project.compile(f"TESTS={tests}")
            command = [project.driftgate]
            here = {"cwd": project.source, "DRIFTGATE_METRICS": "allocations"}
            shutil.rmtree(project.build / "driftgate-files/tests-Release", ignore_errors=True)
            show(
                f"{tests}: first `ctest -N`", "ctest", "--test-dir", project.build, "-N", repeats=1
            )
            show(f"{tests}: `ctest -N`", "ctest", "--test-dir", project.build, "-N")
            show(f"{tests}: refresh", *command, "baseline", "refresh", repeats=1, **here)
            show(f"{tests}: run", *command, "run", repeats=1, **here)
            one = ["--worker", project.build / "many_perf", "--case", "many/n=7"]
            show(f"{tests}: one test, with its worker", *command, "run", "--ctest", *one, **here)
            run(*command, "finish", **here)
            show(f"{tests}: ctest", "ctest", "--test-dir", project.build, repeats=1, **here)
            show(f"{tests}: a build with nothing to do", "cmake", "--build", project.build)
            show(f"{tests}: rename", *command, "baseline", "rename", "many", "b", repeats=1, **here)
            run(*command, "baseline", "rename", "b", "many", **here)
            for words in (
                ["run", "--list"],
                ["baseline", "status"],
                ["baseline", "prune"],
                ["trend", "many/n=7"],
                ["changes"],
                ["compare", "previous", "latest"],
                ["report", "-o", project.work / "page.html"],
                ["export", "-o", project.work / "all.jsonl"],
                ["import", project.work / "all.jsonl", "--db", project.work / f"i{tests}.db"],
                ["merge", ".driftgate", "--db", project.work / f"m{tests}.db"],
                ["baseline", "accept"],
                ["measure", "--case", "many/n=7"],
                ["doctor"],
            ):
                show(
                    f"{tests}: `{' '.join(map(str, words[:2]))}`",
                    *command,
                    *words,
                    repeats=1 if words[0] in ("import", "merge") else 3,
                    **here,
                )


if __name__ == "__main__":
    main()
