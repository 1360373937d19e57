#include "history/suite_changes.h"

#include <algorithm>
#include <map>

#include "stats/suspects.h"

namespace driftgate::history {
namespace {

/// Runs with no commit come together only if they have the same time, as those of one file do.
using Key = std::pair<std::int64_t, db::Moment>;

Key key_of(const Place& place) {
  const Checkout& checkout = *place.checkout;
  return {checkout.rank, checkout.rank == 0 || checkout.dirty ? place.recorded : 0};
}

struct Tally {
  Place at;
  std::size_t changes = 0;
  std::optional<std::size_t> group;
};

Tally& tally_to_join(std::map<Key, Tally>& tallies, const SuiteChange& change) {
  Tally* best = &tallies.at(key_of(change.at));
  const Key good = key_of(change.good);
  const Key bad = key_of(change.bad);
  std::size_t most = 2 * best->changes;
  for (auto other = tallies.upper_bound(good);
       good.first != 0 && other != tallies.end() && other->first <= bad; ++other) {
    if (other->second.changes > most) {
      best = &other->second;
      most = best->changes;
    }
  }
  return *best;
}

}  // namespace

void add_changes(SuiteChanges& all, const SeriesName& name, const Series& series, double least) {
  Analysis analysis = analyse(series);
  all.series += analysis.levels.empty() ? 0 : 1;
  const auto figures = static_cast<std::size_t>(std::ranges::count_if(
      series.points, [](const Point& point) { return point.value.has_value(); }));
  all.too_short +=
      figures > 0 && figures < 2 * (analysis.exact ? 1 : stats::kShortestLevel) ? 1 : 0;
  const auto place = [&](std::size_t point) {
    return Place{series.points[point].checkout, series.points[point].recorded};
  };
  for (Change& change : analysis.changes) {
    if (change.size() >= least) {
      all.changes.push_back({&name, place(change.point), place(change.good), place(change.bad),
                             change.before, change.after, change.worse, std::move(change.marks)});
    }
  }
}

void rank_and_group(SuiteChanges& all) {
  // The names are in one sorted list, so their addresses order them.
  std::ranges::sort(all.changes, [](const SuiteChange& first, const SuiteChange& second) {
    const double difference = first.size() - second.size();
    return difference != 0 ? difference > 0
                           : std::tuple(!first.worse, first.series, key_of(first.at)) <
                                 std::tuple(!second.worse, second.series, key_of(second.at));
  });
  std::map<Key, Tally> tallies;
  for (const SuiteChange& change : all.changes) {
    ++tallies.try_emplace(key_of(change.at), Tally{change.at, 0, {}}).first->second.changes;
  }
  for (std::size_t i = 0; i < all.changes.size(); ++i) {
    Tally& tally = tally_to_join(tallies, all.changes[i]);
    const std::size_t group = tally.group.value_or(all.groups.size());
    if (group == all.groups.size()) {
      tally.group = group;
      all.groups.push_back({tally.at, {}});
    }
    all.changes[i].group = group;
    all.groups[group].members.push_back(i);
  }
}

}  // namespace driftgate::history
