// Replays driftgate's stopping rule, and NVBench's default one, over recorded GPU times.
//
// A trace is a CSV file with a header and the columns start_ms,compute_ms. The figures in
// docs/gpu.md are for the traces of NVIDIA/TensorRT (Apache-2.0).

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>
#include <set>
#include <span>

#include "core/error.h"
#include "stats/estimators.h"
#include "stats/stopping.h"

namespace driftgate::test {
namespace {

/// A trial starts this often, for as long as a second of the trace is left. Trials overlap.
constexpr double kSpacingNs = 50e6;
constexpr double kRoomNs = 1e9;
/// A replay discards its samples for this long before the rule sees any. It counts as time spent.
constexpr double kWarmUpNs = 30e6;
constexpr double kPrecision = 0.005;

struct Sample {
  double start;  ///< Nanoseconds, as is the duration.
  double duration;
};

using Samples = std::span<const Sample>;

struct Trial {
  double nanoseconds;
  double level;
  bool stopped;  ///< If not, the trace ended first, and the time is a lower bound.
};

std::vector<Sample> read_trace(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::string header;
  std::getline(in, header);
  std::vector<Sample> trace;
  Sample row{};
  for (char comma = 0; in >> row.start >> comma >> row.duration;) {
    trace.push_back({row.start * 1e6, row.duration * 1e6});
  }
  if (!in.eof() || trace.empty() || trace.back().start - trace.front().start <= kRoomNs) {
    throw Error(file.string() + " needs more than a second of start_ms,compute_ms rows");
  }
  return trace;
}

Trial by_driftgate(Samples samples) {
  stats::StoppingRule rule;
  std::size_t i = 0;
  for (; i + 1 < samples.size() && !rule.done(); ++i) {
    if (samples[i].start - samples[0].start >= kWarmUpNs) {
      rule.add(samples[i].duration, samples[i + 1].start - samples[i].start);
    }
  }
  if (rule.size() == 0) {
    throw Error("a trace has too few samples in its last second");
  }
  return {samples[i].start - samples[0].start, rule.level(), rule.done()};
}

/// Whether the last estimates of the noise scatter by less than 5% round the latest.
bool has_settled(const std::deque<double>& noises) {
  double squares = 0;
  for (const double noise : noises) {
    squares += std::pow(noise - noises.back(), 2);
  }
  return std::sqrt(squares / static_cast<double>(noises.size() - 1)) < 0.05 * noises.back();
}

/// "stdrel" with its defaults: after 10 samples and 0.5 s of GPU time, stop once the samples'
/// relative deviation is under 0.5%, or has settled.
Trial by_stdrel(Samples samples) {
  double sum = 0;
  double squares = 0;
  std::deque<double> noises;
  bool done = false;
  std::size_t taken = 0;
  while (taken + 1 < samples.size() && !done) {
    const double duration = samples[taken++].duration;
    sum += duration;
    squares += duration * duration;
    const auto count = static_cast<double>(taken);
    if (taken >= 5) {
      const double variance = std::max(squares - (sum * sum / count), 0.0) / (count - 1);
      noises.push_back(std::sqrt(variance) / (sum / count));
    }
    if (noises.size() > 512) {
      noises.pop_front();
    }
    done = taken >= 10 && sum > 0.5e9 &&
           (noises.back() < kPrecision ||
            (noises.size() > 64 && taken % 16 == 0 && has_settled(noises)));
  }
  return {samples[taken].start - samples[0].start, sum / static_cast<double>(taken), done};
}

struct Tally {
  std::vector<double> milliseconds;
  std::vector<double> errors;
  int cut_short = 0;

  void add(const Trial& trial, double whole_level) {
    milliseconds.push_back(trial.nanoseconds / 1e6);
    errors.push_back(std::abs((trial.level / whole_level) - 1));
    cut_short += trial.stopped ? 0 : 1;
  }

  std::string cells() const {
    const auto within = std::ranges::count_if(errors, [](double e) { return e <= kPrecision; });
    const auto trials = static_cast<double>(errors.size());
    return fmt::format("{:.0f} | {:.2f}% | {:.2f}% | {:.0f}%", stats::median(milliseconds),
                       100 * stats::median(errors), 100 * std::ranges::max(errors),
                       100 * static_cast<double>(within) / trials);
  }
};

struct Row {
  Tally driftgate;
  Tally stdrel;

  void print(const std::string& name) const {
    fmt::print("| {} | {} | {} | {} |\n", name, driftgate.errors.size(), driftgate.cells(),
               stdrel.cells());
  }
};

/// Each rule is held against its own estimator over the whole trace.
void replay(const std::filesystem::path& file, Row& all) {
  const std::vector<Sample> trace = read_trace(file);
  std::vector<double> durations(trace.size());
  std::ranges::transform(trace, durations.begin(), &Sample::duration);
  const double trimmed_mean = stats::trimmed(durations).mean;
  const double mean = std::accumulate(durations.begin(), durations.end(), 0.0) /
                      static_cast<double>(durations.size());
  Row row;
  double next = trace.front().start;
  for (auto first = trace.begin(); first->start + kRoomNs < trace.back().start; ++first) {
    if (first->start >= next) {
      next += kSpacingNs;
      const Trial ours = by_driftgate({first, trace.end()});
      const Trial theirs = by_stdrel({first, trace.end()});
      for (Row* into : {&row, &all}) {
        into->driftgate.add(ours, trimmed_mean);
        into->stdrel.add(theirs, mean);
      }
    }
  }
  row.print(file.stem());
}

void replay_all(const std::filesystem::path& folder) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".csv") {
      files.insert(entry.path());
    }
  }
  if (files.empty()) {
    throw Error(folder.string() + " has no .csv files");
  }
  fmt::print(
      "| Trace | Trials | driftgate: ms | error | worst | within 0.5% "
      "| stdrel: ms | error | worst | within 0.5% |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  Row all;
  for (const auto& file : files) {
    replay(file, all);
  }
  all.print("all");
  fmt::print("\nTrials that the trace's end cut short: driftgate {}, stdrel {}.\n",
             all.driftgate.cut_short, all.stdrel.cut_short);
}

}  // namespace
}  // namespace driftgate::test

int main(int argc, char** argv) {
  try {
    if (argc != 2) {
      throw driftgate::Error("usage: stopping_on_traces FOLDER");
    }
    driftgate::test::replay_all(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
