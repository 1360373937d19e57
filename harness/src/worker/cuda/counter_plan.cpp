#include "worker/cuda/counter_plan.h"

#include "worker/cuda/cupti_check.h"

namespace driftgate::worker {
namespace {

void close_host(CUpti_Profiler_Host_Object* host) {
  auto close = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
  close.pHostObject = host;
  cuptiProfilerHostDeinitialize(&close);
}

}  // namespace

CounterPlan::CounterPlan(const std::string& chip, std::span<const std::uint8_t> availability,
                         std::vector<std::string> names)
    : names_(std::move(names)), host_(nullptr, close_host) {
  CUpti_Profiler_Host_Initialize_Params open{};
  // The size that CUDA 13.0 knows, so that newer headers work with its library too.
  open.structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  open.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  open.pChipName = chip.c_str();
  open.pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data();
  refuse_unless(cuptiProfilerHostInitialize(&open), "cuptiProfilerHostInitialize");
  host_.reset(open.pHostObject);

  // One at a time, to learn which name is the wrong one.
  for (const char* name : pointers()) {
    auto add = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
    add.pHostObject = host_.get();
    add.ppMetricNames = &name;
    add.numMetrics = 1;
    if (cuptiProfilerHostConfigAddMetrics(&add) != CUPTI_SUCCESS) {
      throw std::invalid_argument("the chip " + chip + " has no metric " + name +
                                  "; `ncu --query-metrics` lists them, and most need a suffix such "
                                  "as .sum");
    }
  }

  auto size = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImageSize_Params);
  size.pHostObject = host_.get();
  refuse_unless(cuptiProfilerHostGetConfigImageSize(&size), "cuptiProfilerHostGetConfigImageSize");
  config_.resize(size.configImageSize);
  auto image = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params);
  image.pHostObject = host_.get();
  image.configImageSize = config_.size();
  image.pConfigImage = config_.data();
  refuse_unless(cuptiProfilerHostGetConfigImage(&image), "cuptiProfilerHostGetConfigImage");
}

std::vector<const char*> CounterPlan::pointers() const {
  std::vector<const char*> all;
  all.reserve(names_.size());
  for (const std::string& name : names_) {
    all.push_back(name.c_str());
  }
  return all;
}

std::size_t CounterPlan::passes() {
  auto count = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params);
  count.configImageSize = config_.size();
  count.pConfigImage = config_.data();
  check_cupti(cuptiProfilerHostGetNumOfPasses(&count), "cuptiProfilerHostGetNumOfPasses");
  return count.numOfPasses;
}

std::vector<double> CounterPlan::evaluate(std::span<const std::uint8_t> image) const {
  std::vector<const char*> names = pointers();
  std::vector<double> values(names.size());
  auto read = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues_Params);
  read.pHostObject = host_.get();
  read.pCounterDataImage = image.data();
  read.counterDataImageSize = image.size();
  read.rangeIndex = 0;
  read.ppMetricNames = names.data();
  read.numMetrics = names.size();
  read.pMetricValues = values.data();
  check_cupti(cuptiProfilerHostEvaluateToGpuValues(&read), "cuptiProfilerHostEvaluateToGpuValues");
  return values;
}

}  // namespace driftgate::worker
