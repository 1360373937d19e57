#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "db/stored_run.h"

namespace driftgate::exchange {

/// What the user knows of a file's results. Each holds only where the file does not say.
struct Origin {
  std::string commit = {};
  std::string branch = {};
  std::string machine = {};
  std::string date = {};
};

/// Where a reader of one file puts what it finds.
struct Intake {
  Origin origin;
  std::function<void(const db::StoredRun&)> store;
  /// The last resort for the date of the run with this uid.
  std::function<std::string(const std::string&)> guess_date;
  /// What was left out or assumed, and how often.
  std::map<std::string, std::size_t> notes = {};

  std::pair<std::string, std::optional<std::string>> last = {};  ///< A run's time and commit.

  /// Completes a run from the origin, and stores it. One without a uid gets it from its content,
  /// so that it is recognised when it comes again.
  void take(db::StoredRun run);
};

/// How many nanoseconds "ns", "us", "ms" or "s" is.
std::optional<double> nanoseconds_in(std::string_view unit);

/// A figure of another benchmark library. Its repetitions are the samples; there must be one.
db::StoredMetric foreign_metric(Measurement measurement, const std::string& machine);

/// A run of another library's that failed, with an empty figure for `metric`.
db::StoredRun failed_run(std::string case_name, std::string reason, const char* metric,
                         const std::string& machine);

}  // namespace driftgate::exchange
