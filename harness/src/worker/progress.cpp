#include "worker/progress.h"

#include <sched.h>
#include <unistd.h>

#include "worker/sampler.h"

namespace driftgate::worker {

Stages::Stages(const Channel& channel) : channel_(&channel) {
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    lines_.at(i) = protocol::encode(protocol::Progress{kNames.at(i)});
  }
}

void Stages::enter(Stage stage) {
  stage_ = stage;
  last_sent_ = steady_nanoseconds();
  channel_->send(lines_.at(stage));
}

void Stages::alive() {
  constexpr double kSignOfLifeNs = 20e6;
  if (steady_nanoseconds() - last_sent_ > kSignOfLifeNs) {
    enter(stage_);
  }
}

bool await_turn(Channel& channel, protocol::Phase phase, bool enough) {
  channel.send(protocol::encode(protocol::Turn{phase, enough, ::sched_getcpu()}));
  const auto line = channel.receive();
  if (!line) {
    ::_exit(1);
  }
  const auto [more, cpu] = std::get<protocol::Go>(protocol::decode_request(*line));
  cpu_set_t allowed;
  if (cpu >= 0 && cpu != ::sched_getcpu() &&
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_ISSET(cpu, &allowed)) {
    cpu_set_t one{};
    CPU_SET(cpu, &one);
    ::sched_setaffinity(0, sizeof one, &one);
    ::sched_setaffinity(0, sizeof allowed, &allowed);
  }
  return more;
}

}  // namespace driftgate::worker
