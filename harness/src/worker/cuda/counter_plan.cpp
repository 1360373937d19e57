#include "worker/cuda/counter_plan.h"

#include <dlfcn.h>

#include <filesystem>

#include "worker/cuda/cupti_check.h"

namespace driftgate::worker {
namespace {

void close_host(CUpti_Profiler_Host_Object* host) {
  auto close = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_Deinitialize_Params);
  close.pHostObject = host;
  cuptiProfilerHostDeinitialize(&close);
}

bool add_metrics(CUpti_Profiler_Host_Object* host, std::vector<const char*> names) {
  auto add = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params);
  add.pHostObject = host;
  add.ppMetricNames = names.data();
  add.numMetrics = names.size();
  return cuptiProfilerHostConfigAddMetrics(&add) == CUPTI_SUCCESS;
}

}  // namespace

void load_counter_libraries() {
  Dl_info cupti{};
  if (::dladdr(::dlsym(RTLD_DEFAULT, "cuptiGetVersion"), &cupti) == 0) {
    return;
  }
  const auto folder = std::filesystem::weakly_canonical(cupti.dli_fname).parent_path();
  for (const char* name : {"libnvperf_host.so", "libnvperf_target.so"}) {
    // They stay loaded. If they are not there, CUPTI's own search may still find them.
    ::dlopen((folder / name).c_str(), RTLD_LAZY);
  }
}

CounterPlan::Host CounterPlan::open_host() const {
  load_counter_libraries();
  CUpti_Profiler_Host_Initialize_Params open{};
  // The size that CUDA 13.0 knows, so that newer headers work with its library too.
  open.structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject);
  open.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  open.pChipName = chip_.c_str();
  open.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
  refuse_unless(cuptiProfilerHostInitialize(&open), "cuptiProfilerHostInitialize");
  return {open.pHostObject, close_host};
}

void CounterPlan::blame_a_name() const {
  for (const char* name : pointers()) {
    if (!add_metrics(open_host().get(), {name})) {
      throw std::invalid_argument("the chip " + chip_ + " has no metric " + name +
                                  "; `ncu --query-metrics` lists them, and most need a suffix such "
                                  "as .sum");
    }
  }
  throw std::invalid_argument("the chip " + chip_ +
                              " cannot collect these metrics together; give them a case each");
}

CounterPlan::CounterPlan(std::string chip, std::vector<std::uint8_t> availability,
                         std::vector<std::string> names)
    : chip_(std::move(chip)),
      availability_(std::move(availability)),
      names_(std::move(names)),
      host_(open_host()) {
  // All at once: CUPTI gives the metrics of each call passes of their own.
  if (!add_metrics(host_.get(), pointers())) {
    blame_a_name();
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
