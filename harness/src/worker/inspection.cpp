#include "worker/inspection.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "worker/cpu_clock.h"
#include "worker/sampler.h"

namespace driftgate::worker {
namespace {

constexpr double kSamplingNs = 100e6;
/// A thread that runs for less of the busiest one's time only hands work out, or waits for it.
constexpr double kRealShare = 0.1;

const Framework& framework_of(const Subject& subject) {
  if (subject.framework == nullptr) {
    throw Error("operators and tensors are libtorch's, and this executable is built without it");
  }
  return *subject.framework;
}

/// The nanoseconds for which each of the process's threads has run, but for the CUDA driver's.
std::map<pid_t, std::int64_t> cpu_time_by_thread() {
  const auto name_of = [](const std::filesystem::path& task) {
    std::string name;
    std::getline(std::ifstream(task / "comm"), name);
    return name;
  };
  std::map<pid_t, std::int64_t> times;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (!is_driver_thread(name_of(task.path()))) {
      const pid_t thread = std::stoi(task.path().filename());
      times[thread] = nanoseconds_on(cpu_clock_of(thread));
    }
  }
  return times;
}

void for_a_while(const Subject& subject, const Work& iteration) {
  const double end = steady_nanoseconds() + kSamplingNs;
  do {
    iteration();
    subject.alive();
  } while (steady_nanoseconds() < end);
}

}  // namespace

std::vector<OperatorUse> time_operators(const Subject& subject,
                                        const protocol::Schedule& schedule) {
  const Framework& framework = framework_of(subject);
  std::map<std::string, OperatorUse> sums;
  double calls = 0;
  const Work iteration = [&] {
    subject.prepare();
    for (const OperatorUse& use :
         framework.operators([&] { subject.body(1); }, [&] { subject.finish(); })) {
      OperatorUse& sum = sums[use.name];
      sum.calls += use.calls;
      sum.own += use.own;
      sum.total += use.total;
    }
    ++calls;
  };
  subject.warm_up();
  schedule.iterations == 0 ? for_a_while(subject, iteration) : subject.follow(schedule, iteration);

  std::vector<OperatorUse> uses;
  uses.reserve(sums.size());
  for (const auto& [name, sum] : sums) {
    uses.push_back({name, sum.calls / calls, sum.own / calls, sum.total / calls});
  }
  std::ranges::stable_sort(uses, std::greater{}, &OperatorUse::own);
  return uses;
}

std::map<std::string, double> tensor_memory(const Subject& subject) {
  const Framework& framework = framework_of(subject);
  const Work call = [&] { subject.body(1); };
  subject.warm_up();
  subject.prepare();
  if (subject.gpu != nullptr) {
    return {{"peak", static_cast<double>(subject.gpu->allocator_use(call).peak_bytes)}};
  }
  const auto [held, peak] = framework.memory(call);
  return {{"held", held}, {"peak", peak}};
}

int threads_used(const Subject& subject) {
  subject.warm_up();
  auto before = cpu_time_by_thread();
  for_a_while(subject, [&] { subject.call(); });
  std::vector<double> spent;
  for (const auto& [thread, nanoseconds] : cpu_time_by_thread()) {
    spent.push_back(static_cast<double>(nanoseconds - before[thread]));
  }
  const double least = kRealShare * std::ranges::max(spent);
  return static_cast<int>(std::ranges::count_if(spent, [&](double time) { return time >= least; }));
}

}  // namespace driftgate::worker
