// Bodies whose cost is easy to miss, or to see where there is none. The variable CHANGED turns each
// into its dearer version.

#include <dlfcn.h>
#include <driftgate/driftgate.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <mutex>
#include <semaphore>
#include <thread>
#include <utility>

#include "engine/known_work.h"
#include "support/knob.h"

using driftgate::keep;
using driftgate::test::expect;
using driftgate::test::knob;
using driftgate::test::spin;
using namespace std::chrono_literals;

namespace {

bool changed() { return knob("CHANGED", 0) != 0; }

/// Starts before main, and blocks every signal that it can.
class EarlyPool {
 public:
  EarlyPool() {
    std::thread([this] {
      sigset_t all;
      ::sigfillset(&all);
      ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
      for (;; done_.release()) {
        wanted_.acquire();
        spin(turns_);
      }
    }).detach();
  }

  void run(std::size_t turns) {
    turns_ = turns;
    wanted_.release();
    done_.acquire();
  }

 private:
  std::size_t turns_ = 0;
  std::binary_semaphore wanted_{0};
  std::binary_semaphore done_{0};
};
EarlyPool* const early_pool = knob("EARLY_POOL", 0) != 0 ? new EarlyPool : nullptr;

void await(pid_t child) {
  int status = 1;
  expect(::waitpid(child, &status, 0) == child && status == 0, "the child has failed");
}

/// With an empty environment.
void run_program(const char* program, std::size_t turns) {
  std::string name = program;
  std::string argument = std::to_string(turns);
  std::array<char*, 3> arguments{name.data(), argument.data(), nullptr};
  pid_t child = 0;
  expect(::posix_spawn(&child, program, nullptr, nullptr, arguments.data(), &arguments[2]) == 0,
         "the program does not start");
  await(child);
}

std::size_t handler_turns = 0;

}  // namespace

// ---- Calls that differ

DRIFTGATE_CASE("three_in_four") {
  bench.run([dear = changed() ? 8960U : 8000U, call = 0U]() mutable {
    spin(++call % 4 == 0 ? 8000 : dear);
  });
}

DRIFTGATE_CASE("every_other") {
  bench.run([dear = changed() ? 76'000'000U : 4'000'000U, call = 0U]() mutable {
    spin(++call % 2 == 0 ? dear : 4'000'000);
  });
}

DRIFTGATE_CASE("every_thousandth") {
  bench.run([dear = changed() ? 8'000'000U : 8000U, call = 0U]() mutable {
    spin(++call % 1000 == 0 ? dear : 8000);
  });
}

DRIFTGATE_CASE("memoised") {
  bench.run([turns = changed() ? 100'000U : 10'000U, first = true]() mutable {
    spin(std::exchange(first, false) ? turns : 10);
  });
}

/// Every other process takes the dearer path.
DRIFTGATE_CASE("two_paths") {
  std::ofstream processes("processes", std::ios::app | std::ios::ate);
  const bool dear = changed() && processes.tellp() % 2 == 0;
  processes << (changed() ? "x" : "") << std::flush;
  bench.run([turns = dear ? 1200U : 60U] { spin(turns); });
}

// ---- Work that is not the calling thread's instructions

DRIFTGATE_CASE("sleep") {
  bench.run([sleeps = changed()] {
    spin(50);
    return sleeps ? ::usleep(1000) : 0;
  });
}

DRIFTGATE_CASE("timed_wait") {
  std::mutex mutex;
  std::condition_variable never;
  bench.run([&, waits = changed()] {
    spin(1'000'000);
    std::unique_lock lock(mutex);
    return waits && never.wait_for(lock, 1ms, [] { return false; });
  });
}

DRIFTGATE_CASE("forked_child") {
  bench.run([turns = knob()] {
    const pid_t child = ::fork();
    if (child == 0) {
      spin(turns);
      keep(std::malloc(1));
      ::_exit(0);
    }
    await(child);
  });
}

DRIFTGATE_CASE("child_of_setup") {
  std::array<int, 2> requests{};
  std::array<int, 2> replies{};
  expect(::pipe(requests.data()) + ::pipe(replies.data()) == 0, "no pipes");
  char byte = 0;
  if (::fork() == 0) {
    ::close(requests[1]);
    for (const std::size_t turns = knob(); ::read(requests[0], &byte, 1) == 1;) {
      spin(turns);
      keep(::write(replies[1], &byte, 1));
    }
    ::_exit(0);
  }
  bench.run([&] { return ::write(requests[1], &byte, 1) + ::read(replies[0], &byte, 1); });
}

DRIFTGATE_CASE("program") {
  bench.run([turns = knob()] { run_program(CHILD_PROGRAM, turns); });
}

DRIFTGATE_CASE("static_program") {
  bench.run([] { run_program(STATIC_PROGRAM, 10'000'000); });
}

DRIFTGATE_CASE("shell") {
  bench.run([command = "'" CHILD_PROGRAM "' " + std::to_string(knob()) + " && true"] {
    expect(std::system(command.c_str()) == 0, "the shell has failed");  // NOLINT(*-processor)
  });
}

DRIFTGATE_CASE("own_preload") {
  bench.run([] {
    // NOLINTNEXTLINE(*-processor)
    expect(std::system("LD_PRELOAD=libm.so.6 grep -q libm.so /proc/self/maps") == 0, "no preload");
  });
}

/// The setup has a helper, by fork and exec, that goes on working during the calls.
DRIFTGATE_CASE("static_helper") {
  if (::fork() == 0) {
    ::execl(STATIC_PROGRAM, STATIC_PROGRAM, "1000000", "again", nullptr);
    ::_exit(1);
  }
  bench.run([] { return ::usleep(100'000); });
}

DRIFTGATE_CASE("static_first_call") {
  bench.run([first = true]() mutable {
    std::exchange(first, false) ? run_program(STATIC_PROGRAM, 1000) : spin(100'000);
  });
}

DRIFTGATE_CASE("thread_after_child") {
  bench.run([call = 0]() mutable {
    ++call == 1 ? run_program(CHILD_PROGRAM, 300'000'000) : spin(10'000);
    if (call == 10) {
      std::thread(spin, 1).join();
    }
  });
}

/// No call waits for its work, of which the first has far more.
DRIFTGATE_CASE("left_behind") {
  bench.run([first = true]() mutable {
    std::thread(spin, std::exchange(first, false) ? 1'000'000'000 : 5'000'000).detach();
  });
}

DRIFTGATE_CASE("handler") {
  handler_turns = knob();
  expect(std::signal(SIGUSR1, [](int /*signal*/) { spin(handler_turns); }) != SIG_ERR, "signal");
  bench.run([] { return std::raise(SIGUSR1); });
}

DRIFTGATE_CASE("early_pool") {
  bench.run([turns = knob()] { early_pool->run(turns); });
}

// ---- Memory

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
DRIFTGATE_CASE("zeroed") {
  bench.run([bytes = knob("SIZE", 64U << 20U), eager = changed()] {
    void* memory = eager ? std::memset(std::malloc(bytes), 0, bytes) : std::calloc(bytes, 1);
    auto* first = static_cast<volatile char*>(memory);
    expect(first[0] == 0 && first[bytes - 1] == 0, "it is not zero");
    first[0] = 1;
    first[bytes - 1] = 1;
    std::free(memory);
  });
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  expect(changed() || pages < 50'000, "the untouched pages take up memory");
}

DRIFTGATE_CASE("deepbound") {
  void* plugin = ::dlopen(DEEPBOUND_PLUGIN, RTLD_NOW | RTLD_DEEPBIND);
  auto* allocate = reinterpret_cast<void* (*)()>(::dlsym(plugin, "plugin_allocate"));
  auto* release = reinterpret_cast<void (*)(void*)>(::dlsym(plugin, "plugin_free"));
  release(std::malloc(100));
  std::free(allocate());
  bench.run([&] { std::free(allocate()); });
}
// NOLINTEND(cppcoreguidelines-no-malloc)

// ---- Unchanged code, in changing surroundings

DRIFTGATE_CASE("local_time") {
  bench.run([] {
    const std::time_t moment = 1'700'000'000;
    std::array<char, 64> text{};
    return std::strftime(text.data(), text.size(), "%c %Z", std::localtime(&moment));
  });
}

/// The format lies OFFSET bytes into a page, as it might after any edit.
DRIFTGATE_CASE("placed_text") {
  auto& page = *new (std::align_val_t{4096}) std::array<char, 8192>;
  const char* format =
      std::strcpy(&page.at(knob("OFFSET", 0)), "the text is %s, and no more");  // NOLINT
  bench.run([format] {
    std::array<char, 64> text{};
    return std::snprintf(text.data(), text.size(), format, format + 20) +
           std::strspn(format, "the ");
  });
}

/// UNRELATED moves the table, as an edit elsewhere would.
DRIFTGATE_CASE("placed_table") {
  static std::array<char, 4096> data{};
  bench.run([table = &data.at(knob("UNRELATED", 0)), turns = changed() ? 3000U : 1000U] {
    spin(turns + ((reinterpret_cast<std::uintptr_t>(table) / 16) % 128));
  });
}

/// SLOWED stands for a busy core: it makes each call take longer with no more instructions.
DRIFTGATE_CASE("flushes") {
  using Clock = std::chrono::steady_clock;
  bench.run([last = Clock::now(), period = 120'000us / knob("SLOWED", 1),
             turns = changed() ? 80'000U : 8000U]() mutable {
    spin(turns);
    if (Clock::now() - last > period) {
      spin(1'000'000);
      last = Clock::now();
    }
  });
}
