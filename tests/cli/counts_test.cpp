// Real counts of bodies whose work is known.

#include "core/error.h"
#include "core/json.h"
#include "profile/callgrind.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

struct Samples : Sandbox {
  Samples() : Sandbox(SAMPLE_WORKER) {
    environment["DRIFTGATE_METRICS"] = "instructions,allocations,allocated_bytes";
  }

  double instructions(const std::string& name, const std::string& before = "") const {
    return measure(name, before).at("instructions")["value"].get<double>();
  }
};

}  // namespace

TEST_CASE("stepping and Callgrind both count a known loop to the instruction") {
  const Samples project;
  auto small = project.measure("work/spin", "SIZE=1000")["instructions"];
  auto large = project.measure("work/spin", "SIZE=1000000")["instructions"];
  CHECK(small["method"] == "step");
  CHECK(large["method"] == "callgrind");
  CHECK(small["breakdowns"]["function"]["spin"] == 2001);
  CHECK(large["breakdowns"]["function"]["spin"] == 2'000'001);
  CHECK(large["value"].get<double>() - small["value"].get<double>() == 2 * 999'000);
  CHECK(large["samples"] == Json{large["value"], large["value"], large["value"]});
}

TEST_CASE("an empty body counts zero, and is called out") {
  const Samples project;
  CHECK(project.instructions("work/empty") == 0);
  CHECK_THAT(project.must("driftgate baseline refresh --case work/empty"),
             has("optimised it away"));
}

TEST_CASE("allocations are counted, and the allocator's instructions are not") {
  const Samples project;
  auto records = project.measure("work/allocate", "SIZE=1000");
  CHECK(records["allocations"]["value"] == 2);
  CHECK(records["allocated_bytes"]["value"] == 1028);
  CHECK_FALSE(records["instructions"]["breakdowns"]["function"].contains("malloc"));
}

TEST_CASE("a copy is charged by its length") {
  const Samples project;
  CHECK(project.instructions("work/copy", "SIZE=32000") -
            project.instructions("work/copy", "SIZE=16000") ==
        1000);
}

TEST_CASE("the reset step and the first call are left out, and a periodic cost is not") {
  const Samples project;
  CHECK(project.measure("work/reset", "SIZE=10") == project.measure("work/reset", "SIZE=9000"));
  CHECK(project.measure("work/reset")["allocations"]["value"] == 0);
  CHECK(project.instructions("work/first_call", "SIZE=1") ==
        project.instructions("work/first_call", "SIZE=900000"));
  CHECK(project.instructions("work/periodic", "SIZE=410") -
            project.instructions("work/periodic", "SIZE=10") ==
        2.0 * 400 / 8);
}

TEST_CASE("a cost on every fiftieth call is seen, in small and larger bodies") {
  const Samples project;
  CHECK(project.instructions("work/periodic", "PERIOD=50 SIZE=3210") -
            project.instructions("work/periodic", "PERIOD=50 SIZE=10") ==
        2.0 * 3200 / 64);
  CHECK(project.instructions("work/padded_periodic", "SIZE=37000") -
            project.instructions("work/padded_periodic", "SIZE=21000") ==
        2.0 * 16'000 / 64);
  CHECK(project.measure("work/growing")["allocations"]["value"] > 0);
}

TEST_CASE("compare shows a function's own change, or its callees' too") {
  const Samples project;
  for (const auto& [before, after] : {std::pair{100, 300}, {100'000, 100'200}}) {
    project.measure("work/nested", fmt::format("SIZE={}", before));
    project.measure("work/nested", fmt::format("SIZE={}", after));
    CHECK_THAT(project.must("driftgate compare previous latest"),
               has("+400") && has(" spin\n") && !has(" outer\n"));
    const Json pairs = Json::parse(
        project.must("driftgate compare previous latest --inclusive --metric instructions --json"));
    std::map<std::string, double> changes;
    for (const Json& part : pairs.at(0)["parts"]) {
      changes[part["name"].get<std::string>()] =
          part["after"].get<double>() - part["before"].get<double>();
    }
    CHECK(changes["outer"] == 400);
    CHECK(changes["spin"] == 400);
  }
  CHECK_THAT(project.run("driftgate compare nowhere latest").output, has("no commit, branch or"));
}

TEST_CASE("a profile is saved for KCachegrind, or taken by another profiler") {
  const Samples project;
  project.must("SIZE=1000 driftgate profile work/spin -o saved.out");
  CHECK(profile::parse_callgrind(read_file(project.path("saved.out")), "shim").own["spin"] == 2001);
  CHECK_THAT(project.must("driftgate profile noisy/prints -- sh -c 'echo watching; \"$@\"' sh"),
             has("watching") && has("the end"));
  CHECK(project.run("driftgate profile bad/body_throws -- env").exit == 2);
}

TEST_CASE("a range has a table and a series") {
  const Samples project;
  CHECK_THAT(project.gate("work/ranged", "DRIFTGATE_METRICS=time").output,
             has("  range      on   count") && has("  a <range>  cpu      3"));
  CHECK(project.query("SELECT unit FROM results WHERE metric = 'range.a <range>'") ==
        std::vector<std::string>{"ns"});
}

TEST_CASE("an instruction that Valgrind lacks is an error with the remedy") {
  if (read_file("/proc/cpuinfo").find(" avx512f ") == std::string::npos) {
    SKIP("this CPU cannot run the instruction either");
  }
  const Ran ran = Samples().gate("work/avx512");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("AVX-512") && has("-march=x86-64-v3"));
}

TEST_CASE("counting disturbs no file, shared memory or child process of a body") {
  const Samples project;
  for (const char* name : {"work/file", "work/shared_memory", "work/child"}) {
    CHECK(project.measure(name)["instructions"]["method"] == "step");
  }
}

TEST_CASE("a body that blocks signals goes to Callgrind") {
  CHECK(Samples().measure("work/masked")["instructions"]["method"] == "callgrind");
}

TEST_CASE("a count does not depend on the environment") {
  const Samples project;
  const auto plain = project.measure("work/pointer_map");
  CHECK(plain.at("instructions")["samples"].size() == 3);
  CHECK(project.measure("work/pointer_map",
                        "OMP_NUM_THREADS=8 GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 "
                        "PADDING=" +
                            std::string(7001, 'x')) == plain);
  CHECK(project.measure("work/pointer_map", "taskset -c $(cut -d ' ' -f 39 /proc/self/stat)") ==
        plain);
}

TEST_CASE("a count does not depend on the other cases, on paths, or on glibc's copy thresholds") {
  const Samples project;
  for (const char* name : {"work/pointer_map", "work/regrown"}) {
    CHECK(project.measure(name, "NEIGHBOURS=300") == project.measure(name));
  }
  const std::string deep(200, 'd');
  const auto plain = project.measure("work/pointer_map");
  project.must(fmt::format(
      "mkdir {0} && cp {1} {0} && sed -i \"s|^executable=.*|executable=$PWD/{0}/sample_worker|\" "
      "build/driftgate-files/manifests/*",
      deep, shell_quote(SAMPLE_WORKER)));
  CHECK(project.measure("work/pointer_map", "DRIFTGATE_DB=" + deep + "/history.db") == plain);
  for (const std::string size : {"SIZE=1024", "SIZE=16777216"}) {
    CHECK(project.instructions("work/copy", size) ==
          project.instructions("work/copy",
                               size + " GLIBC_TUNABLES=glibc.cpu.x86_rep_movsb_threshold=512:glibc."
                                      "cpu.x86_non_temporal_threshold=0x8000"));
  }
}

TEST_CASE("a count that does not repeat is stored with its spread") {
  const Samples project;
  CHECK_THAT(project.must("driftgate baseline refresh --case work/random"), has("does not repeat"));
  CHECK(read_json(project.count_file("work/random"))["metrics"]["instructions"]["samples"].size() ==
        8);
}

TEST_CASE("work on other threads goes to Callgrind, and is counted") {
  const Samples project;
  for (const char* name : {"work/new_thread", "work/pool"}) {
    auto record = project.measure(name, "SIZE=5000")["instructions"];
    CHECK(record["method"] == "callgrind");
    CHECK(record["breakdowns"]["function"]["spin"] == 10'001);
  }
}

TEST_CASE("a stepped body that moves its work to a pool does not pass for faster") {
  const Samples project;
  project.must("POOLED=0 SIZE=5000 driftgate baseline refresh --case work/pool");
  const Ran ran = project.gate("work/pool", "SIZE=5000");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("other threads"));
  project.must("SIZE=5000 " + ran.last_line());
  CHECK(read_json(project.count_file("work/pool"))["metrics"]["instructions"]["method"] ==
        "callgrind");
}

TEST_CASE("a stepped body that grows a thousandfold has regressed, by at least so much") {
  const Samples project;
  project.must("SIZE=1000 driftgate baseline refresh --case work/spin");
  const Ran ran = project.gate("work/spin", "SIZE=1000000");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("work/spin: regressed") && has("at least") && has("2,000,001  spin"));
}

TEST_CASE("a red count names the function that was planted") {
  const Samples project;
  project.must("SIZE=2000 driftgate baseline refresh --case work/spin");
  const Ran ran = project.gate("work/spin", "SIZE=2000 PLANT=20");
  CHECK(ran.exit == 1);
  const std::size_t first_row = ran.output.find("by function\n") + 12;
  CHECK_THAT(ran.output.substr(first_row, ran.output.find('\n', first_row) - first_row),
             has("planted_work"));
}

TEST_CASE("without Valgrind, a large body is an error with the remedy") {
  const Samples project;
  const Ran ran =
      project.gate("work/spin", "SIZE=1000000 PATH=$(dirname \"$(command -v driftgate)\")");
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("Install Valgrind"));
}

TEST_CASE("the shim's functions behave as the C library's") {
  const Samples project;
  CHECK(project.instructions("shim/bytes") > 0);
  CHECK(project.measure("shim/heap")["allocated_bytes"]["value"] == 20U << 20U);
}

TEST_CASE("a case's thread count beats an inherited one") {
  const Samples project;
  CHECK(project.instructions("work/threads/threads=3", "OMP_NUM_THREADS=8") > 0);
}

TEST_CASE("a real time is positive, and gives a throughput") {
  const Samples project;
  auto records = project.measure("work/copy", "SIZE=5000 DRIFTGATE_METRICS=time");
  CHECK(records["time"]["samples"].size() >= 8);
  CHECK_THAT(records["throughput.bytes"]["value"].get<double>() *
                 records["time"]["value"].get<double>() / 1e9,
             near(5000, 1e-6));
}

TEST_CASE("doctor really measures") {
  const Shell shell;
  std::map<std::string, std::string> states;
  for (const Json& row : Json::parse(shell.must("driftgate doctor --json"))) {
    states[row["check"].get<std::string>()] = row["state"].get<std::string>();
  }
  for (const char* check :
       {"time", "instructions, stepped", "instructions, Callgrind", "allocations"}) {
    CHECK(states[check] == "ok");
  }
  CHECK(shell.run("PATH=$(dirname \"$(command -v driftgate)\") driftgate doctor").exit == 1);
}

}  // namespace driftgate::test
