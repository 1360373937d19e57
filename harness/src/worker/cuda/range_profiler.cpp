#include "worker/cuda/range_profiler.h"

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include "worker/cuda/check.h"
#include "worker/cuda/counter_plan.h"
#include "worker/cuda/cupti_check.h"

namespace driftgate::worker {
namespace {

/// Through the runtime, because an executable linked to the driver would not start without one.
CUcontext current_context() {
  check_cuda(cudaSetDevice(current_device()), "cudaSetDevice");
  void* function = nullptr;
  cudaDriverEntryPointQueryResult found = cudaDriverEntryPointSymbolNotFound;
  check_cuda(cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000,
                                              cudaEnableDefault, &found),
             "cudaGetDriverEntryPointByVersion");
  CUcontext context = nullptr;
  if (found != cudaDriverEntryPointSuccess ||
      reinterpret_cast<CUresult (*)(CUcontext*)>(function)(&context) != CUDA_SUCCESS) {
    throw std::runtime_error("cuCtxGetCurrent failed");
  }
  return context;
}

CounterPlan plan_for(CUcontext context, const std::vector<std::string>& names) {
  load_counter_libraries();
  auto start = DRIFTGATE_CUPTI_PARAMS(CUpti_Profiler_Initialize_Params);
  refuse_unless(cuptiProfilerInitialize(&start), "cuptiProfilerInitialize");

  auto chip = DRIFTGATE_CUPTI_PARAMS(CUpti_Device_GetChipName_Params);
  chip.deviceIndex = static_cast<std::size_t>(current_device());
  refuse_unless(cuptiDeviceGetChipName(&chip), "cuptiDeviceGetChipName");

  // Asked twice: for the size, then for the image. The struct's size is the one of CUDA 13.0.
  CUpti_Profiler_GetCounterAvailability_Params ask{};
  ask.structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_GetCounterAvailability_Params,
                                              pCounterAvailabilityImage);
  ask.ctx = context;
  refuse_unless(cuptiProfilerGetCounterAvailability(&ask), "cuptiProfilerGetCounterAvailability");
  std::vector<std::uint8_t> availability(ask.counterAvailabilityImageSize);
  ask.pCounterAvailabilityImage = availability.data();
  refuse_unless(cuptiProfilerGetCounterAvailability(&ask), "cuptiProfilerGetCounterAvailability");
  return {chip.pChipName, std::move(availability), names};
}

void disable(CUpti_RangeProfiler_Object* profiler) {
  auto params = DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_Disable_Params);
  params.pRangeProfilerObject = profiler;
  cuptiRangeProfilerDisable(&params);
}

/// The plan must outlive it: CUPTI keeps pointers to both images until it is disabled.
class Session {
 public:
  Session(CUcontext context, const CounterPlan& plan) {
    auto enable = DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_Enable_Params);
    enable.ctx = context;
    refuse_unless(cuptiRangeProfilerEnable(&enable), "cuptiRangeProfilerEnable");
    profiler_.reset(enable.pRangeProfilerObject);
    prepare_image(plan.pointers());

    auto config = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_SetConfig_Params));
    config.configSize = plan.config().size();
    config.pConfig = plan.config().data();
    config.counterDataImageSize = image_.size();
    config.pCounterDataImage = image_.data();
    config.range = CUPTI_UserRange;
    config.replayMode = CUPTI_UserReplay;
    config.maxRangesPerPass = 1;
    config.numNestingLevels = 1;
    config.minNestingLevel = 1;
    config.passIndex = 0;
    config.targetNestingLevel = 1;
    refuse_unless(cuptiRangeProfilerSetConfig(&config), "cuptiRangeProfilerSetConfig");
  }

  /// Returns whether this was the last pass.
  bool run_pass(const Work& work) {
    auto start = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_Start_Params));
    refuse_unless(cuptiRangeProfilerStart(&start), "cuptiRangeProfilerStart");
    auto push = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_PushRange_Params));
    push.pRangeName = "body";
    check_cupti(cuptiRangeProfilerPushRange(&push), "cuptiRangeProfilerPushRange");
    work();
    check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    auto pop = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_PopRange_Params));
    check_cupti(cuptiRangeProfilerPopRange(&pop), "cuptiRangeProfilerPopRange");
    auto stop = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_Stop_Params));
    check_cupti(cuptiRangeProfilerStop(&stop), "cuptiRangeProfilerStop");
    return stop.isAllPassSubmitted != 0;
  }

  const std::vector<std::uint8_t>& decode() {
    auto decoding = with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_DecodeData_Params));
    check_cupti(cuptiRangeProfilerDecodeData(&decoding), "cuptiRangeProfilerDecodeData");
    auto info = DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataInfo_Params);
    info.pCounterDataImage = image_.data();
    info.counterDataImageSize = image_.size();
    check_cupti(cuptiRangeProfilerGetCounterDataInfo(&info),
                "cuptiRangeProfilerGetCounterDataInfo");
    if (decoding.numOfRangeDropped != 0 || info.numTotalRanges != 1) {
      throw std::runtime_error("the range profiler returned " +
                               std::to_string(info.numTotalRanges) + " ranges and dropped " +
                               std::to_string(decoding.numOfRangeDropped) +
                               ", where there was one");
    }
    return image_;
  }

 private:
  template <class Params>
  Params with_profiler(Params params) const {
    params.pRangeProfilerObject = profiler_.get();
    return params;
  }

  void prepare_image(std::vector<const char*> names) {
    auto size =
        with_profiler(DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_GetCounterDataSize_Params));
    size.pMetricNames = names.data();
    size.numMetrics = names.size();
    size.maxNumOfRanges = 1;
    size.maxNumRangeTreeNodes = 1;
    refuse_unless(cuptiRangeProfilerGetCounterDataSize(&size),
                  "cuptiRangeProfilerGetCounterDataSize");
    image_.resize(size.counterDataSize);
    auto clear = with_profiler(
        DRIFTGATE_CUPTI_PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params));
    clear.counterDataSize = image_.size();
    clear.pCounterData = image_.data();
    refuse_unless(cuptiRangeProfilerCounterDataImageInitialize(&clear),
                  "cuptiRangeProfilerCounterDataImageInitialize");
  }

  std::vector<std::uint8_t> image_;
  std::unique_ptr<CUpti_RangeProfiler_Object, decltype(&disable)> profiler_{nullptr, disable};
};

}  // namespace

std::vector<double> profile_range(const std::vector<std::string>& names, const Work& prepare,
                                  const Work& work) {
  CUcontext context = current_context();
  CounterPlan plan = plan_for(context, names);
  const std::size_t most_passes = (2 * plan.passes()) + 2;
  Session session(context, plan);
  for (std::size_t pass = 0; pass < most_passes; ++pass) {
    prepare();
    check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    if (session.run_pass(work)) {
      return plan.evaluate(session.decode());
    }
  }
  throw std::runtime_error("the range profiler still wants more after " +
                           std::to_string(most_passes) + " passes");
}

}  // namespace driftgate::worker
