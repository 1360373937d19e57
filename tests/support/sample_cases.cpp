// Real cases for the tests. Those that read the variable SIZE do that much work.

#include <driftgate/driftgate.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <fstream>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <random>
#include <span>
#include <stdexcept>
#include <thread>
#include <utility>

#include "support/knob.h"

using driftgate::keep;
using driftgate::Options;
using driftgate::test::knob;

namespace {

/// Exactly 2 instructions a turn on x86-64.
[[gnu::noinline]] void spin(std::size_t turns) {
#ifdef __x86_64__
  asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
#else
  for (; turns != 0; --turns) {
    keep(turns);
  }
#endif
}

[[gnu::noinline]] void planted_work(std::size_t turns) {
  for (; turns != 0; --turns) {
    keep(turns);
  }
}

[[gnu::noinline]] void outer(std::size_t turns) {
  spin(turns);
  keep(turns);
}

/// A thread that sleeps until it is given work.
class Helper {
 public:
  Helper() {
    std::thread([this] {
      for (;;) {
        turns_.wait(0);
        spin(turns_);
        turns_ = 0;
        turns_.notify_all();
      }
    }).detach();
  }

  void run(unsigned turns) {
    turns_ = turns;
    turns_.notify_all();
    turns_.wait(turns);
  }

 private:
  std::atomic<unsigned> turns_ = 0;
};

void expect(bool condition, const char* what) {
  if (!condition) {
    throw std::logic_error(what);
  }
}

/// As many more cases as NEIGHBOURS says, whose declarations also stir the heap.
Options neighbours() {
  std::vector<driftgate::AxisValue> values;
  while (values.size() <= knob("NEIGHBOURS", 0)) {
    values.emplace_back(std::string(values.size() + 1, 'x'));
  }
  return Options().axis("n", values);
}

}  // namespace

// ---- Known work

DRIFTGATE_CASE("work/empty") {
  bench.run([] {});
}

DRIFTGATE_CASE("work/spin") {
  bench.run([turns = knob(), extra = knob("PLANT", 0)] {
    spin(turns);
    if (extra != 0) {
      planted_work(extra);
    }
  });
}

DRIFTGATE_CASE("work/allocate") {
  bench.run([bytes = knob()] {
    const std::vector<char> first(bytes);
    keep(first);
    return std::make_unique<std::array<char, 28>>();
  });
}

DRIFTGATE_CASE("work/copy") {
  const std::vector<char> from(knob(), 'x');
  std::vector<char> to(from.size());
  bench.bytes(from.size());
  bench.run([&] { return std::memcpy(to.data(), from.data(), from.size()); });
}

DRIFTGATE_CASE("work/regrown") {
  bench.run([] {
    std::vector<char> bytes;
    for (std::size_t size = 64; size <= 4096; size *= 2) {
      bytes.resize(size);
    }
    return bytes;
  });
}

DRIFTGATE_CASE("work/neighbour", neighbours()) {
  bench.run([] {});
}

DRIFTGATE_CASE("work/file") {
  std::FILE* file = std::tmpfile();
  bench.run([fd = ::fileno(file), written = off_t{0}]() mutable {
    written += ::write(fd, "x", 1);
    expect(::lseek(fd, 0, SEEK_CUR) == written, "another process has written too");
  });
  expect(std::fclose(file) == 0, "the file is lost");
}

DRIFTGATE_CASE("work/shared_memory") {
  auto* shared = static_cast<int*>(
      ::mmap(nullptr, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  bench.run([shared, own = 0]() mutable {
    expect(++*shared == ++own, "another process has counted too");
  });
}

DRIFTGATE_CASE("work/child") {
  bench.run([] {
    const pid_t child = ::fork();
    if (child == 0) {
      spin(1000);
      ::_exit(0);
    }
    int status = 1;
    ::waitpid(child, &status, 0);
    expect(status == 0, "the child has failed");
  });
}

DRIFTGATE_CASE("work/reset") {
  bool fresh = false;
  bench.reset([&, turns = knob()] {
    spin(turns);
    keep(std::vector<char>(turns));
    fresh = true;
  });
  bench.run([&] { expect(std::exchange(fresh, false), "the reset step did not run"); });
}

DRIFTGATE_CASE("work/dataset") {
  // Only the last sample does any work.
  bench.run_each(knob("SAMPLES", 5),
                 [last = knob("SAMPLES", 5) - 1, size = knob("SIZE", 1000)](std::size_t sample) {
                   if (std::cmp_equal(sample, last)) {
                     spin(size);
                     driftgate::keep(std::make_unique<std::array<char, 100>>().get());
                   }
                 });
}

DRIFTGATE_CASE("work/first_call") {
  bench.run(
      [turns = knob(), first = true]() mutable { spin(std::exchange(first, false) ? turns : 10); });
}

DRIFTGATE_CASE("work/periodic") {
  bench.run([turns = knob(), period = knob("PERIOD", 8), calls = 0U]() mutable {
    spin(++calls % period == 0 ? turns : 10);
  });
}

DRIFTGATE_CASE("work/growing") {
  std::vector<std::array<char, 64>> items;
  bench.run([&] { items.emplace_back(); });
}

DRIFTGATE_CASE("work/padded_periodic") {
  bench.run([turns = knob(), calls = 0]() mutable { spin(++calls % 50 == 0 ? turns : 5000); });
}

DRIFTGATE_CASE("work/masked") {
  bench.run([] {
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    spin(100);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  });
}

DRIFTGATE_CASE("work/nested") {
  bench.run([turns = knob()] { outer(turns); });
}

/// Holds a lock for each call, and notes in `turns` when another process has made the one before.
DRIFTGATE_CASE("work/alternates") {
  const int file = ::open("last", O_RDWR | O_CREAT, 0600);
  bench.run([file, self = ::getpid()] {
    expect(::flock(file, LOCK_EX | LOCK_NB) == 0, "both sides run at once");
    if (pid_t last = 0; ::pread(file, &last, sizeof last, 0) < 0 || last != self) {
      std::ofstream("turns", std::ios::app) << self << '\n';
      keep(::pwrite(file, &self, sizeof self, 0));
    }
    spin(100'000);
    ::flock(file, LOCK_UN);
  });
}

DRIFTGATE_CASE("work/ranged") {
  bench.run([] {
    for (int i = 0; i < 3; ++i) {
      DRIFTGATE_RANGE("a <range>");
      spin(100);
    }
  });
}

#ifdef __x86_64__
DRIFTGATE_CASE("work/avx512") {
  bench.run([] {
    spin(200'000);
    asm volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0" : : : "xmm0");  // vpxord zmm0
  });
}
#endif

DRIFTGATE_CASE("work/pointer_map") {
  std::vector<std::unique_ptr<int>> keys;
  keys.reserve(40);
  for (int i = 0; i < 40; ++i) {
    keys.push_back(std::make_unique<int>());
  }
  bench.run([&] {
    std::map<std::size_t, int> buckets;
    for (const auto& key : keys) {
      ++buckets[reinterpret_cast<std::uintptr_t>(key.get()) % 1009];
    }
    keep(std::getenv("NOT_SET"));
    keep(std::chrono::steady_clock::now());
    return buckets;
  });
}

DRIFTGATE_CASE("work/random") {
  bench.run([turns = 100 + (std::random_device{}() % 1000)] { spin(turns); });
}

DRIFTGATE_CASE("work/new_thread") {
  bench.run([turns = knob()] { std::thread(spin, turns).join(); });
}

DRIFTGATE_CASE("work/pool") {
  static auto* helper = new Helper;
  bench.run([turns = knob(), pooled = knob("POOLED", 1) != 0] {
    pooled ? helper->run(static_cast<unsigned>(turns)) : spin(turns);
  });
}

DRIFTGATE_CASE("work/threads", Options().threads({1, 3})) {
  expect(knob("OMP_NUM_THREADS") == static_cast<std::size_t>(bench.threads()), "wrong pool size");
  bench.run([] { spin(10); });
}

// ---- The shim's functions, against what the C standard says of them

// NOLINTBEGIN(cppcoreguidelines-no-malloc,bugprone-suspicious-realloc-usage)
DRIFTGATE_CASE("shim/bytes") {
  std::minstd_rand random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::array<char, 200> actual{};
    for (char& c : actual) {
      c = static_cast<char>(random());
    }
    const auto before = actual;
    const std::size_t count = random() % 100;
    const std::size_t from = random() % 100;
    const std::size_t to = random() % 100;
    const bool fills = trial % 2 == 0;
    fills ? std::memset(&actual.at(to), 7, count)
          : std::memmove(&actual.at(to), &actual.at(from), count);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const bool inside = i >= to && i < to + count;
      expect(inside ? actual.at(i) == (fills ? 7 : before.at(i - to + from))
                    : actual.at(i) == before.at(i),
             "memmove or memset");
    }
  }
  const std::string text =
      "ab\xff"
      "cab";
  const char* start = text.c_str();
  expect(std::strlen(start) == 6 && ::strnlen(start, 4) == 4, "strlen");
  expect(std::strcmp(start, "ab\x01") > 0 && std::strcmp("ab", start) < 0, "strcmp");
  expect(std::strncmp(start, "abc", 2) == 0 && std::memcmp(start, "abc", 3) > 0, "strncmp");
  expect(std::strchr(start, 'b') == start + 1 && std::strrchr(start, 'b') == start + 5, "strchr");
  expect(std::strchr(start, 0) == start + 6 && std::strchr(start, 'z') == nullptr, "strchr's end");
  expect(std::memchr(start, 0xff, 6) == start + 2 && std::memchr(start, 'c', 3) == nullptr,
         "memchr");
  std::array<char, 8> copy{'?', '?', '?', '?', '?', '?', '?', '?'};
  std::strncpy(copy.data(), &text.at(4), 4);
  expect(copy == std::array<char, 8>{'a', 'b', 0, 0, '?', '?', '?', '?'}, "strncpy");
  expect(std::strspn(start, "ba") == 2 && std::strcspn(start, "c\xff") == 2, "strspn");
  expect(std::strpbrk(start, "zc") == start + 3 && std::strpbrk(start, "z") == nullptr, "strpbrk");
  expect(std::strstr(start, "cab") == start + 3 && std::strstr(start, "") == start &&
             std::strstr(start, "abc") == nullptr,
         "strstr");
  expect(std::string_view(std::strncat(copy.data(), start + 3, 2)) == "abca", "strncat");
  expect(::stpncpy(copy.data(), start + 4, 4) == &copy.at(2), "stpncpy");
  expect(::rawmemchr(start, 'c') == start + 3 && std::wcslen(L"wide") == 4, "rawmemchr or wcslen");
  bench.run([] { spin(1); });
}

DRIFTGATE_CASE("shim/heap") {
  std::minstd_rand random(2);
  std::array<std::pair<char*, std::size_t>, 64> blocks{};
  for (int trial = 0; trial < 4000; ++trial) {
    const std::size_t slot = random() % blocks.size();
    auto& [block, bytes] = blocks.at(slot);
    const auto mark = static_cast<char>(slot + 1);
    const std::size_t wanted = 1 + (random() % (std::size_t{1} << (random() % 17)));
    expect(std::count(block, block + bytes, mark) == std::ssize(std::span(block, bytes)),
           "overlap");
    if (trial % 3 == 0) {
      block = static_cast<char*>(std::realloc(block, wanted));
      expect(bytes == 0 || block[std::min(bytes, wanted) - 1] == mark, "realloc");
    } else if (trial % 3 == 1) {
      std::free(block);
      block = static_cast<char*>(std::calloc(wanted, 1));
      expect(block[0] == 0 && block[wanted - 1] == 0, "calloc");
    } else {
      std::free(block);
      const std::size_t alignment = std::size_t{16} << (random() % 10);
      block = static_cast<char*>(::memalign(alignment, wanted));
      expect(reinterpret_cast<std::uintptr_t>(block) % alignment == 0, "memalign");
    }
    bytes = wanted;
    expect(::malloc_usable_size(block) >= bytes, "malloc_usable_size");
    std::memset(block, mark, bytes);
  }
  const std::size_t huge = knob("HUGE", SIZE_MAX / 4);
  expect(std::malloc(huge) == nullptr && std::calloc(huge, 64) == nullptr, "a huge request");
  bench.run([] { return std::vector<char>(std::size_t{20} << 20U); });
}
// NOLINTEND(cppcoreguidelines-no-malloc,bugprone-suspicious-realloc-usage)

// ---- Misbehaviour

DRIFTGATE_CASE("bad/setup_throws") { throw std::runtime_error("no such model"); }

DRIFTGATE_CASE("bad/body_throws") {
  bench.run([calls = 0]() mutable { expect(++calls < 5, "out of range"); });
}

DRIFTGATE_CASE("bad/swallows") {
  try {
    bench.run([] { expect(false, "hidden"); });
  } catch (const std::logic_error& error) {
    std::cerr << error.what();
  }
}

DRIFTGATE_CASE("bad/crashes") {
  bench.run([] {
    std::cerr << "last words\n";
    return std::raise(SIGSEGV);
  });
}

DRIFTGATE_CASE("bad/exits") {
  bench.run([] { std::_Exit(0); });
}

namespace {

void hang(driftgate::Bench& bench) {
  bench.run([] {
    std::ofstream("pid") << ::getpid();
    return ::pause();
  });
}

}  // namespace

DRIFTGATE_CASE("bad/hangs", Options().timeout(0.3)) { hang(bench); }
DRIFTGATE_CASE("bad/hangs_long") { hang(bench); }

DRIFTGATE_CASE("bad/never_runs") {}

DRIFTGATE_CASE("bad/runs_twice") {
  bench.run([] { spin(1); });
  bench.run([] { spin(2); });
}

DRIFTGATE_CASE("bad/axis") { keep(bench.axis("n")); }

DRIFTGATE_CASE("bad/work") { bench.items(std::numeric_limits<double>::quiet_NaN()); }

DRIFTGATE_CASE("bad/threshold", Options().threshold("instrucions", "1%")) {
  bench.run([] { spin(1); });
}

DRIFTGATE_CASE("noisy/prints") {
  std::cout << R"({"type":"failure","message":"from stdout"})" << std::string(200'000, '.')
            << "the end\n";
  bench.run([] { spin(1); });
}
