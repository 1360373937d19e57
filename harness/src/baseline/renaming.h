#pragma once

#include <optional>
#include <string>
#include <vector>

#include "baseline/folder.h"

namespace driftgate::baseline {

/// A new name for a test, or for a case with all its axis values.
struct Renaming {
  std::string from;
  std::string to;

  /// `linalg/mm/n=64` for `mm/n=64`, when `mm` becomes `linalg/mm`. Nothing for another test.
  std::optional<std::string> of(const std::string& name) const;
};

struct Move {
  std::string machine;
  std::string old_name;
  Baseline baseline;  ///< With its new name.
};

/// The baselines, of every class, that `renaming` moves. Throws if one would replace another.
std::vector<Move> plan_moves(const Folder& folder, const Renaming& renaming);

/// Writes all the new files before it removes any old one.
void carry_out(const Folder& folder, const std::vector<Move>& moves);

/// The renames that the baselines tell of, but not of names that are in use again.
std::vector<Renaming> past_renamings(const Folder& folder);

}  // namespace driftgate::baseline
