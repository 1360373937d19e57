#include "history/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"

namespace driftgate::history {
namespace {

/// Finds the point at one end of a comparison, for one series after another.
class End {
 public:
  End(const db::Store& store, const std::string& name, const Timeline& timeline,
      const Ancestry& ancestry)
      : selection_(select(store, name, timeline, ancestry)),
        reader_(store, selection_.filter, selection_.needs_order ? ancestry : Ancestry()) {}

  std::optional<Point> of(const SeriesName& series) {
    std::vector<Point> points = reader_.read(series).points;
    std::erase_if(points, [](const Point& point) { return !point.value; });
    if (selection_.age) {
      std::ranges::sort(points, {},
                        [](const Point& point) { return std::pair(point.recorded, point.run); });
      points.resize(points.size() - std::min(points.size(), *selection_.age));
    } else {
      std::ranges::stable_partition(points,
                                    [](const Point& point) { return point.checkout->dirty; });
    }
    return points.empty() ? std::nullopt : std::optional(points.back());
  }

 private:
  struct Selection {
    Filter filter = {.dirty = true};
    std::optional<std::size_t> age = {};  ///< The newest run but this many.
    bool needs_order = false;
  };

  static std::optional<std::int64_t> run_starting(const db::Store& store, const std::string& name) {
    db::Statement runs(store.connection(),
                       "SELECT id, uid FROM runs WHERE uid >= ? ORDER BY uid LIMIT 2");
    if (!runs.with(name).next() || !abbreviates(name, runs.view(1))) {
      return std::nullopt;
    }
    const std::int64_t id = runs.integer(0);
    if (runs.view(1) != name && runs.next() && abbreviates(name, runs.view(1))) {
      throw Error(fmt::format("several runs start with '{}'; give more of the id", name));
    }
    return id;
  }

  static Selection select(const db::Store& store, const std::string& name, const Timeline& timeline,
                          const Ancestry& ancestry) {
    Selection out;
    if (name == "latest" || name == "previous") {
      out.filter.each_run = true;
      out.age = name == "latest" ? 0 : 1;
      return out;
    }
    const auto resolved = ancestry.resolve(name);
    const Checkout* named = resolved ? timeline.find(*resolved) : nullptr;
    // After a fast-forward, a branch's last commit has its runs under another name.
    if (const Checkout* tip = timeline.tip_of(name);
        tip != nullptr && (named == nullptr || named->rank <= tip->rank)) {
      out.filter.branch = name;
      out.needs_order = true;
    } else if (const auto commit =
                   named != nullptr ? named->commit : timeline.commit_starting(name)) {
      out.filter.only_commit = *commit;
    } else if (const auto run = run_starting(store, name)) {
      out.filter.only_run = *run;
    } else if (resolved) {
      const Ancestry::Hashes earlier = ancestry.ancestors(*resolved);
      const auto last = std::ranges::next(earlier.begin(), 100, earlier.end());
      const auto nearest = std::find_if(
          earlier.begin(), last, [&](const auto& hash) { return timeline.find(hash) != nullptr; });
      throw Error(fmt::format(
          "'{}' is the commit {}, of which the history has no run{}", name, resolved->substr(0, 10),
          nearest == last ? "" : "; the last before it with one is " + nearest->substr(0, 10)));
    } else {
      throw Error(fmt::format("the history has no commit, branch or run '{}'", name));
    }
    return out;
  }

  Selection selection_;
  SeriesReader reader_;
};

}  // namespace

Comparison compare(const db::Store& store, const ComparisonQuery& query, const Ancestry& ancestry) {
  const Timeline timeline(store, ancestry);
  End first(store, query.before, timeline, ancestry);
  End second(store, query.after, timeline, ancestry);
  Comparison out;
  for (const SeriesName& series :
       find_series(store, query.case_name, query.metric, query.machine)) {
    const auto before = first.of(series);
    const auto after = second.of(series);
    if (auto pair = before && after ? between(store, series, *before, *after) : std::nullopt) {
      out.pairs.push_back(std::move(*pair));
    } else if (before || after) {
      (before ? out.only_before : out.only_after).push_back(series);
    }
  }
  return out;
}

}  // namespace driftgate::history
