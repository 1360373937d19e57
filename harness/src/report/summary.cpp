#include "report/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "report/format.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kTextRows = 20;
constexpr std::size_t kMarkdownRows = 100;
constexpr std::size_t kNamedTests = 3;

struct Listing {
  std::string title;
  std::vector<std::string> columns = {};
  std::vector<std::vector<std::string>> rows = {};
  std::string lead = {};
  std::vector<std::string> commands = {};

  Table table(std::size_t most) const {
    Table out(columns);
    for (std::size_t i = 0; i < std::min(most, rows.size()); ++i) {
      std::vector<std::string> cells = rows[i];
      std::ranges::transform(cells, cells.begin(), printable);
      out.add(std::move(cells));
    }
    if (rows.size() > most) {
      out.add({fmt::format("and {} more", rows.size() - most)});
    }
    return out;
  }

  std::string script(std::size_t most) const {
    return fmt::to_string(
        fmt::join(std::span(commands).first(std::min(most, commands.size())), "\n"));
  }
};

std::size_t count_of(const Summary& summary, Verdict verdict) {
  return static_cast<std::size_t>(std::ranges::count(summary.tests, verdict, &TestNote::verdict));
}

std::string headline(const Summary& summary) {
  std::map<std::pair<Verdict, std::string_view>, std::size_t> counts;
  for (const TestNote& test : summary.tests) {
    ++counts[{test.verdict, test.quarantine.empty() ? name_of(test.verdict) : "quarantined"}];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, verdict.second));
  }
  const std::size_t ran = summary.tests.size();
  return fmt::format("driftgate, {}{}: {}{}",
                     ran < summary.tests_in_build ? fmt::format("{} of ", ran) : "",
                     counted(std::max(ran, summary.tests_in_build), "test"), fmt::join(parts, ", "),
                     summary.behind ? fmt::format("\n{}", kBehind) : "");
}

/// A whole suite often has one reason, so tests that share one share a row.
Listing not_gated(const Summary& summary) {
  Listing section{"Not gated", {"what", "why", "tests"}, {}, "To record the missing baselines:"};
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> groups;
  for (const TestNote& test : summary.tests) {
    if (test.failed || !test.quarantine.empty()) {
      continue;
    }
    if (test.verdict == Verdict::Skipped) {
      groups[{"all", test.detail}].push_back(test.case_name);
    } else if (test.verdict == Verdict::NoBaseline) {
      groups[{test.detail, "no baseline"}].push_back(test.case_name);
      if (!test.remedy.empty()) {
        section.commands.push_back(test.remedy);
      }
    }
    for (const auto& [metric, reason] : test.not_gated) {
      groups[{metric, reason}].push_back(test.case_name);
    }
  }
  // One refresh of everything would also accept what has failed.
  if (section.commands.size() > 1 && std::ranges::none_of(summary.tests, &TestNote::failed)) {
    section.commands = {summary.refresh_command};
  }
  for (const auto& [key, names] : groups) {
    const std::size_t named = std::min(kNamedTests, names.size());
    section.rows.push_back(
        {key.first, key.second,
         fmt::format(
             "{}{}", fmt::join(std::span(names).first(named), ", "),
             named == names.size() ? "" : fmt::format(" and {} more", names.size() - named))});
  }
  return section;
}

std::vector<Listing> sections_of(const Summary& summary) {
  Listing failed{"Failed", {"test", "verdict", "detail"}};
  Listing inconclusive{"Inconclusive", {"test", "detail"}};
  Listing quarantined{"Quarantined", {"test", "reason", "this run"}};
  Listing improved{"Improved, and not yet accepted", {"test", "change"}, {}, "To lock them in:"};
  Listing unstored{"Not in the history", {"test", "why"}};
  for (const TestNote& test : summary.tests) {
    if (!test.unstored.empty()) {
      unstored.rows.push_back({test.case_name, test.unstored});
    }
    if (!test.quarantine.empty()) {
      quarantined.rows.push_back({test.case_name, test.quarantine, test.detail});
    } else if (test.failed) {
      failed.rows.push_back({test.case_name, std::string(name_of(test.verdict)), test.detail});
    } else if (test.verdict == Verdict::Inconclusive) {
      inconclusive.rows.push_back({test.case_name, test.detail});
    } else if (test.verdict == Verdict::Improved && !test.remedy.empty()) {
      improved.rows.push_back({test.case_name, test.detail});
      if (summary.accept_command.empty()) {
        improved.commands.push_back(test.remedy);
      }
    }
  }
  Listing vanished{
      "Vanished",
      {"test", ">baselines"},
      {},
      "For a test that has a new name, run `driftgate baseline rename OLD NEW`. One that only "
      "other builds have is \"optional\" in driftgate.json. For one that was removed:",
      {summary.prune_command}};
  for (const auto& [name, files] : summary.vanished) {
    vanished.rows.push_back({name, fmt::to_string(files)});
  }
  std::vector<Listing> all{failed,      vanished, inconclusive, not_gated(summary),
                           quarantined, unstored, improved};
  std::erase_if(all, [](const Listing& section) { return section.rows.empty(); });
  if (!summary.accept_command.empty()) {
    all.push_back({.title = "To accept every change of this run",
                   .lead = summary.before_accepting + ":",
                   .commands = {summary.accept_command}});
  }
  return all;
}

}  // namespace

std::string unused_entries_text(const std::vector<std::string>& entries) {
  return entries.empty() ? ""
                         : printable(fmt::format("no test fits '{}' in driftgate.json. Correct or "
                                                 "remove it, or mark it as \"optional\".",
                                                 fmt::join(entries, "', '"))) +
                               "\n";
}

std::string Summary::failure() const {
  std::string out;
  if (!vanished.empty()) {
    out += fmt::format("The run fails: baselines are left of {} that this build lacks.\n",
                       counted(vanished.size(), "test"));
  }
  out += unused_entries.empty() ? "" : "The run fails: " + unused_entries_text(unused_entries);
  const std::size_t inconclusive = count_of(*this, Verdict::Inconclusive);
  if (const std::size_t measured = tests.size() - count_of(*this, Verdict::Skipped);
      ci && 10 * inconclusive > measured) {
    out += fmt::format(
        "The run fails: over a tenth of it was inconclusive, {} of {}. `driftgate doctor` names "
        "the noise that it can see.\n",
        inconclusive, counted(measured, "test"));
  }
  return out;
}

std::string Summary::text() const {
  std::string out = headline(*this) + "\n";
  for (const Listing& section : sections_of(*this)) {
    out += fmt::format("\n{}:\n{}", section.title,
                       section.rows.empty() ? "" : section.table(kTextRows).text());
    if (!section.commands.empty()) {
      out += indented(section.lead, "  ") + indented(section.script(kTextRows), "    ");
    }
  }
  const std::string why = failure();
  return why.empty() ? out : out + "\n" + why;
}

std::string Summary::markdown() const {
  const std::string why = failure();
  std::string out = fmt::format("### {}\n{}", headline(*this), why.empty() ? "" : "\n" + why);
  for (const Listing& section : sections_of(*this)) {
    out += fmt::format("\n**{}**\n{}", section.title,
                       section.rows.empty() ? "" : "\n" + section.table(kMarkdownRows).markdown());
    if (!section.commands.empty()) {
      out += fmt::format("\n{}\n\n{}", section.lead, markdown_block(section.script(kMarkdownRows)));
    }
  }
  return out + "\n";
}

}  // namespace driftgate::report
