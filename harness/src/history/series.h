#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/measurement.h"
#include "db/store.h"
#include "history/timeline.h"

namespace driftgate::history {

/// One metric of one test on one class of machine.
struct SeriesName {
  std::int64_t id = 0;
  std::string case_name;
  std::string metric;
  std::string machine;
  std::string unit;
};

/// In the three patterns, `*` is a wildcard. A case's name also finds its tests, one for each axis
/// value. Sorted by name.
std::vector<SeriesName> find_series(const db::Store& store, const std::string& case_name,
                                    const std::string& metric, const std::string& machine);

/// Which results a command is about, as the user typed it. An empty text is no condition.
struct Filter {
  std::string case_name = "*";  ///< The patterns are those of `find_series`.
  std::string metric = "*";
  std::string machine = "*";
  std::string branch = {};  ///< `*` is every branch.
  /// With no branch and no range, leave out the branches that HEAD is not on.
  bool follow_head = false;
  std::string since = {};    ///< A date or a time of recording, UTC. Both ends are included.
  std::string until = {};    ///< A date stands for all of that day.
  std::string commits = {};  ///< `FROM..TO`, both included.
  bool dirty = false;        ///< Also the runs of dirty trees, each as a point of its own.
  bool each_run = false;     ///< Do not fold the runs of a commit.

  /// For a comparison, which needs one point of every series and need not read the others.
  std::string only_commit = {};  ///< A hash as it is stored.
  std::int64_t only_run = 0;     ///< A row id.
};

/// One commit of a series. A run that has no commit, or a dirty tree, is a point of its own.
struct Point {
  const Checkout* checkout = nullptr;  ///< Never null. It belongs to the reader.
  std::optional<double> value;         ///< The median of the runs, if any of them has a figure.
  double low = 0;                      ///< The least and the most of them.
  double high = 0;
  int runs = 1;
  /// The rest is the newest run's.
  std::optional<double> baseline;
  std::string_view verdict;  ///< It belongs to the reader.
  db::Moment recorded = 0;
  std::int64_t run = 0;  ///< For `db::run_with_id`.
};

/// A change of compiler, libtorch, driver or method of measuring.
struct Mark {
  std::size_t point = 0;  ///< The first with the new version.
  std::string component;
  std::string before;
  std::string after;
};

struct Series : SeriesName {
  std::vector<Point> points;  ///< Oldest first.
  std::vector<Mark> marks;    ///< Likewise.
  Better better = Better::Lower;
  bool exact = false;  ///< Every figure is known to be a count that repeated in all processes.
};

/// Reads series one at a time, so that memory does not grow with their number.
class SeriesReader {
 public:
  /// Throws if the filter has a date or a commit that makes no sense.
  SeriesReader(const db::Store& store, const Filter& filter, const Ancestry& ancestry = {});
  SeriesReader(const SeriesReader&) = delete;
  SeriesReader& operator=(const SeriesReader&) = delete;
  ~SeriesReader();

  /// The series that fit the filter's patterns.
  const std::vector<SeriesName>& names() const { return names_; }

  /// It may have no points. It is valid as long as this reader.
  Series read(const SeriesName& name);

  /// How many results `read` has left out so far only because their tree was dirty.
  std::size_t dirty_results() const;

 private:
  class Source;
  std::vector<SeriesName> names_;
  std::unique_ptr<Source> source_;
};

}  // namespace driftgate::history
