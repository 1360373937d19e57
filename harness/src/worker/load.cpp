#include "worker/load.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <string>

namespace driftgate::worker {
namespace {

/// With the programs that the body has started and waited for.
double own_seconds() {
  double total = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage use{};
    ::getrusage(who, &use);
    for (const timeval& time : {use.ru_utime, use.ru_stime}) {
      total += static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
    }
  }
  return total;
}

cpu_set_t allowed_cores() {
  cpu_set_t allowed{};
  ::sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

/// Summed over the allowed cores, since the machine started.
double busy_seconds() {
  const cpu_set_t allowed = allowed_cores();
  std::ifstream stat("/proc/stat");
  double ticks = 0;
  for (std::string name; stat >> name && name.starts_with("cpu");) {
    std::array<double, 8> fields{};  // user, nice, system, idle, iowait, irq, softirq, steal
    for (double& field : fields) {
      stat >> field;
    }
    stat.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (name != "cpu" && CPU_ISSET(std::stoul(name.substr(3)), &allowed)) {
      ticks += fields[0] + fields[1] + fields[2] + fields[5] + fields[6] + fields[7];
    }
  }
  return ticks / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

}  // namespace

LoadMeter::LoadMeter() : own_at_start_(own_seconds()), busy_at_start_(busy_seconds()) {}

std::pair<double, double> LoadMeter::own_and_others() const {
  const cpu_set_t allowed = allowed_cores();
  const double capacity = elapsed_.seconds() * CPU_COUNT(&allowed);
  const double own = (own_seconds() - own_at_start_) / capacity;
  return {own, std::clamp(((busy_seconds() - busy_at_start_) / capacity) - own, 0.0, 1.0)};
}

}  // namespace driftgate::worker
