#include "worker/cuda/activity.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>

#include "support/check.h"

namespace driftgate::test {
namespace {

struct Records {
  worker::ActivityReader reader;

  template <class Record>
  void add(CUpti_ActivityKind kind, Record record) {
    record.kind = kind;
    reader.read(reinterpret_cast<const CUpti_Activity&>(record));
  }

  void kernel(const char* name, std::uint64_t start, std::uint64_t end) {
    CUpti_ActivityKernel10 record{};
    record.name = name;
    record.start = start;
    record.end = end;
    record.gridX = 4, record.gridY = 3, record.gridZ = 2;
    record.blockX = 32, record.blockY = 8, record.blockZ = 1;
    record.registersPerThread = 40;
    add(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, record);
  }

  void call(CUpti_ActivityKind kind, CUpti_CallbackId id, std::uint64_t start = 1,
            std::uint64_t end = 2, std::uint32_t thread = 1) {
    CUpti_ActivityAPI record{};
    record.cbid = id;
    record.start = start;
    record.end = end;
    record.threadId = thread;
    add(kind, record);
  }
};

constexpr auto kRuntime = CUPTI_ACTIVITY_KIND_RUNTIME;
constexpr auto kDriver = CUPTI_ACTIVITY_KIND_DRIVER;

std::uint64_t syncs_of(CUpti_ActivityKind kind, CUpti_CallbackId id) {
  Records records;
  records.call(kind, id);
  return records.reader.finish().syncs;
}

TEST_CASE("kernels and memsets are listed in the order of their start") {
  Records records;
  records.kernel("last", 900, 1000);
  CUpti_ActivityMemset4 fill{};
  fill.start = 500;
  fill.end = 520;
  records.add(CUPTI_ACTIVITY_KIND_MEMSET, fill);
  records.kernel("first", 100, 350);
  const auto launches = records.reader.finish().launches;
  REQUIRE(launches.size() == 3);
  CHECK(launches[0].kernel == "first");
  CHECK(launches[0].nanoseconds == 250);
  CHECK(launches[0].grid == std::array{4, 3, 2});
  CHECK(launches[0].block == std::array{32, 8, 1});
  CHECK(launches[0].registers == 40);
  CHECK(launches[1].kernel == "memset");
  CHECK(launches[1].nanoseconds == 20);
  CHECK(launches[2].kernel == "last");
}

TEST_CASE("a kernel whose name or timestamp was lost is still a launch") {
  Records records;
  records.kernel(nullptr, 0, 1'700'000'000'000);
  records.kernel("unfinished", 100, 0);
  const auto launches = records.reader.finish().launches;
  REQUIRE(launches.size() == 2);
  CHECK(launches[0].kernel == "(unnamed)");
  CHECK(launches[0].nanoseconds == 0);
  CHECK(launches[1].nanoseconds == 0);
}

TEST_CASE("copied bytes add up, between devices too") {
  Records records;
  CUpti_ActivityMemcpy6 copy{};
  copy.bytes = 1000;
  records.add(CUPTI_ACTIVITY_KIND_MEMCPY, copy);
  CUpti_ActivityMemcpyPtoP4 peer_copy{};
  peer_copy.bytes = 24;
  records.add(CUPTI_ACTIVITY_KIND_MEMCPY2, peer_copy);
  CHECK(records.reader.finish().copied_bytes == 1024);
}

TEST_CASE("only calls that make the host wait are syncs") {
  for (const auto id : {CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_ptsz_v7000,
                        CUPTI_RUNTIME_TRACE_CBID_cudaEventSynchronize_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaMemcpy_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbol_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaFree_v3020}) {
    CAPTURE(id);
    CHECK(syncs_of(kRuntime, id) == 1);
  }
  for (const auto id : {CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                        CUPTI_RUNTIME_TRACE_CBID_cudaStreamQuery_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaStreamWaitEvent_v3020,
                        CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyAsync_ptsz_v7000,
                        CUPTI_RUNTIME_TRACE_CBID_cudaFreeAsync_v11020}) {
    CAPTURE(id);
    CHECK(syncs_of(kRuntime, id) == 0);
  }
  CHECK(syncs_of(kDriver, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize_v2) == 1);
  CHECK(syncs_of(kDriver, CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoH_v2) == 1);
  CHECK(syncs_of(kDriver, CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2) == 0);
}

TEST_CASE("a driver call inside a runtime call is the same sync, unless another thread made it") {
  Records records;
  records.call(kDriver, CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, 100, 190);
  records.call(kRuntime, CUPTI_RUNTIME_TRACE_CBID_cudaStreamSynchronize_v3020, 100, 200);
  CHECK(records.reader.finish().syncs == 1);
  records.call(kDriver, CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, 120, 180, 2);
  CHECK(records.reader.finish().syncs == 2);
  records.call(kDriver, CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, 200, 300);
  CHECK(records.reader.finish().syncs == 3);
}

}  // namespace
}  // namespace driftgate::test
