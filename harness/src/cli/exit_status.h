#pragma once

#include "cli/commands.h"
#include "core/outcome.h"
#include "report/ctest.h"

namespace driftgate::cli {

constexpr int exit_status(Verdict verdict, bool required, bool ci) {
  switch (verdict) {
    case Verdict::Error:
      return kErrorStatus;
    case Verdict::Regressed:
    case Verdict::Stale:
      return kFailedStatus;
    case Verdict::NoBaseline:
    case Verdict::NotGated:
      return required || ci ? kFailedStatus : report::kSkipStatus;
    case Verdict::Skipped:
      return required ? kFailedStatus : report::kSkipStatus;
    case Verdict::Inconclusive:
      return report::kSkipStatus;
    case Verdict::Improved:
    case Verdict::Pass:
    case Verdict::Recorded:
      return 0;
  }
  return kErrorStatus;
}

/// For several tests: an error, else a failure, else success if any passed, else skipped.
constexpr int combined_status(int first, int second) {
  for (const int status : {kErrorStatus, kFailedStatus, 0}) {
    if (first == status || second == status) {
      return status;
    }
  }
  return report::kSkipStatus;
}

}  // namespace driftgate::cli
