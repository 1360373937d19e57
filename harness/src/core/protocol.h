#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/case_spec.h"
#include "core/details.h"
#include "core/metric.h"

/// What the judge and a worker say to each other: one JSON object a line, on a socket of its own.
namespace driftgate::protocol {

inline constexpr int kVersion = 2;
/// Names the socket's descriptor. A worker started without it was started by hand.
inline constexpr const char* kSocketVariable = "DRIFTGATE_WORKER_SOCKET";

/// Names a test. A worker started with it runs that body for a while, for a profiler to watch.
inline constexpr const char* kProfileVariable = "DRIFTGATE_WORKER_PROFILE";

/// Names the file in which the preloaded spy lists the files that a worker opens.
inline constexpr const char* kOpenedVariable = "DRIFTGATE_WORKER_OPENED";

// ---- Requests. A worker runs one pass and then exits.

struct List {};

struct Describe {
  std::string case_name;
};

enum class PassKind : std::uint8_t { Once, Time, Count, Profile, Operators, Memory, Threads };
enum class CountMethod : std::uint8_t { None, Engine, Callgrind };

/// The methods of instruction counts.
inline constexpr const char* kTranslation = "translation";
inline constexpr const char* kCallgrind = "valgrind";

/// A fixed number of calls, each timed alone, in place of the sampler's own choice.
struct Schedule {
  int iterations = 0;  ///< 0: there is no schedule.
  int warm_up = 0;
  double sleep_before = 0;  ///< Seconds, after the warm-up.
  double sleep_between = 0;
};

struct RunPass {
  std::string case_name;
  PassKind kind = PassKind::Once;
  std::vector<std::string> metrics;
  bool explain = false;           ///< Also gather breakdowns, kernels and ranges.
  bool eager = false;             ///< Time: do not capture a graph.
  std::uint32_t layout_seed = 0;  ///< Time: picks the heap and stack offsets.
  bool takes_turns = false;       ///< Time: send a Turn every few milliseconds, and wait for a Go.
  double planted = 0;             ///< Time: make the body slower by this fraction.
  Schedule schedule;              ///< Time and Operators
  CountMethod method = CountMethod::None;
  int calls = 0;            ///< Count: the calls to average over. 0: the worker chooses.
  int preferred_calls = 0;  ///< Count: what it chooses, if that is anywhere near right.
  /// Count: by metric, the figure above which it has regressed. A slow pass ends early once the
  /// calls so far have cost more than all of them may.
  std::map<std::string, double> ceilings;
};

/// Answers a Turn.
struct Go {
  bool more = false;  ///< Take another turn. Otherwise the phase is over.
  int cpu = -1;       ///< The core to go on with.
};

using Request = std::variant<List, Describe, RunPass, Go>;

// ---- Replies.

struct Hello {
  int version = kVersion;
};

/// A sign of life, which restarts the judge's timeout.
struct Progress {
  std::string stage;
};

/// Two workers that take turns go through these together.
enum class Phase : std::uint8_t { Ready, WarmUp, Time, GpuWarmUp, GpuTime };

/// The worker waits for its next turn.
struct Turn {
  Phase phase = Phase::Ready;
  bool enough = false;  ///< For its own sake, it needs no more turns of this phase.
  int cpu = -1;         ///< The core that it is on.
};

struct Listing {
  std::vector<CaseSpec> cases;
};

struct Description {
  CaseSpec spec;
  std::string config;   ///< CMake's build type
  std::string flavour;  ///< "cpu", "cuda" or "notorch"
  std::map<std::string, std::string> toolchain;
  std::string gpu_model;               ///< Empty unless the case runs on a GPU that is present.
  std::string gpu_id;                  ///< Tells two GPUs of one model apart.
  std::vector<std::string> counters;   ///< The metrics of the triggers that are loaded.
  std::string device_absent;           ///< Why the case's device cannot be used.
  std::vector<std::string> libraries;  ///< In the order of loading.
};

/// Instructions executed in one file, by address, summed over the counted calls.
struct Sites {
  std::string object;      ///< Empty for code that belongs to no file.
  std::uint64_t bias = 0;  ///< An address less this is as the file's symbol table has it.
  std::vector<std::uint64_t> addresses;  ///< In order.
  std::vector<std::int64_t> counts;
  /// Only if the file has been removed, as a model's unpacked library is: the exported symbol at
  /// each address, or "".
  std::vector<std::string> symbols;
};

/// The calls from one of those addresses to another, in columns.
struct Calls {
  std::vector<std::uint64_t> callers;
  std::vector<std::uint64_t> callees;
  std::vector<std::int64_t> times;
  std::vector<std::int64_t> instructions;  ///< Executed inside them.
};

enum class ReadingStatus : std::uint8_t {
  Measured,
  Unavailable,   ///< This machine or build cannot measure it; the note says why.
  Uncapturable,  ///< No graph can hold the body; the note says why.
  Disturbed,     ///< Too few samples were usable; the note says why.
  Withdrawn,     ///< As it is counted now, the body has no such metric; the note says why.
  Failed,        ///< The note says why.
};

/// One process's figure for one metric, per call.
struct Reading {
  std::string metric;
  double value = 0;
  ReadingStatus status = ReadingStatus::Measured;
  std::string method;
  int calls = 0;
  std::size_t samples = 1;  ///< How many of a dataset's samples one call covers.
  std::string note;
  std::map<std::string, double> probes;
  std::vector<double> turns;  ///< Times: the figure of each turn, in order.
  double load = 0;  ///< Times: the share of the cores that other processes used meanwhile.
  double own_load = 0;
  Better better = Better::Lower;
  std::map<std::string, std::map<std::string, double>> breakdowns;
  // Instruction counts
  std::vector<Sites> sites;
  Calls call_graph;
  double charged = 0;      ///< The part that the shim charged by length.
  double in_children = 0;  ///< The part that child processes executed.
  // All counts on the host
  bool may_see_time = false;  ///< The body has a way to tell how much time has passed.
  double seconds = 0;         ///< What the counted calls took.
};

struct PassResult {
  std::vector<Reading> readings;
  std::map<std::string, double> work;  ///< "bytes", "items" or "flops" for each call
  Details details;
  std::vector<std::string> libraries;  ///< With those that the case loaded.
};

/// The case threw, or the request made no sense.
struct Failure {
  std::string message;
};

using Reply = std::variant<Hello, Progress, Listing, Description, PassResult, Failure, Turn>;

/// One line, with its newline.
std::string encode(const Request& request);
std::string encode(const Reply& reply);

/// These throw Error for a malformed line.
Request decode_request(std::string_view line);
Reply decode_reply(std::string_view line);

}  // namespace driftgate::protocol
