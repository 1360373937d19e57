#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/case_spec.h"

/// What the judge and a worker say to each other: one JSON object a line, on a socket of its own.
namespace driftgate::protocol {

inline constexpr int kVersion = 1;
/// Names the socket's descriptor. A worker started without it was started by hand.
inline constexpr const char* kSocketVariable = "DRIFTGATE_WORKER_SOCKET";

// ---- Requests. A worker runs one pass and then exits, unless the pass is forked.

struct List {};

struct Describe {
  std::string case_name;
};

enum class PassKind : std::uint8_t { Once, Time, Count };
enum class CountMethod : std::uint8_t { None, Step, Callgrind };

struct RunPass {
  std::string case_name;
  PassKind kind = PassKind::Once;
  std::vector<std::string> metrics;
  bool fork = false;              ///< Run in a child, and stay for more requests.
  std::uint32_t layout_seed = 0;  ///< Time: picks the heap and stack offsets.
  CountMethod method = CountMethod::None;
  int instruction_calls = 0;      ///< Calls to count. 0: the worker chooses.
  int allocation_calls = 0;       ///< Likewise.
  std::uint64_t trap_budget = 0;  ///< Stepping gives up after this many traps.
};

using Request = std::variant<List, Describe, RunPass>;

// ---- Replies.

struct Hello {
  int version = kVersion;
};

/// A sign of life, which restarts the judge's timeout.
struct Progress {
  std::string stage;
};

struct Listing {
  std::vector<CaseSpec> cases;
};

struct Description {
  CaseSpec spec;
  std::string config;   ///< CMake's build type
  std::string flavour;  ///< "cpu", "cuda" or "notorch"
  std::map<std::string, std::string> toolchain;
  std::string gpu_model;      ///< Empty unless the case runs on a GPU that is present.
  std::string device_absent;  ///< Why the case's device cannot be used.
};

/// Instructions executed in one file, by address in that file, summed over the counted calls.
struct Sites {
  std::string object;  ///< Empty for code that belongs to no file.
  std::vector<std::uint64_t> addresses;
  std::vector<std::int64_t> counts;
};

enum class ReadingStatus : std::uint8_t {
  Measured,
  OverBudget,    ///< Stepping gave up; the value is a lower bound.
  OtherThreads,  ///< Stepping missed work on another thread.
  Unavailable,   ///< This machine or build cannot measure it; the note says why.
};

/// One process's figure for one metric, per call.
struct Reading {
  std::string metric;
  double value = 0;
  ReadingStatus status = ReadingStatus::Measured;
  std::string method;
  int calls = 0;
  std::string note;
  std::map<std::string, double> probes;
  std::vector<Sites> sites;
  double charged = 0;  ///< The part of an instruction count that the shim charged by length.
};

struct PassResult {
  std::vector<Reading> readings;
  std::map<std::string, double> work;  ///< "bytes", "items" or "flops" for each call
  int pid = 0;
};

/// The case threw, or the request made no sense.
struct Failure {
  std::string message;
};

/// Follows the reply of a forked pass, or stands in for it if the child died.
struct ChildEnded {
  int wait_status = 0;
};

using Reply = std::variant<Hello, Progress, Listing, Description, PassResult, Failure, ChildEnded>;

/// One line, with its newline.
std::string encode(const Request& request);
std::string encode(const Reply& reply);

/// These throw Error for a malformed line.
Request decode_request(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace driftgate::protocol
