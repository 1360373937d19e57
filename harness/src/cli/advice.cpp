#include "cli/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "baseline/adoption.h"
#include "core/text.h"

namespace driftgate::cli {
namespace {

std::string flag(std::string_view name, std::string_view value) {
  return fmt::format(" --{}{}{}", name, value.starts_with('-') ? "=" : " ", shell_quote(value));
}

std::string command(std::string_view words, const Project& project) {
  const auto& [manifest, settings] = project;
  std::string out = fmt::format("{} {}{}", shell_quote(own_executable().string()), words,
                                flag("build", manifest.build.string()));
  if (manifest.multi_config) {
    out += flag("config", manifest.config);
  }
  if (settings.baselines != manifest.source / kUsualBaselines) {
    out += flag("baselines", settings.baselines.string());
  }
  if (settings.database != manifest.source / kUsualDatabase) {
    out += flag("db", settings.database.string());
  }
  if (!settings.profile.empty()) {
    out += flag("profile", settings.profile);
  }
  if (settings.timeout_seconds != runner::Settings().timeout_seconds) {
    out += flag("timeout", fmt::to_string(settings.timeout_seconds));
  }
  return out;
}

/// As seen from the top source folder of any checkout, if it lies in this one.
std::string portable(const std::filesystem::path& path, const Project& project) {
  const auto& source = project.manifest.source;
  const std::string text = is_within(path, source) ? path.lexically_relative(source) : path;
  return text.starts_with('-') ? "./" + text : text;
}

std::string portable_baselines_flag(const Project& project) {
  return project.settings.baselines == project.manifest.source / kUsualBaselines
             ? ""
             : flag("baselines", portable(project.settings.baselines, project));
}

bool is_left_to_accept(const CaseOutcome& outcome, const Project& project) {
  return project.settings.ci && !baseline::adoption_from(outcome).metrics.empty();
}

/// Recording a time that was not gated would start to gate it, for every case on this machine.
std::string metrics_flag(const CaseOutcome& outcome, const runner::Settings& settings) {
  std::vector<std::string> gated;
  bool spared = false;
  for (const MetricOutcome& metric : outcome.metrics) {
    if (metric.verdict != Verdict::NotGated) {
      gated.push_back(metric.metric);
    }
    spared = spared || (metric.verdict == Verdict::NotGated && metric.acceptable);
  }
  const auto& names = spared && !gated.empty() ? gated : settings.metrics.names();
  return names.empty() ? "" : flag("metrics", fmt::to_string(fmt::join(names, ",")));
}

std::string_view lead(const CaseOutcome& outcome) {
  const auto has_new_method = [](const MetricOutcome& metric) {
    return metric.baseline && metric.now && metric.baseline->method != metric.now->method;
  };
  if (outcome.verdict == Verdict::Stale && std::ranges::any_of(outcome.metrics, has_new_method)) {
    return "To record the baseline by the new method";
  }
  switch (outcome.verdict) {
    case Verdict::NoBaseline:
    case Verdict::Skipped:
      return "To record the baseline";
    case Verdict::Improved:
    case Verdict::Stale:
      return "If the body still does its work, lock the gain in";
    default:
      return "If the change is intended, accept it";
  }
}

}  // namespace

std::string refresh_command(const Project& project) { return command("baseline refresh", project); }

std::string accept_command(const Project& project) {
  return fmt::format("driftgate baseline accept {}{}",
                     shell_quote(portable(project.settings.database, project)),
                     portable_baselines_flag(project));
}

std::string prune_command(const Project& project, const std::set<std::string>& names) {
  // By name in CI, as the build of a laptop may not speak for the runner's classes.
  constexpr std::size_t kMostNames = 50;
  if (!project.settings.ci) {
    return command("baseline prune", project);
  }
  std::string out = "driftgate baseline prune" + portable_baselines_flag(project);
  for (const std::string& name : names.size() <= kMostNames ? names : std::set<std::string>()) {
    out += flag("case", name);
  }
  return out;
}

std::string remedy(const CaseOutcome& outcome, const Project& project) {
  if (!outcome.acceptable) {
    return "";
  }
  const bool foreign = std::ranges::any_of(outcome.metrics, [&](const MetricOutcome& metric) {
    return metric.baseline && metric.baseline_toolchain != outcome.toolchain;
  });
  const std::string test = flag("case", outcome.case_name);
  const char* replace = foreign ? " --replace-toolchain" : "";
  if (is_left_to_accept(outcome, project)) {
    return accept_command(project) + test + replace;
  }
  // A pair sees changes that a refresh, by its stored numbers, would leave alone.
  const bool paired = std::ranges::any_of(outcome.metrics, [](const MetricOutcome& metric) {
    return metric.reference && metric.acceptable;
  });
  return refresh_command(project) + test + metrics_flag(outcome, project.settings) + replace +
         (paired ? " --rewrite" : "");
}

std::string advice(const CaseOutcome& outcome, const Project& project) {
  if (outcome.acceptable) {
    return fmt::format(
        "\n{}{}:\n  {}\n", lead(outcome),
        is_left_to_accept(outcome, project) ? fmt::format(". {}", kBeforeAccepting) : "",
        remedy(outcome, project));
  }
  const std::string test =
      flag("case", outcome.case_name) + metrics_flag(outcome, project.settings);
  if (outcome.verdict == Verdict::Error || outcome.verdict == Verdict::Regressed) {
    const std::string against = project.settings.pairs ? project.settings.against : "none";
    return fmt::format("\nTo run it again:\n  {}{}{}\n", command("run", project), test,
                       against.empty() ? "" : flag("against", against));
  }
  return "";
}

}  // namespace driftgate::cli
