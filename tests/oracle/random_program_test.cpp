// ROUNDS is the number of programs, and SEED that of the first.

#include "oracle/random_program.h"

#include <catch2/catch_test_macros.hpp>
#include <print>

#include "oracle/comparison.h"
#include "oracle/stepper.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

struct Outcome {
  Trace trace;
  MachineState state;
};

/// Not inlined, so that every method counts the same instructions round the program.
[[gnu::noinline]] Mapped<Outcome> run(ProgramImage& image, const Method& method) {
  auto outcome = map<Outcome>(MAP_SHARED);
  const Address rewritten = engine::address_of(&image.rewritten);
  outcome->trace.rewritten = {rewritten, rewritten + sizeof image.rewritten};
  if (in_child_for(method, outcome->trace)) {
    method.open(engine::Scope::Everything);
    reinterpret_cast<void (*)()>(&image.code)();
    outcome->state = image.state;
    end_child(method, outcome->trace);
  }
  return outcome;
}

}  // namespace

TEST_CASE("random programs have the stepper's counts, and a native run's results") {
  const std::size_t first = knob("SEED", 0);
  const std::size_t rounds = knob("ROUNDS", 90);
  std::int64_t steps = 0;
  for (std::size_t seed = first; seed < first + rounds; ++seed) {
    CAPTURE(seed);
    const auto image = random_program(seed);
    const auto expected = run(*image, native());
    REQUIRE(expected->trace.has_finished);
    const auto stepped = run(*image, stepping());
    steps += stepped->trace.total;
    for (const bool attribute : {false, true}) {
      CAPTURE(attribute);
      const auto translated = run(*image, translation(attribute));
      const std::string found = differences(stepped->trace, translated->trace);
      INFO(found);
      REQUIRE(found.empty());
      REQUIRE((translated->trace.site_count != 0) == attribute);
      REQUIRE(translated->state.registers == expected->state.registers);
      REQUIRE(translated->state.flags == expected->state.flags);
      REQUIRE(translated->state.vectors == expected->state.vectors);
      REQUIRE(translated->state.memory == expected->state.memory);
      REQUIRE(translated->state.mxcsr == expected->state.mxcsr);
    }
  }
  std::println("{} steps agree in {} programs", steps, rounds);
}

}  // namespace driftgate::test
