#include "report/progress.h"

#include <utility>

#include "core/text.h"
#include "gate/compare.h"
#include "runner/forecast.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

using report::Progress;
using report::ProgressStyle;
using enum Activity::Phase;

/// A display, and a clock that only the test moves.
struct Screen {
  std::string written;
  std::size_t columns = 120;
  double now = 0;

  report::ProgressDevice device() {
    return {.write = [this](std::string_view text) { written += text; },
            .columns = [this] { return columns; },
            .seconds = [this] { return now; }};
  }

  std::string take() { return std::exchange(written, {}); }
};

std::string drawn(const std::string& line) { return "\r\033[K\033[?7l" + line + "\033[?7h"; }

}  // namespace

TEST_CASE("a terminal has one line, with the phase and the time left of all the steps") {
  Screen screen;
  {
    Progress progress({.style = ProgressStyle::Line, .steps = 2}, screen.device());
    progress.start("a");
    screen.take();
    progress.show({.phase = Setup});
    CHECK(screen.take() == drawn("[....................] 1/2 a: setup"));
    screen.now = 10;
    progress.show({.phase = Timing, .process = 2, .processes = 8, .seconds_left = 30});
    CHECK(screen.take() ==
          drawn("[....................] 1/2 a: timing, process 2 of 8 (about 70 s left)"));
    screen.now = 600;
    progress.start("b\033");
    CHECK_THAT(screen.take(),
               has("[##########..........] 2/2 b") && has("(about 10 min left)") && !has("b\033"));
    progress.show({.phase = Counting, .process = 1, .processes = 3, .seconds_left = 7260});
    CHECK_THAT(screen.take(), has("counting, process 1 of 3 (about 2 h 1 min left)"));
    progress.tell("said\n");
    CHECK(screen.take() == "\r\033[Ksaid\n");
    screen.now = 2000;
    progress.show({.phase = Inspecting});
    CHECK_THAT(screen.take(), has("inspecting") && !has("left"));
  }
  CHECK(screen.take() == "\r\033[K");
}

TEST_CASE("a narrow terminal loses the bar and the start of the name, and keeps the phase") {
  Screen screen{.written = "", .columns = 31};
  Progress progress({.style = ProgressStyle::Line}, screen.device());
  progress.start("mm/n=64");
  screen.take();
  progress.show({.phase = Setup});
  CHECK(screen.take() == drawn("1/1 mm/n=64: setup"));
  progress.start("a/long/name/in/µµµµµµ/n=64");
  screen.take();
  progress.show({.phase = Setup});
  CHECK(screen.take() == drawn("2/2 ...µµµµµ/n=64: setup"));
  screen.columns = 1;
  progress.show({.phase = Setup});
  CHECK(screen.take() == drawn("2/2 ...: setup"));
}

TEST_CASE("a log hears nothing of quick tests, and of a long one now and then") {
  Screen screen;
  Progress progress({.style = ProgressStyle::Log, .steps = 4}, screen.device());
  for (int quick = 0; quick < 3; ++quick) {
    progress.start("quick");
    progress.show({.phase = Timing, .process = 1, .processes = 1});
    screen.now += 4;
    progress.make_room();
  }
  CHECK(screen.written.empty());

  progress.start("long");
  for (std::size_t process = 1; process <= 24; ++process) {
    progress.show({Timing, process, 24, 2, 2 * static_cast<double>(25 - process)});
    screen.now += 2;
  }
  progress.show({Counting, 1, 3, 30, 90});
  CHECK(split(screen.written, '\n') ==
        std::vector<std::string>{
            "[###############.....] 4/4 long: timing, process 3 of 24 (about 44 s left)",
            "[###############.....] 4/4 long: timing, process 10 of 24 (about 30 s left)",
            "[###############.....] 4/4 long: timing, process 17 of 24 (about 16 s left)",
            "[###############.....] 4/4 long: timing, process 24 of 24 (about 2 s left)",
            "[###############.....] 4/4 long: counting, process 1 of 3 (about 90 s left)"});
}

TEST_CASE("a search's first build does not count towards its time left") {
  Screen screen;
  Progress progress({.style = ProgressStyle::Log, .logs_every_step = true}, screen.device());
  progress.start("good");
  progress.show({.phase = Building});
  screen.now = 3000;
  progress.show({.phase = Setup});
  screen.now += 10;
  progress.start("bad");
  progress.show({.phase = Building});
  screen.now += 30;
  progress.show({.phase = Setup});
  progress.expect_further_steps(3);
  screen.take();
  progress.start("middle");
  CHECK(screen.take() == "[########............] 3/5 middle (about 60 s left)\n");
}

TEST_CASE("the processes that are left follow from the gate's own rules") {
  const runner::WantsMore incomplete = [](const gate::Expectation& /*expected*/,
                                          const gate::Evidence& evidence) {
    return evidence.measurement && !gate::is_complete(*evidence.measurement);
  };
  const auto left = [&](const char* metric, const std::vector<double>& samples,
                        const char* failure = "") {
    gate::Expectation expected;
    expected.metric = &metric_named(metric);
    gate::Evidence evidence;
    evidence.failure = failure;
    if (!samples.empty()) {
      Measurement& so_far = evidence.measurement.emplace();
      so_far.metric = metric;
      so_far.kind = expected.metric->kind;
      so_far.samples = samples;
    }
    return runner::processes_left(expected, evidence, incomplete);
  };
  CHECK(left("time", {}) == 8);
  CHECK(left("time", {5, 6, 7}) == 5);
  CHECK(left("allocations", {5, 5}) == left("allocations", {}) - 2);
  CHECK(left("allocations", {5, 6}) == 6);
  CHECK(left("time", {5}, "it crashed") == 0);
}

TEST_CASE("each phase goes at its own pace, or until it has one, at the other's") {
  CHECK_FALSE(runner::next_activity(Timing, {.left = 8}, {.left = 3}).seconds_left);
  const Activity timing =
      runner::next_activity(Timing, {.done = 2, .seconds = 4, .left = 6}, {.left = 3});
  CHECK(timing.process == 3);
  CHECK(timing.processes == 8);
  CHECK(timing.seconds_left == 18);
  const Activity counting = runner::next_activity(Counting, {.done = 8, .seconds = 16},
                                                  {.done = 1, .seconds = 10, .left = 2});
  CHECK(counting.process_seconds == 10);
  CHECK(counting.seconds_left == 20);
}

}  // namespace driftgate::test
