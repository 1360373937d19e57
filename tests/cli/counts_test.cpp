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

TEST_CASE("the engine and Callgrind both count a known loop to the instruction") {
  const Samples project;
  auto small = project.measure("work/spin", "SIZE=1000")["instructions"];
  auto large = project.measure("work/spin", "SIZE=1000000")["instructions"];
  auto other = project.measure("work/spin", "SIZE=1000000 DRIFTGATE_COUNTER=callgrind");
  CHECK(large["method"] == "translation");
  CHECK(other["instructions"]["method"] == "valgrind");
  CHECK(small["breakdowns"]["function"]["spin"] == 2001);
  CHECK(large["breakdowns"]["function"]["spin"] == 2'000'001);
  CHECK(large["value"].get<double>() - small["value"].get<double>() == 2 * 999'000);
  CHECK(large["samples"] == Json{large["value"], large["value"], large["value"]});
  CHECK(other["instructions"]["samples"] == large["samples"]);
  CHECK(other["allocations"]["value"] == 0);
}

TEST_CASE(
    "a count is over about 250 million instructions, and its allocations over the same calls") {
  const Samples project;
  auto records = project.measure("work/spin", "SIZE=1000000");
  CHECK(records["instructions"]["calls"] == 128);
  CHECK(records["allocations"]["calls"] == 128);
  CHECK(project.measure("work/spin", "SIZE=20000000")["instructions"]["calls"] == 16);
}

TEST_CASE("a refresh keeps the number of calls, until the body has become much quicker") {
  const Samples project;
  const auto calls_after_refresh = [&](const std::string& size) {
    project.must("SIZE=" + size + " driftgate baseline refresh --rewrite --case work/spin");
    return read_json(project.count_file("work/spin"))["metrics"]["instructions"]["calls"];
  };
  CHECK(calls_after_refresh("1000000") == 128);
  CHECK(calls_after_refresh("600000") == 128);
  CHECK(calls_after_refresh("10000") == 16384);
}

TEST_CASE("a baseline of version 0.1 is stale, with the change of method and one command") {
  const Samples project;
  project.must("driftgate baseline refresh --case work/allocate");
  Json file = read_json(project.count_file("work/allocate"));
  for (const auto& [metric, method] :
       {std::pair{"instructions", "step"}, {"allocations", "shim"}, {"allocated_bytes", "shim"}}) {
    file["metrics"][metric]["method"] = method;
    file["metrics"][metric]["calls"] = 64;
  }
  file["metrics"]["instructions"]["samples"] = {10, 10, 10};
  write_file(project.count_file("work/allocate"), dump(file));
  const std::string all = "DRIFTGATE_METRICS=$DRIFTGATE_METRICS,syscalls,first_call_instructions ";
  const Ran ran = project.gate("work/allocate", all);
  CHECK_THAT(ran.output, has("work/allocate: stale") && !has("regressed") &&
                             has("by 'translation' and its baseline by 'step'"));
  CHECK_THAT(ran.output, has("by the new method"));
  CHECK_THAT(project.run("driftgate baseline status --check").output, has("counted by 'step'"));
  project.must(all + ran.last_line());
  CHECK_THAT(project.gate("work/allocate", all).output, has("work/allocate: pass"));
  CHECK(read_json(project.count_file("work/allocate"))["metrics"]["allocations"]["calls"] > 64);
}

TEST_CASE("a refresh drops the metrics that Callgrind cannot give") {
  Samples project;
  project.environment["DRIFTGATE_METRICS"] = "instructions,syscalls,first_call_instructions";
  project.must("driftgate baseline refresh --case work/spin");
  project.environment["DRIFTGATE_COUNTER"] = "callgrind";
  project.must(project.gate("work/spin").last_line());
  CHECK_THAT(project.gate("work/spin").output, has("work/spin: pass"));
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
  CHECK_THAT(project.instructions("work/periodic", "PERIOD=50 SIZE=3210") -
                 project.instructions("work/periodic", "PERIOD=50 SIZE=10"),
             near(2.0 * 3200 / 50, 0.1));
  CHECK_THAT(project.instructions("work/padded_periodic", "SIZE=37000") -
                 project.instructions("work/padded_periodic", "SIZE=21000"),
             near(2.0 * 16'000 / 50, 4));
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
  project.must("SIZE=1000 driftgate profile work/nested -o nested.out");
  CHECK(profile::parse_callgrind(read_file(project.path("nested.out")), "shim").called["outer"] ==
        2001);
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

TEST_CASE("AVX-512 is counted") {
  if (!read_file("/proc/cpuinfo").contains(" avx512f ")) {
    SKIP("this CPU has no AVX-512");
  }
  CHECK(Samples().instructions("work/avx512") > 400'001);
}

TEST_CASE("counting disturbs no file, shared memory or child process of a body") {
  const Samples project;
  for (const char* name : {"work/file", "work/shared_memory", "work/child"}) {
    CHECK(project.measure(name)["instructions"]["method"] == "translation");
  }
}

TEST_CASE("a body that blocks signals is counted") {
  CHECK(Samples().measure("work/masked")["instructions"]["breakdowns"]["function"]["spin"] == 201);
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

TEST_CASE("work on other threads is counted") {
  const Samples project;
  for (const char* name : {"work/new_thread", "work/pool"}) {
    auto record = project.measure(name, "SIZE=5000")["instructions"];
    CHECK(record["breakdowns"]["function"]["spin"] == 10'001);
  }
}

TEST_CASE("a body that moves its work to a pool does not pass for faster") {
  const Samples project;
  project.must("POOLED=0 SIZE=500000 driftgate baseline refresh --case work/pool");
  CHECK_THAT(project.gate("work/pool", "SIZE=500000").output, has("work/pool: pass"));
}

TEST_CASE("a body that grows a thousandfold has regressed, and is not called as often as before") {
  const Samples project;
  project.must("SIZE=1000 driftgate baseline refresh --case work/spin");
  const Ran ran = project.gate("work/spin", "SIZE=1000000");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("work/spin: regressed") && has("2,000,001  spin"));
  const Json run =
      Json::parse(project.run("SIZE=1000000 driftgate run --case work/spin --json").output);
  CHECK(run[0]["metrics"][0]["record"]["calls"] < 131'072);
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

TEST_CASE("only Callgrind needs Valgrind, and says so") {
  const Samples project;
  const std::string without = "PATH=$(dirname \"$(command -v driftgate)\") ";
  CHECK(project.instructions("work/spin", without + "SIZE=1000000") > 2'000'000);
  const Ran ran = project.gate("work/spin", without + "DRIFTGATE_COUNTER=callgrind");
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
  for (const char* check : {"time", "instructions", "allocations"}) {
    CHECK(states[check] == "ok");
  }
  CHECK(shell
            .run("DRIFTGATE_COUNTER=callgrind PATH=$(dirname \"$(command -v driftgate)\") "
                 "driftgate doctor")
            .exit == 1);
}

}  // namespace driftgate::test
