#include "history/folding.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "stats/estimators.h"

namespace driftgate::history {
namespace {

/// A run with no commit takes its place among the commits by its time.
bool comes_before(const Row& first, const Row& second) {
  const auto key = [](const Row& row) {
    const Checkout& checkout = *row.checkout;
    return std::tuple(checkout.rank == 0 ? row.moment : checkout.reached, checkout.rank,
                      checkout.dirty, row.moment);
  };
  const auto order = key(first) <=> key(second);
  // Not by row id alone, which depends on the order of merging.
  return std::is_neq(order) ? std::is_lt(order)
                            : std::tie(first.value, first.verdict, first.run) <
                                  std::tie(second.value, second.verdict, second.run);
}

bool is_rerun(const Row& first, const Row& second) {
  return first.checkout->rank != 0 && first.checkout->rank == second.checkout->rank &&
         !second.checkout->dirty;
}

/// Turns the rows of a series into its points and marks.
class Folder {
 public:
  explicit Folder(Series& series) : series_(&series) { series.exact = true; }

  /// `rows` are the runs of one commit, oldest first.
  void add(std::span<const Row> rows, bool last) {
    const Setup* setup = setup_of(rows, last);
    const Row* newest = &rows.back();
    values_.clear();
    for (const Row& row : rows) {
      if (setup != nullptr && row.value && row.setup->variant == setup->variant) {
        values_.push_back(*row.value);
        series_->exact = series_->exact && row.setup->exact;
        newest = &row;
      }
    }
    Point& point = series_->points.emplace_back();
    point.checkout = newest->checkout;
    point.runs = static_cast<int>(values_.empty() ? rows.size() : values_.size());
    point.baseline = newest->baseline;
    point.verdict = newest->verdict;
    point.recorded = newest->moment;
    point.run = newest->run;
    if (setup != nullptr) {
      point.value = values_.size() == 1 ? values_.front() : stats::median(values_);
      const auto [low, high] = std::ranges::minmax(values_);
      point.low = low;
      point.high = high;
      series_->exact = series_->exact && low == high;
      follow(*setup);
    }
  }

 private:
  /// Figures from different toolchains are not mixed. An old commit that was measured again after
  /// an upgrade keeps the toolchain of the one before it, so the upgrade shows at one place.
  const Setup* setup_of(std::span<const Row> rows, bool last) const {
    const Setup* chosen = nullptr;
    for (const Row& row : rows) {
      if (row.value && (chosen == nullptr || last || row.setup == setup_)) {
        chosen = row.setup;
      }
    }
    return chosen;
  }

  /// A version that a run does not state is taken to be unchanged.
  void follow(const Setup& setup) {
    if (&setup == setup_) {
      return;
    }
    setup_ = &setup;
    series_->better = setup.better.value_or(series_->better);
    for (const auto& [component, version] : setup.versions) {
      std::string& known = versions_.try_emplace(component, version).first->second;
      if (known != version) {
        series_->marks.push_back({series_->points.size() - 1, component, known, version});
        known = version;
      }
    }
  }

  Series* series_;
  const Setup* setup_ = nullptr;
  Toolchain versions_;
  std::vector<double> values_;
};

}  // namespace

Series fold(const SeriesName& name, std::vector<Row>& rows, bool each_run) {
  if (!std::ranges::is_sorted(rows, comes_before)) {
    std::ranges::sort(rows, comes_before);
  }
  Series series{name, {}, {}, name.unit.ends_with("/s") ? Better::Higher : Better::Lower};
  series.points.reserve(rows.size());
  Folder folder(series);
  for (auto begin = rows.begin(); begin != rows.end();) {
    const auto end = std::find_if(
        begin + 1, rows.end(), [&](const Row& row) { return each_run || !is_rerun(*begin, row); });
    folder.add({begin, end}, end == rows.end());
    begin = end;
  }
  return series;
}

}  // namespace driftgate::history
