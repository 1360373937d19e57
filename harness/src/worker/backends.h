#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

struct CUstream_st;

// What the worker needs from libtorch and CUDA. The implementations are compiled in the user's
// project, against the user's own versions, so this header is installed with them.
namespace driftgate::worker {

struct Framework {
  std::string flavour;  ///< "cpu" or "cuda"
  std::string version;
  /// Sizes the thread pool and seeds the random generators.
  void (*prepare)(int threads);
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

class Gpu {
 public:
  virtual ~Gpu() = default;
  virtual std::string model() const = 0;
  virtual std::map<std::string, std::string> versions() const = 0;
  /// The stream that the case runs on. The first call creates it and makes it current.
  virtual CUstream_st* stream() = 0;
  /// Waits for all streams.
  virtual void synchronize() = 0;
  /// After this throws, the device is fit for nothing more in this process.
  virtual std::unique_ptr<Graph> capture(const std::function<void()>& work) = 0;
};

/// There is no GPU to use. Any other failure to open one is an error.
class GpuAbsent : public std::runtime_error {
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
