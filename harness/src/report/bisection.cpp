#include "report/bisection.h"

#include <fmt/format.h>

#include <array>

#include "core/json.h"
#include "core/text.h"
#include "report/format.h"
#include "report/outcome.h"
#include "report/parts.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

using enum Bisection::Result;

constexpr std::size_t kListedParts = 8;
/// A commit with less of the whole difference than this is not the only cause.
constexpr double kMostOfIt = 0.8;

std::string short_hash(const BisectStep& step) { return step.commit.substr(0, 12); }

std::string steps_table(const Bisection& bisection) {
  const double good = bisection.steps.front().value.value_or(0);
  Table table({"commit", ">" + bisection.metric, ">change", "state", "subject"});
  for (const BisectStep& step : bisection.steps) {
    table.add({short_hash(step), step.value ? quantity(*step.value, bisection.unit) : "-",
               step.value ? change(good, *step.value, bisection.unit) : "", step.state,
               step.subject + (step.note.empty() ? "" : " (" + step.note + ")")});
  }
  return table.text() + "\n";
}

/// How much of the difference between the two ends the one suspect makes.
std::optional<double> share_of(const Bisection& bisection) {
  if (!bisection.parent) {
    return std::nullopt;
  }
  return (bisection.suspects.front().value.value_or(0) - bisection.parent->value.value_or(0)) /
         (bisection.steps.at(1).value.value_or(0) - bisection.steps.at(0).value.value_or(0));
}

std::string search_command(const Bisection& bisection, const BisectStep& good,
                           const BisectStep& bad) {
  return fmt::format("  driftgate bisect {} {} {}\n", shell_quote(bisection.ends.case_name),
                     short_hash(good), short_hash(bad));
}

std::string culprit_text(const Bisection& bisection) {
  const BisectStep& culprit = bisection.suspects.front();
  std::string out =
      fmt::format("{} changed at {}\n", bisection.ends.case_name, commit_line(culprit));
  if (!bisection.parent || !bisection.parent->measurement || !culprit.measurement) {
    return out;
  }
  const double before = bisection.parent->value.value_or(0);
  const double after = culprit.value.value_or(0);
  const double share = share_of(bisection).value_or(1);
  out += fmt::format("  {}: {} -> {} ({}), {:.0f}% of the difference between the two ends\n",
                     bisection.metric, quantity(before, bisection.unit),
                     quantity(after, bisection.unit), change(before, after, bisection.unit),
                     100 * share);
  for (const char* by : {kByFunction, kByOperator, kByKernel}) {
    out += changed_parts(*bisection.parent->measurement, *culprit.measurement, by, kListedParts);
  }
  if (share < kMostOfIt) {
    out += "\nThe rest came with other commits. Search on either side, with the same options:\n";
    const auto side = [&](const BisectStep& good, const BisectStep& bad) {
      return good.value == bad.value ? "" : search_command(bisection, good, bad);
    };
    out += side(bisection.steps.at(0), *bisection.parent) + side(culprit, bisection.steps.at(1));
  }
  return out;
}

std::string ends_text(const Bisection& bisection, std::string_view conclusion) {
  std::string out =
      fmt::format("{} against {}:\n{}\n{}\n", short_hash(bisection.steps.at(1)),
                  short_hash(bisection.steps.at(0)), outcome_text(bisection.ends), conclusion);
  for (const std::string& clue : bisection.clues) {
    out += indented(clue, "  ");
  }
  return out;
}

Json step_json(const BisectStep& step) {
  return {{"commit_hash", step.commit},
          {"subject", step.subject},
          {"state", step.state},
          {"value", step.value ? json_number(*step.value) : Json()},
          {"note", step.note}};
}

}  // namespace

std::string commit_line(const BisectStep& step) {
  return short_hash(step) + " " + printable(step.subject);
}

std::string verdict_line(const Bisection& bisection, const BisectStep& step) {
  std::string found = printable(step.note);
  if (step.value) {
    found = fmt::format("{} {}", bisection.metric, quantity(*step.value, bisection.unit));
    if (const double good = bisection.steps.front().value.value_or(0); *step.value != good) {
      found += fmt::format(" ({})", change(good, *step.value, bisection.unit));
    }
  }
  return fmt::format("{:<4} {}: {}\n", step.state, commit_line(step), found);
}

std::string bisection_text(const Bisection& bisection) {
  std::string suspects;
  for (const BisectStep& suspect : bisection.suspects) {
    suspects += "  " + commit_line(suspect) + "\n";
  }
  switch (bisection.result) {
    case Found:
      return steps_table(bisection) + culprit_text(bisection);
    case Ambiguous:
      return steps_table(bisection) +
             "Skipped commits hide where it changed. It is one of these:\n" + suspects;
    case Unconfirmed:
      return steps_table(bisection) +
             "The search ended at this commit, but a second measurement of it and its parent did "
             "not bear that out. Try a quieter machine, or a count:\n" +
             suspects;
    case BeforeTheFork:
      return steps_table(bisection) +
             "The merge base is already like the bad commit, which only lacks a change that the "
             "good one has. To find that:\n" +
             search_command(bisection, bisection.steps.back(), bisection.steps.front());
    case Inconclusive:
      return ends_text(bisection,
                       "The two commits could not be compared, so nothing was searched.");
    case NotReproduced:
      break;
  }
  return ends_text(bisection,
                   "Built and measured alike, the two commits are within the limits of each other. "
                   "The cause is not in git between them: look at the compiler, libtorch, the "
                   "driver, the build's options and the machine.");
}

std::string bisection_json(const Bisection& bisection) {
  constexpr std::array kNames{"found",          "ambiguous",    "unconfirmed",
                              "not-reproduced", "inconclusive", "before-the-fork"};
  const bool found = bisection.result == Found;
  const BisectStep culprit = found ? bisection.suspects.front() : BisectStep();
  Json out{{"case_name", bisection.ends.case_name},
           {"result", kNames.at(static_cast<std::size_t>(bisection.result))},
           {"metric", bisection.metric.empty() ? Json() : Json(bisection.metric)},
           {"unit", bisection.unit},
           {"commit_hash", found ? Json(culprit.commit) : Json()},
           {"before", found && bisection.parent ? json_or_null(bisection.parent->value) : Json()},
           {"after", json_or_null(culprit.value)},
           {"share", found ? json_or_null(share_of(bisection)) : Json()},
           {"suspects", Json::array()},
           {"clues", bisection.clues}};
  for (const BisectStep& suspect : bisection.suspects) {
    out["suspects"].push_back(suspect.commit);
  }
  for (const BisectStep& step : bisection.steps) {
    out["steps"].push_back(step_json(step));
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
