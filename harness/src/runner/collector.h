#pragma once

#include <string>
#include <vector>

#include "runner/evidence_book.h"
#include "runner/launcher.h"
#include "runner/partner.h"

namespace driftgate::runner {

/// Gathers one test's evidence from one kind of process, a fresh one at a time.
class Collector {
 public:
  Collector(Launcher& launcher, CaseSpec spec, EvidenceBook& book)
      : launcher_(&launcher), spec_(std::move(spec)), book_(&book) {}
  virtual ~Collector() = default;

  /// Measures this metric the way that its baseline was measured, where that is still possible. A
  /// refresh chooses methods anew, as the body may have changed.
  virtual void follow(const gate::Expectation& expected, bool refreshing) = 0;

  /// Adds a sample to each of `metrics`. Throws if the case fails.
  virtual void sample(std::vector<std::string> metrics) = 0;

 protected:
  Launcher& launcher() const { return *launcher_; }
  const CaseSpec& spec() const { return spec_; }
  EvidenceBook& book() const { return *book_; }

 private:
  Launcher* launcher_;
  CaseSpec spec_;
  EvidenceBook* book_;
};

struct TimingPlan {
  const Partner* partner = nullptr;

  double planted = 0;  ///< Makes the body slower by this fraction.
};

/// For the metrics of a timing process. It times a GPU body eagerly if it cannot be captured.
std::unique_ptr<Collector> time_collector(Launcher& launcher, const CaseSpec& spec,
                                          EvidenceBook& book, TimingPlan plan);

/// For the others. Instructions are counted by the engine on x86-64, and by Callgrind elsewhere.
std::unique_ptr<Collector> count_collector(Launcher& launcher, const CaseSpec& spec,
                                           EvidenceBook& book);

}  // namespace driftgate::runner
