#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/metric.h"

namespace driftgate {

/// A figure's parts, such as instructions by function, per call.
using Breakdown = std::map<std::string, double>;

/// What a breakdown's parts are.
inline constexpr const char* kByFunction = "function";
inline constexpr const char* kByFunctionInclusive = "function, inclusive";
inline constexpr const char* kByOperator = "operator";  ///< Counts calls, whatever the metric.
inline constexpr const char* kByKernel = "kernel";
inline constexpr const char* kBySystemCall = "system call";

/// Stands for the parts that a shortened breakdown leaves out.
inline constexpr const char* kOtherParts = "(other)";

/// The probes of a time: how long a cycle takes, and a pass over memory.
inline constexpr const char* kClockProbe = "clock";
inline constexpr const char* kMemoryProbe = "memory";
/// The same pass with nothing cached. Only a case that holds much memory has it.
inline constexpr const char* kMainMemoryProbe = "main memory";

/// Component to version: the compiler, libtorch, the C library, the GPU driver.
using Toolchain = std::map<std::string, std::string>;

/// The one record type for every metric, in the gate, in baselines and in the history.
struct Measurement {
  std::string metric;
  std::string unit;
  Better better = Better::Lower;
  MetricKind kind = MetricKind::Count;
  std::string method;  ///< Figures from different methods are never compared.
  int calls = 0;       ///< Counts: how many calls each sample averages over.
  /// Per call. One for each process, because the process is the unit of evidence.
  std::vector<double> samples;
  /// Times of fixed workloads in the same processes, which tell a slow machine from slow code.
  std::map<std::string, std::vector<double>> probes;
  /// Paired times: for each sample, how many times as long it took as the other build beside it.
  std::vector<double> ratios;
  std::map<std::string, Breakdown> breakdowns;
  std::string remark;  ///< Why it was not measured in the usual way.

  /// The trimmed mean of times, or the median of counts. There must be a sample.
  double value() const;

  /// A count that was the same in every process.
  bool exact() const;

  /// A count of version 0.1, whose methods covered few calls and are gone.
  bool has_former_method() const;

  bool operator==(const Measurement&) const = default;
};

}  // namespace driftgate
