#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/outcome.h"
#include "core/revision.h"

namespace driftgate::db {

/// One metric of a stored run: a row of the `results` view.
struct StoredMetric {
  std::string metric = {};
  std::string unit = {};
  std::string machine = {};
  std::string verdict = {};
  std::optional<double> value = {};
  std::optional<double> baseline = {};
  std::optional<double> reference = {};  ///< Paired times: the other build's figure.
  std::optional<double> threshold = {};  ///< In the metric's unit.
  std::string note = {};
  std::string record = {};           ///< From `measurement_to_json`, on one line; "" for none.
  std::string baseline_record = {};  ///< Likewise.

  /// The two records, where they are there and can be read.
  std::optional<Measurement> measurement() const;
  std::optional<Measurement> baseline_measurement() const;

  /// Whether it was timed beside another build.
  bool paired() const { return reference.has_value(); }
};

/// One run of one test.
struct StoredRun {
  std::string uid = {};  ///< The same in every database that holds the run.
  std::string case_name = {};
  std::string former_name = {};  ///< What it was recorded as, if it has been renamed.
  std::string purpose = {};      ///< "gate", "refresh", "accept" or "import".
  std::string verdict = {};
  std::string reason = {};
  Revision revision = {};
  Toolchain toolchain = {};
  std::string recorded_at = {};  ///< Anything that `parse_timestamp` takes. It is stored in UTC.
  double seconds = 0;
  std::string details = "{}";  ///< From `details_to_json`, on one line.
  std::vector<StoredMetric> metrics = {};
};

/// A run that has just ended, with a new random uid.
StoredRun new_run(const CaseOutcome& outcome, std::string_view purpose, const Revision& revision);

}  // namespace driftgate::db
