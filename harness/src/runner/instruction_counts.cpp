#include "runner/instruction_counts.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "profile/callgrind.h"
#include "profile/names.h"
#include "profile/symbols.h"
#include "runner/host.h"

namespace driftgate::runner {
namespace {

constexpr double kCallgrindInstructions = 16e6;
constexpr double kMaxCallgrindCalls = 64;

protocol::RunPass instruction_pass(protocol::CountMethod method, int calls, bool explain) {
  protocol::RunPass pass;
  pass.kind = protocol::PassKind::Count;
  pass.metrics = {"instructions"};
  pass.method = method;
  pass.calls = calls;
  pass.explain = explain;
  return pass;
}

/// Adds the parts of a count that lie in no function.
profile::Profile with_other_parts(profile::Profile totals, const protocol::Reading& reading) {
  totals.add(profile::kChargedPart, reading.charged * reading.calls, 0);
  totals.add(profile::kChildProcesses, reading.in_children * reading.calls, 0);
  return totals;
}

/// `totals` are over all the counted calls.
void add_breakdowns(const profile::Profile& totals, protocol::Reading& reading) {
  const profile::Profile all = with_other_parts(totals, reading);
  Breakdown& own = reading.breakdowns[kByFunction];
  for (const auto& [name, count] : all.own) {
    if (count > 0) {
      own[name] = count / reading.calls;
    }
    // Functions that share a name may call each other, and are then counted more than once.
    if (count > 0 && reading.metric != kFirstCall) {
      reading.breakdowns[kByFunctionInclusive][name] =
          std::min((count + all.called.at(name)) / reading.calls, reading.value);
    }
  }
}

CallgrindRun run_callgrind(Launcher& launcher, const CaseSpec& spec, int calls, bool explain) {
  CallgrindRun run = launcher.run_under_callgrind(
      spec, instruction_pass(protocol::CountMethod::Callgrind, calls, explain));
  if (run.dumps.size() != 2 && std::ssize(run.dumps) != calls + 1) {
    throw Error(fmt::format("Callgrind wrote {} dumps for {} calls", run.dumps.size(), calls));
  }
  return run;
}

}  // namespace

bool needs_callgrind(const Settings& settings) {
  return settings.use_callgrind || this_host().architecture != "x86_64";
}

void name_functions(protocol::Reading& reading) {
  if (!reading.sites.empty()) {
    add_breakdowns(profile::by_function(reading), reading);
  }
}

protocol::Reading count_with_callgrind(Launcher& launcher, const CaseSpec& spec, int calls,
                                       bool explain) {
  const CallgrindRun run = run_callgrind(launcher, spec, std::max(calls, 1), explain);
  protocol::Reading reading = run.result.readings.at(0);
  // The first dump is of the empty loop, whose cost is in each of the others too.
  profile::Profile totals;
  double weight = 1 - static_cast<double>(run.dumps.size());
  for (const std::string& dump : run.dumps) {
    totals.add(profile::parse_callgrind(dump, "libdriftgate_shim"), std::exchange(weight, 1));
  }
  for (const auto& [name, count] : totals.own) {
    reading.value += count / reading.calls;
  }
  reading.value = std::max(reading.value, 0.0);
  const double fitting = kCallgrindInstructions / std::max(reading.value - reading.charged, 1.0);
  if (calls == 0 && fitting >= 2) {
    const auto chosen =
        std::bit_floor(static_cast<unsigned>(std::min(fitting, kMaxCallgrindCalls)));
    return count_with_callgrind(launcher, spec, static_cast<int>(chosen), explain);
  }
  add_breakdowns(totals, reading);
  return reading;
}

std::string callgrind_file(Launcher& launcher, const CaseSpec& spec) {
  if (needs_callgrind(launcher.settings())) {
    if (spec.on_gpu()) {
      throw Error(
          "CUDA does not run under Callgrind; name a profiler, as in `driftgate profile CASE "
          "-- nsys profile`");
    }
    return run_callgrind(launcher, spec, 1, false).dumps.at(1);
  }
  const protocol::PassResult result =
      launcher.run(spec, instruction_pass(protocol::CountMethod::Engine, 0, true));
  const auto reading =
      std::ranges::find(result.readings, "instructions", &protocol::Reading::metric);
  if (reading == result.readings.end() || reading->status != protocol::ReadingStatus::Measured) {
    throw Error(reading == result.readings.end() ? "the worker did not count" : reading->note);
  }
  return profile::callgrind_text(with_other_parts(profile::by_function(*reading), *reading),
                                 reading->calls);
}

}  // namespace driftgate::runner
