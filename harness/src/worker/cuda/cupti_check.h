#pragma once

#include <cupti_result.h>

#include <string>

#include "worker/backends.h"

namespace driftgate::worker {

/// "<call> failed with <CUPTI's name for it>", and the remedy where one is known.
inline std::string cupti_failure(CUptiResult status, const char* call) {
  const char* name = nullptr;
  cuptiGetResultString(status, &name);
  const std::string failure = std::string(call) + " failed with " +
                              (name == nullptr ? std::to_string(static_cast<int>(status)) : name);
  switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return failure +
             "; load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0, or run "
             "with CAP_SYS_ADMIN";
    case CUPTI_ERROR_HARDWARE_BUSY:
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return failure + "; stop the other profiler, or pause DCGM with dcgmi profile --pause";
    case CUPTI_ERROR_NOT_INITIALIZED:
      return failure + "; the driver must be as new as CUPTI, and libnvperf_host.so beside CUPTI";
    case CUPTI_ERROR_INVALID_CHIP_NAME:
      return failure + "; this GPU needs a newer CUPTI";
    default:
      return failure + "; virtual GPUs, MIG, MPS and sandboxes may not allow this";
  }
}

/// For the calls that find out whether this machine allows a measurement.
inline void refuse_unless(CUptiResult status, const char* call) {
  if (status != CUPTI_SUCCESS) {
    throw GpuRefused(cupti_failure(status, call));
  }
}

/// For the calls after those.
inline void check_cupti(CUptiResult status, const char* call) {
  if (status != CUPTI_SUCCESS) {
    throw std::runtime_error(cupti_failure(status, call));
  }
}

}  // namespace driftgate::worker
