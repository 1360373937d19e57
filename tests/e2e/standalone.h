#pragma once

#include "core/file.h"
#include "core/json.h"
#include "support/check.h"
#include "support/shell.h"

namespace driftgate::test {

/// A folder with no project. All of these share one build cache, as its first use is slow.
class Standalone : public Shell {
 public:
  Standalone() {
    environment["DRIFTGATE_CACHE"] = BUILD_DIR "/tests/cache";
    environment["DRIFTGATE_AGAINST"] = "none";
  }

  /// The outcomes that a command prints with --json.
  Json outcomes(const std::string& line) const {
    return Json::parse(must(line + " --json 2>/dev/null"));
  }

  /// The output of a command that has to end in an error.
  std::string refusal(const std::string& line) const {
    const Ran ran = run(line);
    INFO(line << '\n' << ran.output);
    CHECK(ran.exit == 2);
    return ran.output;
  }
};

inline double value_of(const Json& outcome, const std::string& metric) {
  for (const Json& one : outcome.at("metrics")) {
    if (one.at("metric") == metric) {
      return one.at("value");
    }
  }
  throw std::out_of_range("there is no " + metric);
}

}  // namespace driftgate::test
