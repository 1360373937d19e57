#include "worker/count/rehearsal.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <limits>
#include <span>

#include "stats/estimators.h"
#include "worker/count/isolation.h"
#include "worker/count/loaded_shim.h"
#include "worker/sampler.h"

namespace driftgate::worker {
namespace {

/// A call is slow only if it is slow every time: an interrupt does not hit the same one again.
constexpr int kRehearsals = 3;
constexpr double kSlower = 1.2;
constexpr double kClockNs = 30;
constexpr std::size_t kMostUnusual = 3;
/// A copy has no other threads, so a call that waits for one never ends.
constexpr unsigned kPatienceSeconds = 3;

struct Observed {
  double nanoseconds = std::numeric_limits<double>::infinity();
  double memory_use = 0;
};

[[noreturn]] void run_ahead(const Subject& subject, int lead_in, std::span<Observed> calls) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::alarm(kPatienceSeconds);
  isolate_copy(calls.data());
  const shim::Interface& shim = loaded_shim();
  shim.use_case_heap(true);
  try {
    for (int call = -lead_in; call < std::ssize(calls); ++call) {
      subject.prepare();
      const shim::Totals before = shim.totals();
      const double start = steady_nanoseconds();
      subject.body(1);
      const double took = steady_nanoseconds() - start;
      const shim::Totals after = shim.totals();
      Observed& seen = calls[static_cast<std::size_t>(std::max(call, 0))];
      seen.nanoseconds = call < 0 ? seen.nanoseconds : std::min(seen.nanoseconds, took);
      seen.memory_use = static_cast<double>((after.allocations - before.allocations) +
                                            (after.charged - before.charged));
    }
    ::_exit(0);
  } catch (...) {
    ::_exit(1);  // The real calls will throw it again.
  }
}

std::vector<Outlook> classify(std::span<const Observed> calls) {
  const auto median_of = [&](double Observed::* field) {
    std::vector<double> values(calls.size());
    std::ranges::transform(calls, values.begin(), field);
    return stats::median(std::move(values));
  };
  const double slow = (kSlower * median_of(&Observed::nanoseconds)) + kClockNs;
  const double usual_use = median_of(&Observed::memory_use);
  std::multimap<double, std::size_t, std::greater<>> unusual;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (calls[i].nanoseconds > slow || calls[i].memory_use > usual_use) {
      unusual.emplace(calls[i].nanoseconds, i);
    }
  }
  std::vector<Outlook> outlook(calls.size(), Outlook::Usual);
  std::size_t rank = 0;
  for (const auto& [nanoseconds, call] : unusual) {
    outlook[call] = rank++ < kMostUnusual ? Outlook::MostUnusual : Outlook::Unusual;
  }
  return outlook;
}

}  // namespace

std::vector<Outlook> rehearse(const Subject& subject, int lead_in, int calls) {
  const auto count = static_cast<std::size_t>(calls);
  const std::size_t bytes = count * sizeof(Observed);
  void* shared = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) {
    throw system_failure("cannot map memory for a rehearsal");
  }
  const std::span observed(static_cast<Observed*>(shared), count);
  std::ranges::fill(observed, Observed{});

  const std::vector<Outlook> all_usual(count, Outlook::Usual);
  std::vector<Outlook> outlook = all_usual;
  for (int rehearsal = 0; rehearsal == 0 || (rehearsal < kRehearsals && outlook != all_usual);
       ++rehearsal) {
    const pid_t copy = ::fork();
    if (copy == 0) {
      run_ahead(subject, lead_in, observed);
    }
    int status = -1;
    if (copy < 0 || ::waitpid(copy, &status, 0) < 0 || status != 0) {
      break;
    }
    outlook = classify(observed);
    subject.alive();
  }
  ::munmap(shared, bytes);
  return outlook;
}

}  // namespace driftgate::worker
