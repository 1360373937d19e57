#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/details.h"

struct CUstream_st;

// What the worker needs from libtorch and CUDA. The implementations are compiled in the user's
// project, against the user's own versions, so this header is installed with them.
namespace driftgate::worker {

using Work = std::function<void()>;

struct Framework {
  std::string flavour;  ///< "cpu" or "cuda"
  std::string version;
  /// Sizes the thread pools and seeds the random generators.
  void (*prepare)(int threads, int interop_threads);
  /// The operators that `work` calls, on any thread. `finish` runs at both ends of each.
  std::vector<OperatorUse> (*operators)(const Work& work, const Work& finish);
  /// The bytes of CPU tensors that are held before `work`, and its peak above that. Only tensors
  /// that were made since the first call of this are known.
  std::pair<double, double> (*memory)(const Work& work) = nullptr;
};

/// Device work that was captured once and can be run again.
class Graph {
 public:
  virtual ~Graph() = default;
  /// How many kernels, copies and other operations were captured.
  virtual std::size_t operations() const = 0;
  /// Runs the work, waits for it, and returns its time on the device in nanoseconds.
  virtual double replay() = 0;
};

/// A moment in the case's stream.
class Mark {
 public:
  virtual ~Mark() = default;
  /// Waits until the stream has reached this mark.
  virtual double nanoseconds_since(const Mark& earlier) const = 0;
};

struct Launch {
  std::string kernel;  ///< Mangled.
  double nanoseconds = 0;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
};

/// What really ran on the device, on any stream.
struct Activity {
  std::vector<Launch> launches;
  std::uint64_t copied_bytes = 0;
  std::uint64_t syncs = 0;  ///< Calls that made the host wait for the device.
};

struct AllocatorUse {
  std::int64_t peak_bytes = 0;  ///< Above the level at the start.
  std::int64_t allocations = 0;
};

class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual std::string model() const = 0;
  /// The same in every process, whatever CUDA_VISIBLE_DEVICES says.
  virtual std::string id() const = 0;
  virtual std::map<std::string, std::string> versions() const = 0;

  /// The stream that the case runs on. The first call creates it and makes it current.
  virtual CUstream_st* stream() = 0;
  /// Waits for all streams.
  virtual void synchronize() = 0;
  /// After this throws, the device is fit for nothing more in this process.
  virtual std::unique_ptr<Graph> capture(const Work& work) = 0;
  virtual std::unique_ptr<Mark> mark() = 0;
  /// Queues work that evicts everything from the L2 cache.
  virtual void flush_cache() = 0;
  /// The speed at which the multiprocessors run at this moment.
  virtual double clock_hz() = 0;

  /// Timing is no longer clean after this. Throws GpuRefused.
  virtual Activity trace(const Work& work) = 0;
  /// Hardware counters, by name, for one run of `work`. It may have to be run several times, with
  /// `prepare` before each. Throws GpuRefused, or std::invalid_argument for an unknown name.
  virtual std::vector<double> read_counters(const std::vector<std::string>& names,
                                            const Work& prepare, const Work& work) = 0;
  /// Of the framework's caching allocator. Throws GpuRefused if there is none.
  virtual AllocatorUse allocator_use(const Work& work) = 0;

  /// For outside profilers: NVTX ranges, and the stretch that they should capture.
  virtual void push_range(const char* name) = 0;
  virtual void pop_range() = 0;
  virtual void profile(const Work& work) = 0;
};

/// There is no GPU to use. Any other failure to open one is an error.
class GpuAbsent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// This machine does not allow a kind of measurement. The message has the remedy.
class GpuRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

Framework torch_framework();
std::unique_ptr<Gpu> open_torch_gpu();
std::unique_ptr<Gpu> open_plain_gpu();

/// What CMake knows about a case executable.
struct Build {
  const char* judge = "";
  const char* folder = "";
  const char* config = "";
  const char* compiler = "";
  Framework (*framework)() = nullptr;
  std::unique_ptr<Gpu> (*open_gpu)() = nullptr;
};

/// A case executable's `main`.
int run(int argc, char** argv, const Build& build);

}  // namespace driftgate::worker
