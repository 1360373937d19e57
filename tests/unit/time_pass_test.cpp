#include "worker/time_pass.h"

#include "support/check.h"

namespace driftgate::test {
namespace {

/// Time passes only when a test says so, and by 20 ns for each look at the clock.
struct Timeline {
  double now = 0;

  template <class Body>
  double time(Body body, std::function<void()> reset = {}) {
    auto nothing = [] {};
    protocol::RunPass request;
    request.metrics = {"time"};
    const worker::Subject subject{detail::loop_over(body), detail::loop_over(nothing),
                                  std::move(reset)};
    return worker::time_pass(subject, request, [this] { return now += 20; }).readings.at(0).value;
  }
};

}  // namespace

TEST_CASE("bodies from a nanosecond to ten seconds are timed in few calls") {
  for (const double cost : {1.0, 100.0, 3e4, 2e6, 1e10}) {
    Timeline line;
    CHECK_THAT(line.time([&] { line.now += cost; }), near(cost, cost * 1e-3));
    CHECK(line.now < 150e6 + (3 * cost));
  }
}

TEST_CASE("a slow first call, a warm-up and disturbances leave the time alone") {
  Timeline line;
  int calls = 0;
  const auto body = [&] {
    ++calls;
    line.now += (calls == 1 ? 1e9 : 0) + (calls < 500 ? 1e4 : 0) + (calls % 700 == 0 ? 5e6 : 0);
    line.now += 1e4;
  };
  CHECK_THAT(line.time(body), near(1e4, 10));
}

TEST_CASE("the warm-up lasts until the times settle, whichever way they move") {
  for (const double first : {3e4, 5e3}) {
    Timeline line;
    const auto body = [&] {
      line.now += 1e4 + ((first - 1e4) * std::max(1 - (line.now / 300e6), 0.0));
    };
    CHECK_THAT(line.time(body), near(1e4, 10));
  }
  Timeline restless;
  restless.time([&] { restless.now += 1e4 + (restless.now / 1e3); });
  CHECK(restless.now < 3e9);
}

TEST_CASE("neither the reset step nor the clock is timed") {
  Timeline line;
  CHECK_THAT(line.time([&] { line.now += 50; }, [&] { line.now += 1e5; }), near(50));
  CHECK(line.now < 150e6);
}

}  // namespace driftgate::test
