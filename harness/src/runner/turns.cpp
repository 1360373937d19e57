#include "runner/turns.h"

#include <algorithm>
#include <array>
#include <random>

namespace driftgate::runner {
namespace {

struct Side {
  WorkerProcess* worker;
  protocol::PassResult* result;
  std::string* failure;                        ///< Null: a failure is thrown.
  std::optional<protocol::Turn> waiting = {};  ///< Nothing once it has finished.

  void run(const protocol::Request& request, double timeout_seconds, int& cpu) {
    waiting.reset();
    try {
      protocol::Reply reply = worker->exchange(request, timeout_seconds);
      if (const auto* turn = std::get_if<protocol::Turn>(&reply)) {
        waiting = *turn;
        cpu = turn->cpu;
      } else {
        *result = WorkerProcess::expect<protocol::PassResult>(std::move(reply));
      }
    } catch (const Error& error) {
      if (failure == nullptr) {
        throw;
      }
      *failure = error.what();
    }
    worker->freeze();
  }
};

}  // namespace

PairResult take_turns(WorkerProcess& own, protocol::RunPass own_pass, WorkerProcess& other,
                      protocol::RunPass other_pass, double timeout_seconds) {
  PairResult out;
  std::array sides{Side{&own, &out.own, nullptr}, Side{&other, &out.other, &out.other_failure}};
  own_pass.takes_turns = other_pass.takes_turns = true;
  int cpu = -1;
  // One setup after the other: they may write the same files.
  sides[0].run(own_pass, timeout_seconds, cpu);
  sides[1].run(other_pass, timeout_seconds, cpu);

  std::minstd_rand random(own_pass.layout_seed);
  while (sides[0].waiting || sides[1].waiting) {
    // The earlier phase goes on for as long as either side needs it. Neither runs alone then, which
    // would leave the shared cache to it.
    std::pair earliest{protocol::Phase::GpuTime, true};
    for (const Side& side : sides) {
      if (side.waiting) {
        earliest = std::min(earliest, {side.waiting->phase, side.waiting->enough});
      }
    }
    const auto [phase, enough] = earliest;
    std::ranges::shuffle(sides, random);
    for (Side& side : sides) {
      if (side.waiting && side.waiting->phase == phase) {
        side.run(protocol::Go{!enough, cpu}, timeout_seconds, cpu);
      }
    }
  }
  return out;
}

}  // namespace driftgate::runner
