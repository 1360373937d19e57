#include "runner/other_build.h"

#include <fmt/format.h>

#include "baseline/folder.h"
#include "core/error.h"
#include "core/file.h"
#include "core/json.h"
#include "gate/limits.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

/// Of one test, by machine class and metric.
using Figures = std::map<std::string, std::map<std::string, double>>;

fs::path notes_in(const fs::path& build) { return build / "driftgate-files" / "baselines.json"; }

void add_figures(const std::string& machine, const baseline::Baseline& stored, Figures& figures) {
  for (const auto& [metric, measurement] : stored.metrics) {
    figures[machine][metric] = measurement.value();
  }
}

/// What has been accepted for a test since `then`, or "". With a time baseline here, that is any
/// new one. Without, it is any figure, of any machine, that has grown by more than its threshold,
/// or a slower time that became another machine's first baseline.
std::string accepted_since(const Figures& then, const protocol::Description& test,
                           std::span<const gate::Expectation> expected, const Settings& settings) {
  bool has_baseline = false;
  for (const gate::Expectation& one : expected) {
    if (!one.baseline) {
      continue;
    }
    has_baseline = true;
    const auto old = then.find(one.machine);
    if (old == then.end() || !old->second.contains(one.metric->name) ||
        old->second.at(one.metric->name) != one.baseline->value()) {
      return "the baseline is newer than that build";
    }
  }
  const baseline::Folder folder(settings.baselines);
  for (const std::string& machine : has_baseline ? std::vector<std::string>() : folder.machines()) {
    const auto now = folder.load(machine, test.spec.name).value_or(baseline::Baseline());
    if (!then.contains(machine)) {
      if (now.accepts_slowdown) {
        return "a slowdown has been accepted on another machine since that build";
      }
      continue;
    }
    const auto& figures = then.at(machine);
    for (const auto& [metric, measurement] : now.metrics) {
      const Limit threshold = gate::limits_for(metric_named(metric), {}, {}).threshold;
      if (const auto old = figures.find(metric);
          old != figures.end() &&
          measurement.value() > old->second + threshold.around(old->second)) {
        return fmt::format("a rise in {} has been accepted since that build", metric);
      }
    }
  }
  return "";
}

/// A test's baselines as the other build knows them: those of its own checkout, or if it has none
/// of its own, those that it has noted.
Figures figures_of(const Manifest& other, const std::string& case_name, const Settings& settings) {
  const fs::path own = fs::weakly_canonical(settings.baselines);
  const fs::path theirs = other.source / own.lexically_relative(settings.source);
  if (!is_within(own, settings.source) || !fs::exists(theirs) ||
      fs::weakly_canonical(theirs) == own) {
    return fs::exists(notes_in(other.build))
               ? read_json(notes_in(other.build)).value(case_name, Figures())
               : Figures();
  }
  Figures figures;
  const baseline::Folder folder(theirs);
  for (const std::string& machine : folder.machines()) {
    add_figures(machine, folder.load(machine, case_name).value_or(baseline::Baseline()), figures);
  }
  return figures;
}

Manifest read_other(const Settings& settings) {
  try {
    return read_manifest(settings.against, settings.config);
  } catch (const Error&) {
    throw Error(
        fmt::format("DRIFTGATE_AGAINST is {}, which is no {} build folder with driftgate cases",
                    settings.against.string(), settings.config));
  }
}

}  // namespace

void note_baselines(const Settings& settings) {
  std::map<std::string, Figures> all;
  baseline::Folder(settings.baselines)
      .for_each([&](const std::string& machine, const baseline::Baseline& stored) {
        add_figures(machine, stored, all[stored.case_name]);
      });
  write_file(notes_in(settings.build), dump(all, -1));
}

Partner partner_in_other_build(const Target& target, const protocol::Description& test,
                               std::span<const gate::Expectation> expected,
                               const Settings& settings) {
  const Manifest other = read_other(settings);
  Partner partner;
  partner.pairing.with = partner.home = other.build;
  const auto found = std::ranges::find(other.targets, target.name, &Target::name);
  if (found == other.targets.end()) {
    partner.problem = "it has no executable " + target.name;
    return partner;
  }
  if (!fs::exists(found->executable)) {
    throw Error(fmt::format("DRIFTGATE_AGAINST is {}, where {} is not built", other.build.string(),
                            target.name));
  }
  if (other.build != settings.build && fs::equivalent(found->executable, target.executable)) {
    throw Error(fmt::format("DRIFTGATE_AGAINST is {}, but both builds write {}",
                            other.build.string(), target.executable.string()));
  }
  partner.target = *found;

  std::vector<Substitute> libraries;
  for (const fs::path library : test.libraries) {
    const fs::path twin = other.build / library.lexically_relative(settings.build);
    if (is_within(library, settings.build) && fs::exists(twin)) {
      libraries.push_back({library, twin});
    }
  }
  partner.target.preload = preload_for(libraries);

  partner.pairing.accepted =
      accepted_since(figures_of(other, test.spec.name, settings), test, expected, settings);
  return partner;
}

}  // namespace driftgate::runner
