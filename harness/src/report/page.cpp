#include "report/page.h"

#include <fmt/format.h>

#include "core/json.h"
#include "report/embedded.h"
#include "report/history_words.h"
#include "report/status.h"

namespace driftgate::report {
namespace {

Json moved_json(const std::vector<MovedParts>& all) {
  Json out = Json::array();
  for (const MovedParts& moved : all) {
    Json parts = Json::array();
    for (const profile::PartChange& part : moved.parts) {
      parts.push_back({{"name", part.name},
                       {"before", json_number(part.before)},
                       {"after", json_number(part.after)},
                       {"before_is_bound", part.before_is_bound}});
    }
    out.push_back({{"title", moved.title}, {"unit", moved.unit}, {"parts", parts}});
  }
  return out;
}

Json span_json(double before, double after) {
  return {{"before", json_number(before)}, {"after", json_number(after)}};
}

Json series_json(const SeriesState& series, bool with_chart) {
  Json out{{"metric", series.name.metric},
           {"machine", series.name.machine},
           {"unit", series.name.unit},

           {"verdict", series.verdict},
           {"status", series.status},
           {"value", json_or_null(series.value)},
           {"baseline", json_or_null(series.against)},
           {"threshold", json_or_null(series.threshold)},
           {"note", series.note},
           {"move", series.move ? span_json(series.move->first, series.move->second) : Json()},
           {"breakdowns", moved_json(series.moved)},
           {"changes", Json::array()},
           {"creep", Json()}};
  for (const auto& [change, commit, good, bad, moved] : series.changes) {
    Json entry = span_json(change.before, change.after);
    entry.update({{"good_commit", good},
                  {"bad_commit", bad},
                  {"commit_hash", commit},
                  {"worse", change.worse},
                  {"point", change.point},
                  {"marks", marks_json(change.marks)},
                  {"breakdowns", moved_json(moved)}});
    out["changes"].push_back(std::move(entry));
  }
  if (series.creep) {
    out["creep"] = span_json(series.creep->before, series.creep->after);
    out["creep"]["refreshes"] = series.creep->refreshes;
  }
  if (with_chart) {
    // As text, so that the page parses only the charts that it draws.
    out["chart"] = series.chart;
    out["marks"] = marks_json(series.marks);
    for (std::size_t i = 0; i < series.marks.size(); ++i) {
      out["marks"][i]["point"] = series.marks[i].point;
    }
    out["levels"] = Json::array();
    for (const history::Level& level : series.levels) {
      out["levels"].push_back({level.begin, level.end, level.value, level.noise});
    }
  }
  return out;
}

Json place_json(const Revision& revision, db::Moment recorded) {
  return {{"commit_hash", json_or_null(revision.commit)},
          {"branch", json_or_null(revision.branch)},
          {"dirty", revision.dirty},
          {"recorded_at", db::format_timestamp(recorded)}};
}

Json case_json(const CaseState& test, bool with_charts) {
  Json out = place_json(test.revision, test.recorded);
  out.update({{"case_name", test.name},
              {"verdict", test.verdict},
              {"status", test.status},
              {"reason", test.reason},
              {"series", Json::array()}});
  for (const SeriesState& series : test.series) {
    out["series"].push_back(series_json(series, with_charts));
  }
  return out;
}

/// JSON in which no text can end the <script> element that holds it.
void append_inert(std::string& out, const Json& value) {
  for (const char c : dump(value, -1)) {
    if (c == '<') {
      out += "\\u003c";
    } else {
      out += c;
    }
  }
}

void append_data(std::string& out, const Overview& overview) {
  Json head = place_json(overview.revision, overview.recorded);
  head["statuses"] = kStatuses;
  head["places"] = Json::array();
  for (const ChartData::Place& place : overview.charts.places()) {
    head["places"].push_back(place_json(place.revision, place.recorded));
  }
  out += '[';
  append_inert(out, head);
  for (const CaseState& test : overview.cases) {
    out += ",\n";
    append_inert(out, case_json(test, true));
  }
  out += ']';
}

}  // namespace

std::string overview_page(const Overview& overview) {
  std::string out;
  std::string_view rest = embedded::report_html;
  const auto copy_until = [&](std::string_view marker) -> std::string& {
    const std::size_t at = rest.find(marker);
    out += rest.substr(0, at);
    rest.remove_prefix(at + marker.size());
    return out;
  };
  copy_until("/* report.css */") += embedded::report_css;
  append_data(copy_until("/* data */"), overview);
  copy_until("/* chart.js */") += embedded::chart_js;
  copy_until("/* report.js */") += embedded::report_js;
  out += rest;
  return out;
}

std::string overview_json(const Overview& overview) {
  Json out = Json::array();
  for (const CaseState& test : overview.cases) {
    out.push_back(case_json(test, false));
  }
  return dump(out) + "\n";
}

}  // namespace driftgate::report
