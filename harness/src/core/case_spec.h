#pragma once

#include <map>
#include <string>
#include <vector>

namespace driftgate {

/// Metric name, or "*" for all of them, to a limit as the user wrote it.
using LimitTexts = std::map<std::string, std::string>;

/// One test: a case with one value chosen on each of its axes.
struct CaseSpec {
  std::string name;
  std::string location;  ///< file:line of the DRIFTGATE_CASE
  std::string device = "cpu";
  int threads = 1;
  int interop_threads = 0;  ///< 0: libtorch's default
  std::string cache = "warm";
  std::vector<std::string> labels;
  LimitTexts thresholds;
  LimitTexts stale_limits;
  std::map<std::string, double> expected;  ///< By metric: values that the case insists on.
  std::vector<std::string> metrics;        ///< The names and families that it chooses. Empty: all.
  std::vector<std::string> extra_metrics;
  double timeout_seconds = 0;  ///< 0: the run's default
  std::string unmeasurable;    ///< Why its figures would mean nothing: "an unoptimised build".
  std::string problem;         ///< What is wrong with its declaration. Such a test is an error.

  /// How many threads the two pools can keep busy.
  int all_threads() const { return interop_threads > 1 ? threads * interop_threads : threads; }
  bool on_gpu() const { return device == "cuda"; }
};

}  // namespace driftgate
