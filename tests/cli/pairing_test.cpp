// Real pairs of workers, whose GPU is scripted: its time is the cost that a shared library returns.

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

/// The loader is sent to `folder` for the library, as an RPATH would send every copy of the worker.
struct Paired : Sandbox {
  std::string folder;

  explicit Paired(std::string library_folder = "build")
      : Sandbox("build/worker"), folder(std::move(library_folder)) {
    environment["DRIFTGATE_METRICS"] = "gpu.time";
    environment["LD_LIBRARY_PATH"] = path(folder);
    must(fmt::format("mkdir -p {} && cp {} build/worker && echo 0 >input", folder,
                     shell_quote(PAIRED_WORKER)));
    build_with(CHEAP_LIBRARY);
  }

  void build_with(const char* library) const {
    must(fmt::format("rm -f {1}/libcost.so && cp {0} {1}", shell_quote(library), folder));
  }

  void refresh() const { must("driftgate baseline refresh --case library/n=1 --case library/n=2"); }

  std::string kept(const std::string& kind) const {
    return must("ls .driftgate/history.db-copies/" + kind + " | wc -l");
  }

  /// Returns the output.
  std::string expect(const std::string& verdict, const std::string& text,
                     const std::string& before = "") const {
    const Ran ran = gate("library/n=1", before);
    CHECK_THAT(ran.output, has("library/n=1: " + verdict + "\n") && has(text));
    return ran.last_line();
  }
};

constexpr const char* kWithCopy = ": paired with the copy kept at the last refresh";

TEST_CASE("the kept copy runs its own build of a library, and an accepted slowdown goes green") {
  const Paired project;
  project.refresh();
  project.expect("pass", kWithCopy);
  project.build_with(COSTLY_LIBRARY);
  const std::string accept = project.expect("regressed", kWithCopy);
  CHECK(project.query("SELECT round(json_extract(record, '$.ratios[7]'), 2) FROM results "
                      "WHERE verdict = 'regressed'") == std::vector<std::string>{"1.08"});
  project.must(accept);
  project.expect("pass", kWithCopy);
  CHECK_THAT(project.gate("library/n=1", "DRIFTGATE_AGAINST=none").output, !has("paired"));
}

TEST_CASE("a kept file is stored once, and is pruned with its last baseline") {
  const Paired project;
  project.refresh();
  CHECK(project.kept("objects") == "2\n");
  project.build_with(COSTLY_LIBRARY);
  project.must("driftgate baseline refresh --case library/n=1");
  CHECK(project.kept("objects") == "3\n");
  project.refresh();
  CHECK(project.kept("objects") == "2\n");
  CHECK(project.kept("baselines") == "2\n");
}

TEST_CASE("a copy serves only the baseline that it was made for") {
  const Paired project;
  project.refresh();
  project.build_with(COSTLY_LIBRARY);
  project.must("driftgate baseline refresh --case library/n=1 --db elsewhere.db");
  CHECK_THAT(project.gate("library/n=1").output, has(": pass") && !has("paired"));
}

TEST_CASE("pairing hides no change of what both sides use") {
  const Paired project("toolchain");
  project.refresh();
  project.expect("regressed", "is slower too", "SIZE=20000");
  project.must("echo 20000 >input");
  project.expect("regressed", "input has changed since");
  project.must("echo 0 >input");
  project.expect("pass", kWithCopy);
  project.build_with(COSTLY_LIBRARY);
  project.expect("regressed", "toolchain/libcost.so has changed since");
}

TEST_CASE("pairing hides no upgrade that leaves the old file in place") {
  const Paired project("toolchain");
  project.must("mv input old && ln -s old input && echo 20000 >new");
  project.refresh();
  project.must(fmt::format("mkdir upgraded && cp {} upgraded", shell_quote(COSTLY_LIBRARY)));
  project.expect("regressed", "upgraded/libcost.so, which is not its own",
                 "LD_LIBRARY_PATH=\"$PWD/upgraded\"");
  project.must("ln -sf new input");
  project.expect("regressed", "input has changed since");
}

TEST_CASE("a build that is reached through a link is paired as any other") {
  const Paired project;
  project.must("mv build real && ln -s real build && cp -r real base");
  project.refresh();
  project.build_with(COSTLY_LIBRARY);
  project.expect("regressed", kWithCopy);
  project.expect("regressed", "+8.0% when paired", "DRIFTGATE_AGAINST=base");
}

TEST_CASE("a case that cannot run beside its copy is gated alone") {
  const Paired project;
  project.must("SCRATCH=1 driftgate baseline refresh --case library/n=1");
  project.expect("pass", "would read what the other writes", "SCRATCH=1");
  project.refresh();
  project.expect("pass", "out of memory", "GREEDY=1");
}

TEST_CASE("a refresh of one baseline folder keeps the copies of another") {
  const Paired project;
  project.refresh();
  project.build_with(COSTLY_LIBRARY);
  project.must("driftgate baseline refresh --case library/n=1 --baselines other");
  project.expect("regressed", kWithCopy);
}

TEST_CASE("copies survive a CI cache, and a damaged one is not run") {
  const Paired first;
  first.refresh();
  const Paired second;
  second.must(fmt::format("cp -r --no-preserve=all {} {} .",
                          shell_quote(first.path("baselines").string()),
                          shell_quote(first.path(".driftgate").string())));
  first.must("rm -r build input");
  second.build_with(COSTLY_LIBRARY);
  second.expect("regressed", kWithCopy);
  second.must("for file in .driftgate/*-copies/objects/*; do echo >>$file; done");
  second.expect("regressed", "missing or damaged");
}

TEST_CASE(
    "another build needs no baseline, even a copied one, and an accepted slowdown goes green") {
  const Paired project;
  project.must("cp -r build base");
  const std::string against = "CI=true DRIFTGATE_AGAINST=base";
  project.expect("pass", "paired with " + project.path("base").string(), against);
  project.build_with(COSTLY_LIBRARY);
  project.must(project.expect("regressed", "+8.0%", against));
  project.expect("pass", "the baseline is newer than that build", against);
  project.expect("regressed", "", "SIZE=20000 " + against);
}

TEST_CASE("a paired time is accepted only from processes of its own") {
  const Paired project;
  project.refresh();
  project.build_with(COSTLY_LIBRARY);
  project.expect("regressed", kWithCopy);
  const Ran refused = project.run("driftgate baseline accept");
  CHECK(refused.exit == 1);
  CHECK_THAT(refused.output, has("only in pairs") && has("No file was changed"));

  project.must(project.expect("regressed", "from processes of its own", "CI=true"));
  CHECK(project.query("SELECT json_type(record, '$.ratios'), round(value / reference, 2) FROM "
                      "results WHERE verdict = 'regressed' ORDER BY recorded_at") ==
        std::vector<std::string>{"array|1.08", "NULL|1.08"});
  CHECK_THAT(project.gate("library/n=1").output, has(": pass") && !has("paired"));
}

TEST_CASE("against a build that had the same baseline, the pair decides") {
  const Paired project;
  project.refresh();
  project.must("cp -r build base");
  project.build_with(COSTLY_LIBRARY);
  CHECK_THAT(project.gate("library/n=1", "DRIFTGATE_AGAINST=base").output,
             has(": regressed") && has(": paired with") && !has("newer"));
}

TEST_CASE("a case that the other build lacks uses its baseline, and a wrong folder is an error") {
  const Paired project;
  project.refresh();
  project.must(fmt::format("cp -r build base && cp {} base/worker", shell_quote(GPU_WORKER)));
  project.expect("pass", "no case of this name", "DRIFTGATE_AGAINST=base");
  project.expect("error", "DRIFTGATE_AGAINST is", "DRIFTGATE_AGAINST=nowhere");
  project.must("rm base/worker");
  project.expect("error", "is not built", "DRIFTGATE_AGAINST=base");
}

TEST_CASE("the two sides of a pair take turns, and never run at once") {
  const Sandbox project(SAMPLE_WORKER);
  CHECK_THAT(
      project.gate("work/alternates", "DRIFTGATE_METRICS=time DRIFTGATE_AGAINST=build").output,
      has("paired with") && !has("error"));
  CHECK(split(read_file(project.path("turns")), '\n').size() > 3);
}

}  // namespace
}  // namespace driftgate::test
