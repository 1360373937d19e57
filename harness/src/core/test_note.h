#pragma once

#include <map>
#include <set>
#include <string>

#include "core/verdict.h"

namespace driftgate {

/// What a test leaves for the summary that ends its ctest run.
struct TestNote {
  std::string case_name;
  Verdict verdict = Verdict::Error;
  bool failed = false;
  std::string detail;                            ///< One line that explains the verdict.
  std::map<std::string, std::string> not_gated;  ///< By metric: why not.
  std::set<std::string> machines;                ///< The classes of its metrics.
  std::string quarantine;
  std::string unstored;
  std::string remedy;  ///< The command that makes this result the baseline, if one would.
};

}  // namespace driftgate
