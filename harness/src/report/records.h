#pragma once

#include <string>
#include <vector>

namespace driftgate::report {

/// Rows of text under named columns, for commands whose table and JSON say the same.
struct Records {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows = {};

  /// A table, or "" if there are no rows.
  std::string text() const;

  /// An array of objects, with the columns as keys.
  std::string json() const;
};

}  // namespace driftgate::report
