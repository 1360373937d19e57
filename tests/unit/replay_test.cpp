#include "worker/gpu/replay.h"

#include <driftgate/range.h>

#include "support/check.h"
#include "support/scripted_gpu.h"
#include "worker/ranges.h"
#include "worker/time_pass.h"

namespace driftgate::test {
namespace {

struct Device {
  ScriptedGpu gpu;
  worker::Clock clock = [this] { return gpu.now += 1000; };
  bool cold = false;

  template <class Body>
  worker::Subject subject(Body& body) {
    return {.body = detail::loop_over(body),
            .empty = {},
            .flush = cold ? [this] { gpu.flush_cache(); } : worker::Work{},
            .gpu = &gpu};
  }

  template <class Body>
  protocol::Reading replay(Body body) {
    return worker::replay_time(subject(body), clock);
  }
};

TEST_CASE("a short kernel is unrolled until the events no longer matter") {
  for (const double cost : {1500.0, 7000.0, 90'000.0, 3e7}) {
    Device device;
    const auto reading = device.replay([&] { device.gpu.launch("k", cost); });
    CHECK_THAT(reading.value, near(cost, cost * 0.002));
    CHECK(reading.method == "graph");
    CHECK(device.gpu.now < 150e6 + (30 * cost));
  }
}

TEST_CASE("a delay on the host, and a first call's kernels, stay out of a replay") {
  Device device;
  bool tuned = false;
  auto body = [&] {
    device.gpu.now += 50'000;
    if (!std::exchange(tuned, true)) {
      device.gpu.launch("autotune", 1e6);
    }
    device.gpu.launch("k", 10'000);
  };
  CHECK_THAT(device.replay(body).value, near(10'000, 20));
}

TEST_CASE("a cold time is a method of its own, and never holds the flush") {
  Device device;
  device.cold = true;
  const auto reading = device.replay([&] { device.gpu.launch("k", 20'000); });
  CHECK_THAT(reading.value, near(40'000, ScriptedGpu::kEventNs + ScriptedGpu::kResolutionNs));
  CHECK(reading.method == "graph, cold");
}

TEST_CASE("throttled samples are dropped") {
  Device device;
  device.gpu.speed = [](double now) { return now > 40e6 && now < 400e6 ? 0.5 : 1; };
  CHECK_THAT(device.replay([&] { device.gpu.launch("k", 1e5); }).value, near(1e5, 200));
}

TEST_CASE("a GPU that stays throttled gives no figure, in bounded time") {
  Device device;
  device.gpu.speed = [](double now) { return now > 20e6 ? 0.5 : 1; };
  const auto reading = device.replay([&] { device.gpu.launch("k", 1e5); });
  CHECK(reading.status == protocol::ReadingStatus::Disturbed);
  CHECK_THAT(reading.note, has("1000 of 2000 MHz") && has("nvidia-smi -lgc"));
  CHECK(device.gpu.now < 3e9);
}

TEST_CASE("a clock that is locked low is no throttling") {
  Device device;
  device.gpu.speed = [](double /*now*/) { return 0.5; };
  CHECK_THAT(device.replay([&] { device.gpu.launch("k", 1e5); }).value, near(2e5, 400));
}

TEST_CASE("ranges are timed on both clocks and sent to NVTX, but not while the body is timed") {
  Device device;
  auto body = [&] {
    DRIFTGATE_RANGE("outer");
    for (const double cost : {10'000, 30'000}) {
      DRIFTGATE_RANGE("inner");
      device.gpu.launch("k", cost);
    }
  };
  device.replay(body);
  CHECK(device.gpu.nvtx.empty());

  const auto ranges = worker::time_ranges(device.subject(body), device.clock);
  REQUIRE(ranges.size() == 4);
  CHECK((ranges[0].name == "outer" && !ranges[0].on_gpu && ranges[0].count == 1));
  CHECK((ranges[3].name == "inner" && ranges[3].on_gpu && ranges[3].count == 2));
  CHECK(ranges[3].most - ranges[3].least == 20'000);
  CHECK(ranges[3].total == ranges[3].most + ranges[3].least);
  device.gpu.nvtx.resize(6);
  CHECK(device.gpu.nvtx ==
        std::vector<std::string>{"outer", "inner", "end", "inner", "end", "end"});
}

}  // namespace
}  // namespace driftgate::test
