#pragma once

#include <cupti_profiler_host.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// A zeroed CUPTI parameter struct with its size filled in.
#define DRIFTGATE_CUPTI_PARAMS(type)        \
  [] {                                      \
    type zeroed{};                          \
    zeroed.structSize = type##_STRUCT_SIZE; \
    return zeroed;                          \
  }()

namespace driftgate::worker {

/// CUPTI opens its counter libraries by name alone, which finds none, or those of another CUDA,
/// unless its folder is on the loader's path. This loads the ones that lie beside it.
void load_counter_libraries();

/// How to collect some metrics on one kind of chip, and how to read the result. This is CUPTI's
/// host side, which needs no GPU.
class CounterPlan {
 public:
  /// Throws std::invalid_argument for a name that the chip does not have, and GpuRefused if CUPTI
  /// does not know the chip. `availability` may be empty.
  CounterPlan(std::string chip, std::vector<std::uint8_t> availability,
              std::vector<std::string> names);

  const std::vector<std::uint8_t>& config() const { return config_; }

  /// How often the work has to run.
  std::size_t passes();

  /// The names, as CUPTI takes them.
  std::vector<const char*> pointers() const;

  /// The metrics' values in the first range of a decoded counter data image.
  std::vector<double> evaluate(std::span<const std::uint8_t> image) const;

 private:
  using Host = std::unique_ptr<CUpti_Profiler_Host_Object, void (*)(CUpti_Profiler_Host_Object*)>;

  Host open_host() const;
  [[noreturn]] void blame_a_name() const;

  // CUPTI is given pointers to these three, so they outlive the host object.
  std::string chip_;
  std::vector<std::uint8_t> availability_;
  std::vector<std::string> names_;
  Host host_;
  std::vector<std::uint8_t> config_;
};

}  // namespace driftgate::worker
