// A count is what the calls cost: all of them, wherever the work is done, and nothing else.

#include <catch2/generators/catch_generators.hpp>

#include "engine/hard_project.h"

namespace driftgate::test {

TEST_CASE("a cost in most calls is weighed by how often it comes") {
  const Ran ran = HardProject().gate_after("three_in_four");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("+9.0%") && has("+1,440"));
}

TEST_CASE("a cost in every other call of a large body is seen") {
  const Ran ran = HardProject().gate_after("every_other");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("+900"));
}

TEST_CASE("a cost in every thousandth call is seen") {
  CHECK(HardProject().gate_after("every_thousandth").exit == 1);
  const Json dear = HardProject().record("every_thousandth", "instructions", "CHANGED=1");
  CHECK_THAT(dear["value"].get<double>(), near(32'000, 1000));
}

TEST_CASE("a dearer first call is red, and is named") {
  const Ran ran = HardProject().gate_after("memoised");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("first_call_instructions by function") && has("+180,000"));
}

TEST_CASE("a path that some processes take is red once two have shown it") {
  const Ran ran = HardProject().gate_after("two_paths");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("only some processes"));
}

TEST_CASE("a sleep is red, and is named") {
  const Ran ran = HardProject().gate_after("sleep");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("syscalls by system call") && has("nanosleep (added)"));
}

TEST_CASE("a wait that times out is a system call, and one that is woken is none") {
  const HardProject project;
  CHECK_THAT(project.gate_after("timed_wait").output, has("futex (added)"));
  CHECK(project.record("early_pool", "syscalls", "EARLY_POOL=1 SIZE=1000000")["value"] == 0);
}

TEST_CASE("work in a signal handler or in a child process is counted to the instruction") {
  const std::string name = GENERATE("handler", "forked_child", "child_of_setup", "program");
  CAPTURE(name);
  const HardProject project;
  CHECK(project.instructions(name, "SIZE=9000000") - project.instructions(name, "SIZE=4000000") ==
        10'000'000);
}

TEST_CASE("a shell's child is counted, and a child's allocations are") {
  const HardProject project;
  const Json shell = project.record("shell", "instructions", "SIZE=9000000");
  CHECK(shell["breakdowns"]["function"]["(child processes)"] > 18'000'000);
  CHECK(project.record("forked_child", "allocations", "SIZE=4000000")["value"] == 1);
}

TEST_CASE("a thread that was busy for long is still waited for") {
  CHECK(HardProject().instructions("left_behind") > 10'000'000);
}

TEST_CASE("a child that is gone is not counted again, and a child keeps its own preloads") {
  const HardProject project;
  CHECK(project.instructions("thread_after_child") < 100'000);
  CHECK(project.instructions("own_preload") > 0);
}

TEST_CASE("a pool that began before main, and blocks signals, is counted") {
  const Json count =
      HardProject().record("early_pool", "instructions", "EARLY_POOL=1 SIZE=1000000");
  CHECK(count["breakdowns"]["function"]["driftgate::test::spin"] == 2'000'001);
}

TEST_CASE("zeroing by hand costs more than untouched pages, which take no memory") {
  CHECK_THAT(HardProject().gate_after("zeroed").output, has("regressed") && has("+4,194,312"));
  CHECK(HardProject().record("zeroed", "allocated_bytes", "SIZE=2147483648")["value"] == 1U << 31U);
}

TEST_CASE("a plugin with RTLD_DEEPBIND allocates from the same heap") {
  CHECK(HardProject().record("deepbound", "allocations")["value"] == 1);
}

TEST_CASE("a count does not depend on the time zone, the locale or other variables") {
  const HardProject project;
  const Json plain = project.record("local_time");
  std::string many;
  for (int i = 0; i < 60; ++i) {
    many += fmt::format("TZ{}={} ", i, i);
  }
  for (const std::string& variables :
       {many, std::string("TZ=UTC"), std::string("TZ=CET-1 LANG=C")}) {
    CHECK(project.record("local_time", "instructions", variables) == plain);
  }
}

TEST_CASE("the C library's own use of its string routines does not depend on addresses") {
  const HardProject project;
  for (const char* offset : {"OFFSET=7", "OFFSET=4070", "OFFSET=4090"}) {
    CHECK(project.instructions("placed_text", offset) == project.instructions("placed_text"));
  }
}

TEST_CASE("a count that follows the linker's layout is red only beyond what layouts can do") {
  // One of the two moves makes the count rise.
  std::string outputs;
  for (const auto& [before, after] : {std::pair{0, 1024}, {1024, 0}}) {
    HardProject project;
    project.environment["UNRELATED"] = std::to_string(before);
    const Ran moved = project.gate_after("placed_table", fmt::format("UNRELATED={}", after));
    CHECK(moved.exit == 0);
    outputs += moved.output;
    CHECK(project.gate("placed_table", "CHANGED=1").exit == 1);
  }
  CHECK_THAT(outputs, has("where the linker puts things"));
}

TEST_CASE("work that is due by the clock is not red when the machine is slow, or quick") {
  const HardProject project;
  project.must("SLOWED=2 driftgate baseline refresh --case flushes");
  for (const char* variables : {"SLOWED=6", "SLOWED=1"}) {
    const Ran ran = project.gate("flushes", variables);
    CAPTURE(ran.output);
    CHECK((ran.exit == 0 || ran.output.contains("flushes: inconclusive")));
    CHECK_THAT(ran.output, !has("flushes: regressed") && !has("flushes: stale"));
  }
  CHECK(project.gate("flushes", "SLOWED=2 CHANGED=1").exit == 1);
}

}  // namespace driftgate::test
