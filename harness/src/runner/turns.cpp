#include "runner/turns.h"

#include <algorithm>
#include <array>
#include <random>

#include "core/stopwatch.h"

namespace driftgate::runner {
namespace {

using protocol::Phase;

constexpr double kPatienceSeconds = 3;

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
  for (const Phase phase :
       {Phase::Ready, Phase::WarmUp, Phase::Time, Phase::GpuWarmUp, Phase::GpuTime}) {
    const auto is_in = [&](const Side& side) {
      return side.waiting && side.waiting->phase == phase;
    };
    const auto wants_more = [&](const Side& side) {
      return side.waiting && side.waiting->phase == phase && !side.waiting->enough;
    };
    // A phase goes on while either side needs it: one that ran alone would have the shared cache to
    // itself. But a far slower side is not made to keep up for long.
    for (const Stopwatch elapsed; std::ranges::any_of(sides, is_in);) {
      const auto wanting = std::ranges::count_if(sides, wants_more);
      const bool more = elapsed.seconds() < kPatienceSeconds
                            ? wanting != 0
                            : wanting == std::ranges::count_if(sides, is_in);
      std::ranges::shuffle(sides, random);
      for (Side& side : sides) {
        if (is_in(side)) {
          side.run(protocol::Go{more, cpu}, timeout_seconds, cpu);
        }
      }
    }
  }
  return out;
}

}  // namespace driftgate::runner
