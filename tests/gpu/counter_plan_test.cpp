// CUPTI's host side, which knows every chip and needs none.

#include "worker/cuda/counter_plan.h"

#include <catch2/generators/catch_generators.hpp>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/check.h"
#include "worker/gpu/hardware_counters.h"

namespace driftgate::test {
namespace {

using protocol::ReadingStatus;
using worker::CounterPlan;

const std::vector<std::string> kStandard{"gpu.instructions", "gpu.occupancy", "gpu.sm_efficiency",
                                         "gpu.dram_read_bytes", "gpu.dram_write_bytes"};

/// Plans for a real chip, and gives each metric the number of passes as its value.
std::map<std::string, protocol::Reading> plan(const std::string& chip,
                                              const std::vector<std::string>& metrics) {
  const auto passes = [&](const std::vector<std::string>& names) {
    return std::vector(names.size(), static_cast<double>(CounterPlan(chip, {}, names).passes()));
  };
  std::map<std::string, protocol::Reading> readings;
  for (const protocol::Reading& reading : worker::counter_readings(metrics, passes)) {
    readings[reading.metric] = reading;
  }
  REQUIRE(readings.size() == metrics.size());
  return readings;
}

TEST_CASE("the standard counters exist on data-centre chips, and take one pass") {
  const std::string chip = GENERATE("GH100", "GA100");
  for (const auto& [metric, reading] : plan(chip, kStandard)) {
    CAPTURE(chip, metric, reading.note);
    CHECK(reading.status == ReadingStatus::Measured);
    CHECK(reading.value == 1);
  }
}

TEST_CASE("a counter that patches the kernel takes a pass of its own") {
  const std::string chip = GENERATE("GH100", "GA100");
  CounterPlan both(chip, {},
                   {"smsp__inst_executed.sum", "smsp__sass_inst_executed_op_global_ld.sum"});
  CHECK(both.passes() == 2);
}

TEST_CASE("a wrong counter name is a failure that names it") {
  const std::string name = GENERATE("no__such.sum", "smsp__inst_executed");
  const auto reading = plan("GH100", {"gpu.instructions", "gpu." + name}).at("gpu." + name);
  CHECK(reading.status == ReadingStatus::Failed);
  CHECK_THAT(reading.note, has("GH100 has no metric " + name + ";") && has("--query-metrics"));
}

TEST_CASE("a chip that lacks a standard counter still gives the others") {
  const auto readings = plan("GB202", kStandard);
  CHECK(readings.at("gpu.instructions").status == ReadingStatus::Measured);
  CHECK(readings.at("gpu.dram_read_bytes").status == ReadingStatus::Unavailable);
  CHECK_THAT(readings.at("gpu.dram_read_bytes").note, has("dram__bytes_read.sum"));
}

TEST_CASE("an unknown chip is refused, and never taken for another") {
  const auto reading = plan("XY999", kStandard).at("gpu.instructions");
  CHECK(reading.status == ReadingStatus::Unavailable);
  CHECK_THAT(reading.note, has("needs a newer CUPTI"));
}

TEST_CASE("CUPTI uses the counter library that it came with") {
  const CounterPlan loaded("GH100", {}, {"smsp__inst_executed.sum"});
  std::map<std::string, std::set<std::string>> folders;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    for (const char* library : {"/libcupti.so", "/libnvperf_host.so"}) {
      if (line.contains(library)) {
        folders[library].insert(std::filesystem::path(line.substr(line.find('/'))).parent_path());
      }
    }
  }
  CHECK(folders["/libcupti.so"].size() == 1);
  CHECK(folders["/libnvperf_host.so"] == folders["/libcupti.so"]);
}

}  // namespace
}  // namespace driftgate::test
