#pragma once

#include <string>

#include "core/metric.h"

namespace driftgate {

/// Starts the profile of snippets and models that belong to no project.
inline constexpr const char* kStandaloneProfile = "standalone";

/// The facts about a machine that can make figures incomparable.
struct Host {
  std::string architecture;
  std::string vendor;
  std::string instruction_set;  ///< The one that counting is pinned to.
  std::string cpu_model;
};

/// A host, and what runs on it.
struct Platform {
  Host host;
  std::string config;
  std::string flavour;
  std::string profile;
  std::string gpu_model;  ///< Empty for a CPU case.
};

/// The name of the baseline folder and history series that `metric` belongs to:
/// `<architecture>-<vendor>-<instruction set>-<build type>-<flavour>[+<profile>][@<cpu>][@<gpu>]`.
std::string machine_class(const Platform& platform, const Metric& metric);

/// Whether `name` is a class of times on this platform's CPU model, under its profile.
bool is_timed_on_cpu_of(const Platform& platform, const std::string& name);

/// Whether only a build with CUDA can have recorded baselines in the class `name`.
bool needs_cuda_build(const std::string& name);

}  // namespace driftgate
