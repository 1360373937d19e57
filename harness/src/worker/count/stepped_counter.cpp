#include "worker/count/stepped_counter.h"

#include <sys/auxv.h>

#include "worker/count/loaded_shim.h"

namespace driftgate::worker {
namespace {

/// The first calls are all stepped, for as long as they fit into this many traps.
constexpr std::uint64_t kHeadTraps = 20'000;
/// A call within this factor of the usual one is taken for a usual one. Whether the rehearsal
/// notices so small a difference is luck, and luck must not reach the count.
constexpr double kAlike = 1.05;
constexpr int kMaxFalseAlarms = 3;

Stepper::Options stepper_options(std::uint64_t budget) {
  const shim::Interface& shim = loaded_shim();
  const CodeMap code;
  // How long the driver spins, and whether a vDSO clock has to retry, depend on timing.
  std::vector<AddressRange> skipped = code.extents_of("libcuda.so");
  std::ranges::copy(code.extents_of("libnvidia-"), std::back_inserter(skipped));
  skipped.push_back(code.extent_at(::getauxval(AT_SYSINFO_EHDR)));
  return {16 * budget, code.extent_at(reinterpret_cast<std::uintptr_t>(&shim)), std::move(skipped),
          shim.charged_here};
}

}  // namespace

SteppedCounter::SteppedCounter(const Subject& subject, std::vector<Outlook> outlook,
                               std::uint64_t budget)
    : subject_(&subject),
      outlook_(std::move(outlook)),
      budget_(budget),
      stepper_(stepper_options(budget)),
      overhead_(stepper_.step(subject.empty, budget)) {
  counted_.reserve(outlook_.size());
}

void SteppedCounter::call() {
  const Outlook outlook = outlook_.at(made_++);
  in_head_ = in_head_ && (made_ == 1 || spent_ + counted_.front().steps.size() <= kHeadTraps);
  const bool wanted = in_head_ || outlook == Outlook::MostUnusual ||
                      (outlook == Outlook::Usual ? !has_usual_ : false_alarms_ < kMaxFalseAlarms);
  if (over_budget_ || !wanted) {
    subject_->body(1);
    return;
  }
  // A false alarm is free, so there must be room to see that it is one.
  const auto room = static_cast<std::uint64_t>(in_head_ ? 0 : kAlike * cheapest().instructions());
  const SteppedCall stepped =
      stepper_.step(subject_->body, std::max(budget_ - spent_, std::min(room, budget_)) + 1);
  has_usual_ = has_usual_ || outlook == Outlook::Usual;
  if (!in_head_ && !stepped.cut_short && is_alike(stepped)) {
    ++false_alarms_;
    return;
  }
  counted_.push_back(stepped);
  spent_ += stepped.steps.size();
  over_budget_ = stepped.cut_short || spent_ > budget_;
}

protocol::Reading SteppedCounter::finish() const {
  const auto calls = std::ssize(outlook_);
  // After an overrun this is a lower bound, so an unusual call must stand for no other.
  const std::int64_t others = over_budget_ && !has_usual_ ? 0 : calls - std::ssize(counted_);
  protocol::Reading reading = measured("instructions", 0, "step", static_cast<int>(calls));
  std::map<std::uintptr_t, SiteCount> sites;
  const auto add = [&](const SteppedCall& call, std::int64_t weight) {
    const double share = static_cast<double>(weight) / static_cast<double>(calls);
    reading.value += share * call.instructions();
    reading.charged += share * static_cast<double>(call.charged);
    add_sites(call, weight, sites);
  };
  for (const SteppedCall& call : counted_) {
    add(call, &call == &cheapest() ? 1 + others : 1);
  }
  add(overhead_, -calls);
  reading.value = std::max(reading.value, 0.0);
  if (over_budget_) {
    reading.status = protocol::ReadingStatus::OverBudget;
  } else {
    reading.sites = CodeMap().locate(sites);
  }
  return reading;
}

const SteppedCall& SteppedCounter::cheapest() const {
  return *std::ranges::min_element(counted_, {}, &SteppedCall::instructions);
}

bool SteppedCounter::is_alike(const SteppedCall& call) const {
  const double ratio = call.instructions() / cheapest().instructions();
  return ratio < kAlike && ratio > 1 / kAlike;
}

}  // namespace driftgate::worker
