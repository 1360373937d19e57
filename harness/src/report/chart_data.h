#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "history/series.h"

namespace driftgate::report {

/// The points of all the page's charts, kept small: they share one list of commits, and a figure
/// that repeats is written once.
class ChartData {
 public:
  /// A commit, or for a run without one, a minute.
  struct Place {
    Revision revision;
    db::Moment recorded;
  };

  /// JSON: six columns. They are the step from the previous point's place, the value, the lowest
  /// and the highest of the reruns if they differ, the baseline, and the verdict's rank. In a
  /// column, `[x, n]` stands for n times x.
  std::string encode(std::span<const history::Point> points);

  const std::vector<Place>& places() const { return places_; }

 private:
  std::size_t place_of(const history::Point& point);

  std::vector<Place> places_;
  std::map<std::pair<const history::Checkout*, db::Moment>, std::size_t> numbers_;
};

}  // namespace driftgate::report
