#include "report/pull_request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "report/format.h"
#include "report/status.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kMostBytes = 60'000;
constexpr std::size_t kShownRows = 40;
constexpr std::size_t kExplainedCases = 10;

using Tests = std::vector<const CaseState*>;

std::string clipped(const std::string& text, std::size_t width = 120) {
  const std::string start = fmt::format("{:.{}}", text, width);
  return start == text ? text : start + "...";
}

std::string html_text(const std::string& text) {
  std::string out;
  for (const char c : printable(text)) {
    out += c == '<' || c == '>' || c == '&' ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return out;
}

std::string figure(const std::optional<double>& value, const std::string& unit) {
  return value ? quantity(*value, unit) : "-";
}

bool is_current(const Revision& revision, const Overview& overview) {
  return revision.commit == overview.revision.commit;
}

std::string headline(const Tests& tests, const Overview& overview) {
  std::map<std::pair<std::size_t, std::string>, std::size_t> counts;
  for (const CaseState* test : tests) {
    ++counts[{rank_of(test->verdict), test->verdict}];
  }
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    words.push_back(fmt::format("{} {}", count, markdown_text(verdict.second)));
  }
  const Revision& revision = overview.revision;
  return fmt::format("## driftgate: {}\n\n{}{}{}{}.\n", fmt::join(words, ", "),
                     counted(tests.size(), "test"),
                     revision.commit ? " at " + markdown_text(revision.commit->substr(0, 12)) : "",
                     revision.branch ? " on " + markdown_text(clipped(*revision.branch)) : "",
                     revision.dirty ? ", with uncommitted changes" : "");
}

/// A table under a title, with at most kShownRows rows.
class Section {
 public:
  Section(std::string title, std::vector<std::string> headings)
      : title_(std::move(title)), table_(std::move(headings)) {}

  void add(std::vector<std::string> cells) {
    if (++rows_ <= kShownRows) {
      std::ranges::transform(cells, cells.begin(), [](const auto& cell) { return clipped(cell); });
      table_.add(std::move(cells));
    }
  }

  std::string text() const {
    const std::string more =
        rows_ > kShownRows ? fmt::format("\nAnd {} more.\n", rows_ - kShownRows) : "";
    return rows_ == 0 ? "" : fmt::format("\n### {}\n\n{}{}", title_, table_.markdown(), more);
  }

 private:
  std::string title_;
  Table table_;
  std::size_t rows_ = 0;
};

/// With the machine's class, if the test has this metric on several.
std::string metric_cell(const CaseState& test, const SeriesState& series) {
  const auto same = [&](const SeriesState& other) {
    return other.name.metric == series.name.metric;
  };
  return series.name.metric +
         (std::ranges::count_if(test.series, same) > 1 ? " on " + series.name.machine : "");
}

struct Sections {
  std::vector<std::string> columns{"Test", "Metric", ">Baseline", ">Now", ">Change", "Verdict"};
  Section broken{"Errors", {"Test", "Verdict", "Why"}};
  Section failed{"Failed", columns};
  Section undecided{"Without a comparison", {"Test", "Verdict", "Why"}};
  Section improved{"Improved, and not yet accepted", columns};
  Section creeping{"Creeping up under the threshold",
                   {"Test", "Metric", ">From", ">To", ">Change"}};

  void add_series(const CaseState& test, const SeriesState& series) {
    const std::string& unit = series.name.unit;
    const std::string& verdict = series.verdict;
    if (verdict == "regressed" || verdict == "stale" || verdict == "improved") {
      const std::string moved =
          series.against && series.value ? change(*series.against, *series.value, unit) : "";
      (verdict == "improved" ? improved : failed)
          .add({test.name, metric_cell(test, series), figure(series.against, unit),
                figure(series.value, unit), moved, verdict});
    } else if (series.creep) {
      creeping.add({test.name, metric_cell(test, series), quantity(series.creep->before, unit),
                    quantity(series.creep->after, unit),
                    change(series.creep->before, series.creep->after, unit)});
    }
  }

  void add(const CaseState& test, const Overview& overview) {
    std::string why = test.reason;
    for (const SeriesState& series : test.series) {
      if (!is_current(series.revision, overview) || series.status == "dormant") {
        continue;
      }
      add_series(test, series);
      if (why.empty() && series.verdict == test.verdict) {
        why = series.name.metric + ": " + (series.note.empty() ? series.name.machine : series.note);
      }
    }
    if (test.verdict == "error") {
      broken.add({test.name, test.verdict, why});
    } else if (test.verdict == "no-baseline" || test.verdict == "inconclusive" ||
               test.verdict == "skipped") {
      undecided.add({test.name, test.verdict, why});
    }
  }
};

std::string explanation(const CaseState& test, const Overview& overview) {
  std::string out;
  for (const SeriesState& series : test.series) {
    for (const MovedParts& moved :
         is_current(series.revision, overview) ? series.moved : std::vector<MovedParts>()) {
      Table table({">Change", ">Before", ">After", moved.title});
      for (const profile::PartChange& part : moved.parts) {
        table.add({(part.change() > 0 ? "+" : "") + quantity(part.change(), moved.unit),
                   (part.before_is_bound ? "at most " : "") + quantity(part.before, moved.unit),
                   quantity(part.after, moved.unit), clipped(part.name)});
      }
      out += "\n" + table.markdown();
    }
  }
  return out.empty() ? ""
                     : fmt::format(
                           "\n<details><summary>What changed in "
                           "<code>{}</code></summary>\n{}\n</details>\n",
                           html_text(clipped(test.name)), out);
}

}  // namespace

std::string overview_markdown(const Overview& overview) {
  Tests tests;
  for (const CaseState& test : overview.cases) {
    if (is_current(test.revision, overview) && test.status != "dormant") {
      tests.push_back(&test);
    }
  }
  Sections sections;
  for (const CaseState* test : tests) {
    sections.add(*test, overview);
  }
  std::vector<std::string> pieces{sections.broken.text(), sections.failed.text()};
  for (std::size_t i = 0; i < std::min(tests.size(), kExplainedCases); ++i) {
    pieces.push_back(tests[i]->verdict == "improved" ? "" : explanation(*tests[i], overview));
  }
  pieces.insert(pieces.end(),
                {sections.undecided.text(), sections.improved.text(), sections.creeping.text()});
  std::string out = headline(tests, overview);
  bool complete = true;
  for (const std::string& piece : pieces) {
    const bool fits = out.size() + piece.size() <= kMostBytes;
    out += fits ? piece : "";
    complete = complete && fits;
  }
  return out + (complete ? "" : "\nNot all fits here. `driftgate report` has the rest.\n");
}

}  // namespace driftgate::report
