#pragma once

#include <optional>
#include <string>

#include "core/revision.h"
#include "db/store.h"

namespace driftgate::history {

struct Latest {
  std::string recorded_at;
  Revision revision;
  std::optional<double> value;
  std::optional<double> baseline;
  std::string verdict;
  std::string run;
};

/// The newest run in a series, if there is one.
std::optional<Latest> latest(const db::Store& store, const std::string& case_name,
                             const std::string& metric, const std::string& machine);

}  // namespace driftgate::history
