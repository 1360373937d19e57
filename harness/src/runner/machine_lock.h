#pragma once

#include <cstdint>
#include <filesystem>

#include "core/descriptor.h"

namespace driftgate::runner {

/// Waits until no other process holds `file`, and keeps it for as long as the result lives.
[[nodiscard]] Descriptor lock_alone(const std::filesystem::path& file);

/// Gives timing the machine to itself, among all users' driftgate processes. The kernel releases
/// it when its holder dies.
class MachineLock {
 public:
  enum class Mode : std::uint8_t { Free, Shared, Alone };

  explicit MachineLock(const std::filesystem::path& folder);

  /// Gives up the mode that it has, then waits for this one, without limit.
  void hold(Mode mode);

  /// Lets waiting processes go first, then holds `mode`.
  void yield_then_hold(Mode mode);

  /// Waits until no other test uses this GPU, and keeps it for as long as the result lives. The
  /// machine is given up meanwhile: the GPU's holder may be waiting for it. An empty id is no GPU.
  [[nodiscard]] Descriptor take_gpu(const std::string& id);

 private:
  std::filesystem::path folder_;
  Descriptor machine_;
  /// Held while waiting, so that a stream of sharers cannot keep a timer out for ever.
  Descriptor queue_;
  Mode mode_ = Mode::Free;
};

}  // namespace driftgate::runner
