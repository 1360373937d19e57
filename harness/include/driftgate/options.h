#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace driftgate {

/// One point on a named axis.
class AxisValue {
 public:
  using Storage = std::variant<std::int64_t, double, bool, std::string>;

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  AxisValue(T value) : storage_(static_cast<std::int64_t>(value)) {}
  template <std::same_as<bool> T>  // A plain bool parameter would accept any pointer.
  AxisValue(T value) : storage_(value) {}
  AxisValue(double value) : storage_(value) {}
  AxisValue(const char* value) : storage_(std::string(value)) {}
  AxisValue(std::string value) : storage_(std::move(value)) {}

  const Storage& storage() const { return storage_; }

  /// The value as a test's name spells it.
  std::string text() const;

 private:
  Storage storage_;
};

namespace detail {

struct Axis {
  std::string name;
  std::vector<AxisValue> values;
};

struct OptionValues {
  std::vector<Axis> axes;  ///< With the options that are given as lists.
  std::string device = "cpu";
  int threads = 1;
  int interop_threads = 0;
  std::string cache = "warm";
  std::vector<std::string> labels;
  std::optional<std::vector<std::string>> metrics;
  std::vector<std::pair<std::string, std::string>> thresholds;
  std::vector<std::pair<std::string, std::string>> stale_limits;
  std::vector<std::pair<std::string, double>> expected_counters;
  std::vector<std::string> gpu_metrics;
  double timeout_seconds = 0;
  void (*reset)() = nullptr;
};

}  // namespace detail

/// The second argument of DRIFTGATE_CASE. Every setter returns the object, so calls chain.
class Options {
 public:
  /// One test for each value, named `<case>/<name>=<value>`. Several axes multiply.
  Options& axis(std::string name, std::vector<AxisValue> values);

  /// Where the case runs: "cpu" (the default) or "cuda".
  Options& device(std::string name);
  /// The same as an axis: one test for each, named `<case>/device=<name>`.
  Options& devices(std::initializer_list<const char*> names);

  /// The size of the libtorch, OpenMP and BLAS thread pools. The default is 1.
  Options& threads(int count);
  /// The same as an axis: one test for each, named `<case>/threads=<count>`.
  Options& threads(std::initializer_list<int> counts);

  /// The size of libtorch's pool for `at::launch` and TorchScript's forks. Each of its threads has
  /// a pool of `threads` of its own. The default is libtorch's.
  Options& interop_threads(int count);
  /// The same as an axis: one test for each, named `<case>/interop_threads=<count>`.
  Options& interop_threads(std::initializer_list<int> counts);

  /// "warm" (the default), or "cold": the CPU's caches, or the GPU's L2, are flushed before each
  /// timed call.
  Options& cache(std::string state);
  /// The same as an axis: one test for each, named `<case>/cache=<state>`.
  Options& caches(std::initializer_list<const char*> states);

  /// CTest labels, beside `driftgate`.
  Options& labels(std::initializer_list<const char*> names);

  /// Measures and gates only these metrics, and not all that apply. A family such as "gpu.*" or
  /// "counter.*" stands for its members. A later call replaces an earlier one.
  Options& metrics(std::initializer_list<const char*> names);

  /// How much worse a metric may get: "10%", "exact", or an amount such as "200ns" or "4KiB".
  Options& threshold(std::string metric, std::string limit);
  /// A relative threshold for every metric of the case.
  Options& threshold(std::string limit);

  /// How much better a metric may get before its baseline is stale.
  Options& stale_limit(std::string metric, std::string limit);
  /// A relative stale limit for every metric of the case.
  Options& stale_limit(std::string limit);

  /// The count that a trigger must have for each call, whatever its baseline says.
  Options& expect_counter(std::string trigger, double count);

  /// More GPU hardware counters to record, by their Nsight Compute names.
  Options& gpu_metrics(std::initializer_list<const char*> names);

  /// How long the setup, or one call of the body, may take before it counts as hung.
  Options& timeout(double seconds);

  /// Runs before every call of the body, unmeasured. To reach the setup's variables, use
  /// `Bench::reset`.
  Options& reset(void (*step)());

  const detail::OptionValues& values() const { return values_; }

 private:
  detail::OptionValues values_;
};

}  // namespace driftgate
