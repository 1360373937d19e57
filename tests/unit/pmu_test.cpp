#include "worker/pmu.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#include "support/check.h"

namespace driftgate::test {

// Most virtual machines have no hardware events. Page faults go through the same calls.
TEST_CASE("a perf event is counted for each call, without the reset step") {
  constexpr std::size_t kPage = 4096;
  const auto touch = [](std::size_t pages) {
    void* memory =
        ::mmap(nullptr, pages * kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (std::size_t page = 0; page < pages; ++page) {
      static_cast<volatile char*>(memory)[page * kPage] = 1;
    }
    ::munmap(memory, pages * kPage);
  };
  auto body = [&] { touch(3); };
  const worker::Subject subject{
      .body = detail::loop_over(body), .empty = {}, .reset = [&] { touch(7); }};
  const std::array events{
      worker::PerfEvent{"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
      worker::PerfEvent{"nonsense", PERF_TYPE_SOFTWARE, 12345},
      worker::PerfEvent{"unwanted", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
  protocol::RunPass request;
  request.metrics = {"faults", "nonsense"};

  const auto readings = worker::read_perf_events(subject, request, events, 100);
  REQUIRE(readings.size() == 2);
  CHECK(readings[0].status == protocol::ReadingStatus::Unavailable);
  if (readings[1].status == protocol::ReadingStatus::Unavailable) {
    SKIP(readings[1].note);
  }
  CHECK_THAT(readings[1].value, near(3, 0.1));
}

}  // namespace driftgate::test
