#include "stats/change_points.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "stats/step_evidence.h"
#include "stats/suspects.h"

namespace driftgate::stats {
namespace {

constexpr std::size_t kReach = 120;  ///< A step is weighed by this many values on each side.
constexpr double kLeastEvidence = 7;
constexpr double kLeastDeviations = 1;

/// Weighs each suspect between its neighbours, and drops the weakest until all the rest stand.
class Pruning {
 public:
  Pruning(std::span<const double> values, double least) : values_(values), least_(least) {
    for (const std::size_t place : suspect_places(values)) {
      nodes_.push_back({.step = {.place = place}});
    }
    // The two ends of the series stand in as neighbours.
    nodes_.insert(nodes_.begin(), Node{});
    nodes_.push_back({.step = {.place = values.size()}});
    for (std::size_t i = 1; i < nodes_.size(); ++i) {
      nodes_[i].previous = i - 1;
      nodes_[i - 1].next = i;
    }
  }

  /// `strictness` multiplies the evidence that a step needs. The first call has 1.
  void prune(double strictness) {
    strictness_ = strictness;
    const double highest_bar = kLeastEvidence + std::log(static_cast<double>(values_.size()));
    for (std::size_t i = 0; i + 1 < nodes_.size(); i = nodes_[i].next) {
      if (nodes_[i].surplus <= (strictness - 1) * highest_bar) {
        weigh(i);
      }
    }
    while (!failing_.empty()) {
      const Node dropped = nodes_[failing_.begin()->second];
      failing_.erase(failing_.begin());
      nodes_[dropped.previous].next = dropped.next;
      nodes_[dropped.next].previous = dropped.previous;
      weigh(dropped.previous);
      weigh(dropped.next);
    }
  }

  /// Without their deviations.
  std::vector<Segment> segments() {
    std::vector<Segment> out;
    for (std::size_t i = 0; i + 1 < nodes_.size(); i = nodes_[i].next) {
      const Step& step = nodes_[i].step;
      const std::size_t end = nodes_[nodes_[i].next].step.place;
      out.push_back({step.place, median_.of(values_.subspan(step.place, end - step.place)), 0,
                     step.earliest, step.latest});
    }
    return out;
  }

 private:
  struct Node {
    Step step = {};
    double surplus = 0;  ///< Of evidence. Negative if it does not stand.
    std::size_t previous = 0;
    std::size_t next = 0;
  };

  void weigh(std::size_t index) {
    if (index == 0 || index + 1 == nodes_.size()) {
      return;
    }
    Node& node = nodes_[index];
    failing_.erase({node.surplus, index});
    const std::size_t place = node.step.place;
    const std::size_t left = std::min(place - nodes_[node.previous].step.place, kReach);
    const std::size_t right = std::min(nodes_[node.next].step.place - place, kReach);
    node.step = test_.weigh(values_.subspan(place - left, left + right), left);
    node.surplus = surplus(node.step, left + right);
    for (std::size_t* at : {&node.step.place, &node.step.earliest, &node.step.latest}) {
      *at += place - left;
    }
    if (node.surplus < 0) {
      failing_.emplace(node.surplus, index);
    }
  }

  double surplus(const Step& step, std::size_t count) const {
    // A short level could have turned up in more places than a long one.
    const auto shorter = static_cast<double>(std::min(step.place, count - step.place));
    const double places = static_cast<double>(values_.size()) / shorter;
    const double bar = strictness_ * (kLeastEvidence + std::log(places));
    const double smallest = std::max(
        kLeastDeviations * step.noise,
        step.noise > 0 ? least_ * std::min(std::abs(step.before), std::abs(step.after)) : 0);
    const double size = std::abs(step.after - step.before);
    return (size < smallest ? std::min(step.evidence, bar * size / smallest) : step.evidence) - bar;
  }

  std::span<const double> values_;
  double least_;
  double strictness_ = 1;
  StepTest test_;
  MedianFinder median_;
  std::vector<Node> nodes_;
  std::set<std::pair<double, std::size_t>> failing_;
};

/// How much more often than by chance two neighbours lie on the same side of their level: from 0
/// for independent noise to 1. One standard error is taken off.
double persistence(std::span<const double> values, std::span<const Segment> segments) {
  double agreement = 0;
  int last = 0;
  auto segment = segments.begin();
  for (std::size_t i = 0; i < values.size(); ++i) {
    segment += segment + 1 != segments.end() && segment[1].begin == i ? 1 : 0;
    const int side = (values[i] > segment->level ? 1 : 0) - (values[i] < segment->level ? 1 : 0);
    agreement += side * last;
    last = side;
  }
  const auto count = static_cast<double>(values.size());
  return std::max(0.0, (agreement - std::sqrt(count)) / count);
}

}  // namespace

std::vector<Segment> noisy_segments(std::span<const double> values, double least) {
  if (values.empty()) {
    return {};
  }
  Pruning pruning(values, least);
  pruning.prune(1);
  std::vector<Segment> segments = pruning.segments();
  // Where noise lingers, one spike makes a short level, which its own few values cannot reveal.
  if (const double lingers = segments.size() > 1 ? persistence(values, segments) : 0; lingers > 0) {
    pruning.prune(1 + lingers);
    segments = pruning.segments();
  }
  MedianFinder median;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    Segment& segment = segments[i];
    const std::size_t end = i + 1 < segments.size() ? segments[i + 1].begin : values.size();
    segment.deviation = kDeviationsPerMad * median.of(end - segment.begin, [&](std::size_t at) {
      return std::abs(values[segment.begin + at] - segment.level);
    });
  }
  return segments;
}

double noise_of(std::span<const double> values) {
  if (values.size() < 2) {
    return 0;
  }
  MedianFinder median;
  const auto difference = [&](std::size_t i) { return values[i + 1] - values[i]; };
  const double slope = median.of(values.size() - 1, difference);
  return kDeviationsPerMad / std::sqrt(2.0) * median.of(values.size() - 1, [&](std::size_t i) {
    return std::abs(difference(i) - slope);
  });
}

}  // namespace driftgate::stats
