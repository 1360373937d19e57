// Threads that start, fork, take signals, end, and all meet the same new code at once. They use the
// kernel directly, since the C library's locks execute more instructions when they are contended.
// ROUNDS is the number of processes.

#include <linux/futex.h>
#include <sched.h>
#include <sys/time.h>
#include <xbyak/xbyak.h>

#include <catch2/catch_test_macros.hpp>
#include <deque>
#include <print>

#include "oracle/comparison.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

using engine::system_call;
using Function = void (*)();

constexpr int kWaves = 8;
constexpr int kThreads = 4;
/// Each thread runs one function before it forks, and another in both processes afterwards.
constexpr int kRunsByThreads = kWaves * kThreads * 3;

/// A function of many small blocks, with every kind of link between them.
struct Maze : Xbyak::CodeGenerator {
  static constexpr std::int64_t kInstructionsInPiece = 11;

  using Room = std::array<char, std::size_t{64} << 10U>;

  /// Its code is a file's, as a library's is, and stays for the life of the process.
  Maze(int pieces, bool writable)
      : CodeGenerator(sizeof(Room), map<Room>(MAP_PRIVATE, 0, true).release()) {
    for (int made = 0; made < pieces; ++made) {
      Xbyak::Label callee;
      Xbyak::Label taken;
      Xbyak::Label next;
      mov(ecx, 2);
      lea(rax, ptr[rip + callee]);
      call(callee);
      call(rax);
      jnz(taken);
      ud2();
      L(callee);
      inc(ecx);
      ret();
      L(taken);
      lea(rax, ptr[rip + next]);
      jmp(rax);
      L(next);
    }
    ret();
    setProtectMode(writable ? PROTECT_RWE : PROTECT_RE);
  }
};

struct Wave {
  Function before_fork;
  Function after_fork;
  std::atomic<int> has_begun;
  std::array<int, kThreads> is_running;
  alignas(16) std::array<std::array<char, std::size_t{128} << 10U>, kThreads> stacks;
};

struct Outcome {
  Trace trace;
  std::atomic<std::int64_t> signals;
};

constinit std::atomic<Function> in_handler = nullptr;
constinit std::atomic<std::int64_t>* signals = nullptr;

void on_timer(int /*signal*/) {
  ++*signals;
  in_handler.load()();
}

void mask_timer(int how) {
  const std::uint64_t timer = 1U << (SIGALRM - 1U);
  system_call(SYS_rt_sigprocmask, how, &timer, 0, sizeof timer);
}

int run_thread(void* erased) {
  const Wave& wave = *static_cast<const Wave*>(erased);
  mask_timer(SIG_UNBLOCK);
  system_call(SYS_futex, &wave.has_begun, FUTEX_WAIT, 0);
  wave.before_fork();
  const long child = system_call(SYS_fork);
  wave.after_fork();
  child == 0 ? system_call(SYS_exit_group, 0) : system_call(SYS_wait4, child);
  mask_timer(SIG_BLOCK);
  return 0;
}

void run_wave(Wave& wave) {
  constexpr int kAsThread = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
  for (int thread = 0; thread < kThreads; ++thread) {
    wave.is_running.at(thread) = 1;
    ::clone(run_thread, wave.stacks.at(thread).end(), kAsThread | CLONE_CHILD_CLEARTID, &wave,
            nullptr, nullptr, &wave.is_running.at(thread));
  }
  wave.has_begun = 1;
  system_call(SYS_futex, &wave.has_begun, FUTEX_WAKE, kThreads);
  in_handler = wave.before_fork;
  for (int& is_running : wave.is_running) {
    system_call(SYS_futex, &is_running, FUTEX_WAIT, 1);
  }
}

struct Load {
  int pieces = 0;
  long microseconds = 0;  ///< Between signals. 0: there is no timer.
  bool has_one_signal = false;
};

Mapped<Outcome> run(Load load, bool attribute) {
  auto outcome = map<Outcome>(MAP_SHARED);
  const Method method = translation(attribute);
  if (!in_child_for(method, outcome->trace)) {
    return outcome;
  }
  std::deque<Maze> mazes;
  const auto waves = map<std::array<Wave, kWaves>>(MAP_PRIVATE);
  for (Wave& wave : *waves) {
    const bool writable = &wave == &waves->back();
    wave.before_fork = mazes.emplace_back(load.pieces, false).getCode<Function>();
    wave.after_fork = mazes.emplace_back(load.pieces, writable).getCode<Function>();
  }
  in_handler = waves->front().before_fork;
  signals = &outcome->signals;
  static_cast<void>(std::signal(SIGALRM, on_timer));
  mask_timer(SIG_BLOCK);
  const itimerval timer{{0, load.microseconds}, {0, load.microseconds}};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
  if (load.has_one_signal) {
    ::kill(::getpid(), SIGALRM);
  }

  method.open(engine::Scope::Everything);
  for (Wave& wave : *waves) {
    run_wave(wave);
  }
  end_child(method, outcome->trace);
}

}  // namespace

TEST_CASE("threads that start, fork, take signals and meet new code at once have exact totals") {
  constexpr int kPieces = 100;
  const std::int64_t without_work = run({}, false)->trace.total;
  const std::int64_t for_signal = run({.has_one_signal = true}, false)->trace.total - without_work;
  REQUIRE(for_signal > 0);
  std::int64_t all_signals = 0;
  for (std::size_t round = 0; round < knob("ROUNDS", 10); ++round) {
    CAPTURE(round);
    const auto outcome = run({.pieces = kPieces, .microseconds = 100}, round % 2 == 1);
    const std::int64_t taken = outcome->signals;
    all_signals += taken;
    REQUIRE(outcome->trace.has_finished);
    REQUIRE(std::string(outcome->trace.lost.data()).empty());
    REQUIRE(outcome->trace.total ==
            without_work + (taken * for_signal) +
                ((kRunsByThreads + taken) * kPieces * Maze::kInstructionsInPiece));
  }
  CHECK(all_signals > 0);
  std::println("{} signals were taken", all_signals);
}

}  // namespace driftgate::test
