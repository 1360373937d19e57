#include "db/sqlite.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

Scripted on_gpu(const std::string& model) {
  return Scripted().where("device", "cuda").where("gpu_model", model);
}

/// A checkout with baselines for a CPU test, and for a GPU test on three runners.
struct Runners : ScriptedSandbox {
  Runners() {
    environment["DRIFTGATE_METRICS"] = "allocations,gpu.time";
    for (const char* model : {"NVIDIA T1", "NVIDIA T2", "NVIDIA T3"}) {
      script({{"cpu", {}}, {"gpu", on_gpu(model)}});
      must("driftgate baseline refresh");
    }
    must(
        "echo one >source && git init -qb main && git add source baselines && git commit -qm "
        "'Check the bounds'");
  }

  /// Gates every test as a job does, into `name`.db.
  void job(const std::string& name, const std::map<std::string, Scripted>& cases) const {
    script(cases);
    run("CI=true driftgate run --db " + name + ".db");
  }

  std::string changed() const { return must("git status --porcelain baselines"); }
};

}  // namespace

TEST_CASE(
    "accept adopts several runners' results without measuring, and names who is left behind") {
  const Runners project;
  project.job("one", {{"cpu", {}}, {"gpu", on_gpu("NVIDIA T1").with("gpu.time", {600})}});
  project.job("two", {{"gpu", on_gpu("NVIDIA T2").with("gpu.time", {700})}});
  const std::string before = read_file(project.path("one.db"));
  project.must("mv build elsewhere && : >log");

  const std::string output =
      project.must("driftgate baseline accept one.db two.db --reason 'worth it'");
  CHECK_THAT(output, has("+20.0%") && has("+40.0%") && has("Wrote 2 files"));
  CHECK_THAT(output.substr(output.find("Left behind")), has("nvidia-t3") && !has("nvidia-t2"));
  CHECK_THAT(project.changed(), has("t1/gpu.json") && has("t2/gpu.json") && !has("cpu.json"));
  CHECK_THAT(project.must("git diff baselines"), has(R"(+  "reason": "worth it")"));
  CHECK(project.log().empty());
  CHECK(read_file(project.path("one.db")) == before);
  CHECK_THAT(project.must("driftgate baseline accept two.db one.db"), has("No file was changed"));

  project.must("mv elsewhere build");
  CHECK(project.gate("gpu", "CI=true").exit == 0);
}

TEST_CASE("accept takes only what is chosen, from a folder too, and always has a reason") {
  const Runners project;
  project.job("results/job/one", {{"cpu", Scripted().with("allocations", {25})},
                                  {"gpu", on_gpu("NVIDIA T1").with("gpu.time", {600})}});
  const Json report = Json::parse(project.must(
      "mkdir below && cd below && driftgate baseline accept ../results --case cpu --json"));
  CHECK(report["changes"][0]["after"] == 25);
  CHECK(split(project.changed(), '\n').size() == 1);
  CHECK_THAT(project.must("git diff baselines"), has(": Check the bounds\""));
  for (const auto& [words, message] : {std::pair{"results --case typo", "no run of 'typo'"},
                                       {"results -R typo", "no test in these results"},
                                       {"absent.db", "absent.db does not exist"},
                                       {"below", "no *.db"},
                                       {"results source", "source"}}) {
    const Ran ran = project.run(std::string("driftgate baseline accept ") + words);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(message));
  }
  CHECK(split(project.changed(), '\n').size() == 1);
}

TEST_CASE("accept never takes a crashed or inconclusive run, nor one that a later run outdates") {
  const Runners project;
  const auto slower = on_gpu("NVIDIA T1").with("gpu.time", {600});
  project.job("one", {{"cpu", Scripted().with("allocations", {25})}, {"gpu", slower}});
  project.job("two", {{"cpu", Scripted().with("allocations", {25}).where("fail", "it broke")},
                      {"gpu", on_gpu("NVIDIA T1").with("gpu.time", {750, 700, 450, 1250, 500})}});
  for (const std::string files : {"two.db", "one.db two.db", "two.db one.db"}) {
    const Ran ran = project.run("driftgate baseline accept " + files);
    CHECK(ran.exit == 1);
    CHECK_THAT(ran.output, has("Refused cpu: its run ended in 'error'") &&
                               has("Refused gpu: its run ended in 'inconclusive'"));
  }
  project.job("one", {{"cpu", {}}, {"gpu", on_gpu("NVIDIA T1")}});
  project.must("driftgate baseline accept one.db");
  CHECK(project.changed().empty());
}

TEST_CASE("a later crash in another database outdates a run too") {
  const Runners project;
  project.job("one", {{"cpu", Scripted().with("allocations", {25})}});
  project.must("cp one.db two.db");
  db::Connection(project.path("two.db"), false)
      .execute(
          "DELETE FROM evidence; DELETE FROM measurements; "
          "UPDATE runs SET uid = 'crash', verdict = 'error', recorded_at = '2999-01-01T00:00:00Z'");
  CHECK(project.run("driftgate baseline accept one.db two.db").exit == 1);
  CHECK(project.changed().empty());
}

TEST_CASE("accept starts no second baseline folder above the project's") {
  const Runners project;
  project.must("mkdir lib && git mv baselines lib && git commit -qm Move");
  project.script({{"cpu", Scripted().with("allocations", {25})}});
  project.run("CI=true driftgate run --db one.db --baselines lib/baselines");
  const Ran ran = project.run("driftgate baseline accept one.db");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("source folder"));
  CHECK_FALSE(exists(project.path("baselines")));
}

TEST_CASE("accept goes by the content of the code, whatever the commit is called") {
  const Runners project;
  project.must("echo two >source");
  project.job("one", {{"cpu", Scripted().with("allocations", {25})}});
  for (const char* change : {"git checkout -q source", "echo three >source", "rm source"}) {
    project.must(change);
    const Ran ran = project.run("driftgate baseline accept one.db");
    CHECK(ran.exit == 1);
    CHECK_THAT(ran.output, has("different code") && has("with uncommitted changes"));
    CHECK(project.changed().empty());
  }
  project.must("echo two >source && git rm -qr baselines/*t3 && git commit -qam squashed");
  CHECK_THAT(project.must("driftgate baseline accept one.db"), has("1 replaced"));
}

TEST_CASE("outside git, accept goes by the source files") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must("echo one >perf.cpp");
  const std::string accept = project.gate("a", "CI=true").last_line();
  CHECK_THAT(project.run("echo two >perf.cpp && " + accept).output, has("different code"));
  project.must("echo one >perf.cpp && " + accept);
  CHECK_THAT(project.gate("a", "CI=true").output, has("a: pass") && has("not gated"));
}

TEST_CASE("accept takes a refresh job's results, and another toolchain only when told to") {
  const Runners project;
  project.script({{"cpu", Scripted().with("allocations", {25}).where("compiler", "GNU 16")}});
  project.must("driftgate baseline refresh --db job.db --replace-toolchain && git checkout -q .");
  CHECK(project.run("driftgate baseline accept job.db").exit == 1);
  CHECK(project.changed().empty());
  project.must("driftgate baseline accept job.db --replace-toolchain");
  CHECK_THAT(project.must("git diff baselines"), has("GNU 16") && has("25"));
}

TEST_CASE("a database cannot make accept write outside the baseline folder") {
  const Runners project;
  project.job("one", {{"cpu", Scripted().with("allocations", {25})}});
  db::Connection(project.path("one.db"), false).execute("UPDATE series SET machine = '../out'");
  CHECK_THAT(project.run("driftgate baseline accept one.db").output, has("no machine class"));
  CHECK_FALSE(exists(project.path("out")));
}

TEST_CASE("a slowdown that only a pair has seen is accepted for every CPU model") {
  const ScriptedSandbox project;
  project.script({{"a", {}}});
  project.must(
      "driftgate baseline refresh --metrics instructions && cp -r build base && "
      "cp script.json log base && sed -i -e 's|^working_folder=.*|&/base|' "
      "-e \"s|^executable=.*|executable=$PWD/base/worker|\" base/*/manifests/* && cp " +
      shell_quote(SCRIPTED_WORKER) + " base/worker");
  const std::string against = "CI=true DRIFTGATE_AGAINST=base DRIFTGATE_METRICS=time,instructions";
  project.script({{"a", Scripted().with("time", {1300}).with("instructions", {12'000})}});
  CHECK_THAT(project.must("cp -r baselines kept && " + project.gate("a", against).last_line()),
             has("instructions") && !has("time"));

  project.must("rm -r baselines && mv kept baselines");
  project.script({{"a", Scripted().with("time", {1300})}});
  CHECK_THAT(project.must(project.gate("a", against).last_line()), has("Time is now gated"));
  CHECK(project.gate("a", against).exit == 0);
  project.must("for class in baselines/*@*; do mv $class ${class%@*}@another-cpu; done");
  CHECK_THAT(project.gate("a", against).output, has("a: pass") && has("on another machine"));
}

}  // namespace driftgate::test
