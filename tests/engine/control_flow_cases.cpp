// Bodies that leave the straight path: signals, unwinding, and code that comes and goes. Each
// checks that it has behaved as it would natively.

#include <asm/prctl.h>
#include <dlfcn.h>
#include <driftgate/driftgate.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <coroutine>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "engine/known_work.h"
#include "support/knob.h"

using driftgate::keep;
using driftgate::test::expect;
using driftgate::test::knob;
using driftgate::test::spin;

namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kTurns = 100'000;

using Handler = void (*)(int, siginfo_t*, void*);

void handle(int signal, Handler handler) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART;
  ::sigaction(signal, &action, nullptr);
  struct sigaction installed{};
  ::sigaction(signal, nullptr, &installed);
  expect(installed.sa_sigaction == handler, "another handler is installed");
}

char* map_page(int protection) {
  return static_cast<char*>(::mmap(nullptr, kPage, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/// mov eax, value; ret
void write_function(char* code, int value) {
  code[0] = '\xb8';
  std::memcpy(code + 1, &value, sizeof value);
  code[5] = '\xc3';
}

int call(char* code) { return reinterpret_cast<int (*)()>(code)(); }

sigjmp_buf landing;
char* guarded = nullptr;

struct Task {
  struct promise_type {  // NOLINT(readability-identifier-naming)
    static Task get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() {}
  };
};

[[gnu::noinline]] Task produce(int items) {
  for (int item = 0; item < items; ++item) {
    co_await std::suspend_never{};
    keep(item);
  }
}

[[gnu::noinline]] void descend(int depth) {  // NOLINT(misc-no-recursion)
  depth == 0 ? spin(kTurns) : descend(depth - 1);
  keep(depth);
}

[[gnu::noinline]] void fail_after_work() {
  spin(kTurns);
  throw std::runtime_error("as planned");
}

}  // namespace

// ---- Each of these spins for kTurns, once

DRIFTGATE_CASE("flow/throws") {
  bench.run([] {
    try {
      fail_after_work();
    } catch (const std::runtime_error& error) {
      keep(error);
    }
  });
}

DRIFTGATE_CASE("flow/recurses") {
  bench.run([] { descend(20); });
}

DRIFTGATE_CASE("flow/jumps_out_of_handler") {
  handle(SIGSEGV, [](int, siginfo_t*, void*) { ::siglongjmp(landing, 1); });
  bench.run([page = map_page(PROT_NONE)] {
    sigsetjmp(landing, 1) == 0 ? keep(call(page)) : spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/throws_out_of_handler") {
  handle(SIGSEGV, [](int, siginfo_t*, void*) { throw 1; });
  bench.run([page = map_page(PROT_NONE)] {
    try {
      *static_cast<volatile char*>(page) = 1;
    } catch (int) {
      spin(kTurns);
    }
  });
}

DRIFTGATE_CASE("flow/mends_fault") {
  guarded = map_page(PROT_READ | PROT_WRITE);
  write_function(guarded, 7);
  handle(SIGSEGV,
         [](int, siginfo_t*, void*) { ::mprotect(guarded, kPage, PROT_READ | PROT_EXEC); });
  bench.run([] {
    ::mprotect(guarded, kPage, PROT_NONE);
    expect(*static_cast<volatile char*>(guarded) == '\xb8', "the load was not repeated");
    ::mprotect(guarded, kPage, PROT_NONE);
    expect(call(guarded) == 7, "the call was not repeated");
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/skips_instruction") {
  bench.run([] {
    handle(SIGILL, [](int, siginfo_t* info, void* context) {
      greg_t& next = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
      Dl_info place{};
      const bool is_own =
          reinterpret_cast<greg_t>(info->si_addr) == next && ::dladdr(info->si_addr, &place) != 0;
      is_own ? keep(next += 2) : std::abort();
    });
    asm volatile("ud2");
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/cancels") {
  bench.run([] {
    pthread_t thread{};
    ::pthread_create(
        &thread, nullptr,
        [](void*) -> void* {
          struct Cleanup {
            ~Cleanup() { spin(kTurns); }
          } const cleanup;
          for (;;) {
            ::pause();
          }
        },
        nullptr);
    ::usleep(200);
    ::pthread_cancel(thread);
    ::pthread_join(thread, nullptr);
  });
}

DRIFTGATE_CASE("flow/switches_stacks") {
  std::vector<char> stack(std::size_t{64} << 10U);
  bench.run([&] {
    ucontext_t caller{};
    ucontext_t callee{};
    ::getcontext(&callee);
    callee.uc_stack = {stack.data(), 0, stack.size()};
    callee.uc_link = &caller;
    ::makecontext(&callee, [] { spin(kTurns); }, 0);
    ::swapcontext(&caller, &callee);
  });
}

DRIFTGATE_CASE("flow/is_interrupted") {
  handle(SIGALRM, [](int, siginfo_t*, void*) { keep(::getppid()); });
  const itimerval often{{0, 50}, {0, 50}};
  ::setitimer(ITIMER_REAL, &often, nullptr);
  bench.run([] { descend(200); });
  const itimerval never{};
  ::setitimer(ITIMER_REAL, &never, nullptr);
}

DRIFTGATE_CASE("flow/rewrites") {
  bench.run([code = map_page(PROT_READ | PROT_WRITE | PROT_EXEC), value = 0]() mutable {
    write_function(code, ++value);
    expect(call(code) == value, "the old code has run");
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/reprotects") {
  bench.run([code = map_page(PROT_NONE), value = 0]() mutable {
    ::mprotect(code, kPage, PROT_READ | PROT_WRITE);
    write_function(code, ++value);
    ::mprotect(code, kPage, PROT_READ | PROT_EXEC);
    expect(call(code) == value, "the old code has run");
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/reprotects_live_code") {
  char* code = map_page(PROT_READ | PROT_WRITE | PROT_EXEC);
  write_function(code, 7);
  bench.run([code] {
    const std::jthread caller([code](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        expect(call(code) == 7, "other code has run");
      }
    });
    for (const int extra : {PROT_NONE, PROT_WRITE, PROT_NONE, PROT_WRITE}) {
      ::mprotect(code, kPage, PROT_READ | PROT_EXEC | extra);
    }
    spin(kTurns);
  });
}

/// A store to a constant faults, and the handler skips its 6 bytes. The engine has borrowed rsi.
DRIFTGATE_CASE("flow/skips_far_store") {
  static const int constant = 1;
  handle(SIGSEGV, [](int, siginfo_t*, void* context) {
    static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] += 6;
  });
  bench.run([] {
    long kept = 7;
    asm volatile("movl %%eax, %1" : "+S"(kept) : "m"(constant));
    expect(kept == 7, "a register has changed");
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/reloads") {
  bench.run([] {
    void* plugin = ::dlopen(DEEPBOUND_PLUGIN, RTLD_LAZY);
    std::free(reinterpret_cast<void* (*)()>(::dlsym(plugin, "plugin_allocate"))());
    ::dlclose(plugin);
    spin(kTurns);
  });
}

DRIFTGATE_CASE("flow/leaves_work_behind") {
  bench.run([] { std::thread(spin, kTurns).detach(); });
}

// ---- Others

DRIFTGATE_CASE("races") {
  bench.run([threads = knob("THREADS", 8)] {
    std::atomic<std::size_t> done = 0;
    std::vector<std::jthread> pool;
    while (pool.size() < threads) {
      pool.emplace_back([&] {
        for (int round = 0; round < 1000; ++round) {
          spin(1000);
          ++done;
        }
      });
    }
    pool.clear();
    expect(done == 1000 * threads, "a thread has gone missing");
  });
}

DRIFTGATE_CASE("coroutine") {
  bench.run([] { return produce(1000); });
}

DRIFTGATE_CASE("lost/gs") {
  bench.run([] { return ::syscall(SYS_arch_prctl, ARCH_SET_GS, 0) + *std::make_unique<long>(); });
}

DRIFTGATE_CASE("lost/overwrites_itself") {
  // inc byte [rip + 1]; mov eax, 0; ret
  constexpr std::array<unsigned char, 12> kCode{0xfe, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
  char* code = map_page(PROT_READ | PROT_WRITE | PROT_EXEC);
  std::memcpy(code, kCode.data(), kCode.size());
  bench.run([code] { return call(code); });
}
