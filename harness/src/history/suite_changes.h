#pragma once

#include <deque>
#include <vector>

#include "history/changes.h"

namespace driftgate::history {

/// Where in the history a point lies. It is valid as long as the point's reader.
struct Place {
  const Checkout* checkout = nullptr;
  db::Moment recorded = 0;
};

/// A change, with all that is needed to show it once its series is out of memory.
struct SuiteChange {
  const SeriesName* series = nullptr;
  Place at;    ///< The first point at the new level.
  Place good;  ///< As in `Change`.
  Place bad;
  double before = 0;
  double after = 0;
  bool worse = false;
  std::vector<Mark> marks;
  std::size_t group = 0;

  double size() const { return size_of_change(before, after); }
};

/// The changes that came with one commit.
struct ChangeGroup {
  Place at;
  std::vector<std::size_t> members;  ///< Largest first.
};

/// The changes of many series, and their groups, each list with the largest change first.
struct SuiteChanges {
  std::deque<SuiteChange> changes;  ///< There may be a million, which a vector would hold twice.
  std::vector<ChangeGroup> groups;
  std::size_t series = 0;     ///< How many had a figure.
  std::size_t too_short = 0;  ///< How many of them had too few points to show any change.
};

/// Adds the changes of a series whose size is at least `least`. `name` must outlive `all`.
void add_changes(SuiteChanges& all, const SeriesName& name, const Series& series, double least);

/// Ranks and groups what has been added. A change whose place is blurred, by noise or by commits
/// without a run, joins the commit in its range at which clearly more series moved.
void rank_and_group(SuiteChanges& all);

}  // namespace driftgate::history
