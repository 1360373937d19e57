// The engine against stepping, on the shipped cases.
//   CASES=<regex>  chooses them. CASES=. MOST_STEPS=2000000000 compares all, which takes hours.
//   CALL=1         compares the first call, which loads libraries and generates code.

#include <catch2/catch_test_macros.hpp>
#include <print>
#include <regex>

#include "runner/environment.h"
#include "runner/host.h"
#include "runner/worker_process.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

/// One of each kind, with MKL's kernels and oneDNN's generated ones.
constexpr const char* kUsualCases =
    "^(pointwise/(add$|gelu)|conv/3x3|index/rows|reduction/var|movement/uniform|linalg/mm.*=16|mlp/"
    "inference|"
    "nn/(lstm|conv2d|batch_norm)|training/simple)";

template <class Reply>
Reply ask_worker(const protocol::Request& request) {
  runner::Environment environment =
      runner::counting_environment(runner::current_environment(), 1, runner::this_host());
  environment.try_emplace("MOST_STEPS", "3000000");
  if (knob("CALL", 3) == 1) {
    environment["LD_BIND_NOW"] = "1";
  }
  std::string output;
  constexpr double kTimeoutSeconds = 24 * 3600;
  return runner::WorkerProcess({.arguments = {CASES}, .environment = environment},
                               {COMPARING_ENGINE, SHIM}, output)
      .ask<Reply>(request, kTimeoutSeconds);
}

}  // namespace

TEST_CASE("the shipped cases have the stepper's count at every address") {
  const std::regex chosen(text_knob("CASES").empty() ? kUsualCases : text_knob("CASES"));
  int compared = 0;
  for (const CaseSpec& spec : ask_worker<protocol::Listing>(protocol::List{}).cases) {
    // A child has only the thread that forked it.
    if (spec.on_gpu() || spec.threads != 1 || spec.interop_threads != 0 ||
        !std::regex_search(spec.name, chosen)) {
      continue;
    }
    protocol::RunPass pass;
    pass.case_name = spec.name;
    pass.kind = protocol::PassKind::Count;
    pass.method = protocol::CountMethod::Engine;
    pass.metrics = {"instructions"};
    pass.calls = 2;
    const protocol::Reading reading = ask_worker<protocol::PassResult>(pass).readings.back();
    INFO(spec.name << ": " << reading.note);
    REQUIRE(reading.metric == "instructions");
    CHECK(reading.status == protocol::ReadingStatus::Measured);
    if (reading.value > 0) {
      ++compared;
      std::println("{:>10.0f} steps agree in {}", reading.value * reading.calls, spec.name);
    } else {
      std::println("too long, or different: {}", spec.name);
    }
  }
  // The engine itself says what is too long, so none of the usual cases may be.
  CHECK((text_knob("CASES").empty() ? compared == 16 : compared > 0));
}

}  // namespace driftgate::test
