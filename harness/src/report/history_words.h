#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "core/json.h"
#include "history/series.h"

/// What the reports of the history have in common.
namespace driftgate::report {

/// "3f2a9c81d0", "3f2a9c81d0+dirty", or "-" with no commit.
std::string short_commit(const Revision& revision);

/// "2027-01-31 09:30".
std::string short_time(db::Moment moment);

/// The commit, or the time for a run that has none.
std::string place_name(const Revision& revision, db::Moment recorded);

/// "compiler 13.2 -> 14.1, libtorch 2.10.0 -> 2.14.1".
std::string marks_text(std::span<const history::Mark> marks);
Json marks_json(std::span<const history::Mark> marks);

/// Sets `case_name`, `metric`, `machine` and `unit`.
void set_series(Json& object, const history::SeriesName& series);

/// Prints a JSON array an element at a time, each on a line, so that it is never all in memory.
class JsonArray {
 public:
  explicit JsonArray(std::FILE* out) : out_(out) {}

  void add(const Json& element);
  void finish() const;

 private:
  std::FILE* out_;
  bool empty_ = true;
};

}  // namespace driftgate::report
