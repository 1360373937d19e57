// The engine follows a program wherever it goes, or says that it cannot.

#include <catch2/generators/catch_generators.hpp>

#include "engine/hard_project.h"

namespace driftgate::test {

TEST_CASE("the count goes on through signals, unwinding, and code that changes") {
  const std::string name = GENERATE(
      "throws", "recurses", "jumps_out_of_handler", "throws_out_of_handler", "mends_fault",
      "skips_instruction", "cancels", "switches_stacks", "is_interrupted", "rewrites", "reprotects",
      "reloads", "reprotects_live_code", "skips_far_store", "leaves_work_behind");
  CAPTURE(name);
  const Json count = HardProject().record("flow/" + name);
  CHECK(count["breakdowns"]["function"]["driftgate::test::spin"] == 200'001);
  CHECK(count["value"] > 200'001);
}

TEST_CASE("inclusive counts hold a recursion once, and a call that throws") {
  const HardProject project;
  const Json recursion = project.record("flow/recurses")["breakdowns"];
  CHECK(recursion["function, inclusive"]["descend"] >= 200'001);
  const Json thrown = project.record("flow/throws")["breakdowns"];
  CHECK(thrown["function, inclusive"]["fail_after_work"] > 200'001 + 1000);
}

TEST_CASE("threads that run at once lose no instruction") {
  const int threads = GENERATE(2, 8, 100);
  const Json count =
      HardProject().record("races", "instructions", fmt::format("THREADS={}", threads));
  CHECK(count["breakdowns"]["function"]["driftgate::test::spin"] == threads * 1000 * 2001);
  for (const Json& sample : count["samples"]) {
    CHECK_THAT(sample.get<double>(), near(count["value"].get<double>(), 1000.0 * threads));
  }
}

TEST_CASE("coroutines and PLT stubs have readable names") {
  const HardProject project;
  CHECK(project.record("coroutine")["breakdowns"]["function"]["produce"] > 1000);
  CHECK(project.record("flow/throws")["breakdowns"]["function"].contains("(PLT stubs)"));
}

TEST_CASE("a program that only the first call runs costs only that call's count") {
  CHECK(HardProject().instructions("static_first_call") > 200'000);
}

TEST_CASE("where the engine loses track, the count is an error with the cause") {
  const auto [name, cause] = GENERATE(
      table<std::string, std::string>({{"lost/gs", "gs segment"},
                                       {"lost/overwrites_itself", "overwritten while it ran"},
                                       {"static_helper", "linked statically"},
                                       {"static_program", "linked statically"}}));
  const Ran ran = HardProject().gate(name);
  CHECK(ran.exit == 2);
  CHECK_THAT(ran.output, has("instructions: the counter lost track") && has(cause));
  CHECK_THAT(ran.output, has("allocations: no baseline"));  // That is still measured.
}

}  // namespace driftgate::test
