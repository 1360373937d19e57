#include "core/json.h"
#include "support/check.h"
#include "support/records.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

/// A history of instruction counts, with one commit a day.
class Past : public Shell {
 public:
  /// `last` is added to the last result.
  void add(const std::string& name, const std::vector<double>& values,
           const Json& last = Json::object()) {
    for (std::size_t day = 0; day < values.size(); ++day) {
      Json row{{"case_name", name},
               {"metric", "instructions"},
               {"value", values[day]},
               {"baseline", values[day == 0 ? 0 : day - 1]},
               {"threshold", values[day] / 100},
               {"verdict", "pass"},
               {"commit_hash", fmt::format("c0ffee{:02}", day)},
               {"recorded_at", fmt::format("2026-01-{:02}", day + 1)},
               {"record", measurement_to_json(count_of(values[day]))}};
      row.update(day + 1 == values.size() ? last : Json::object());
      lines_ += dump(row, -1) + "\n";
    }
  }

  void store() const {
    write_file(path("past.jsonl"), lines_);
    must("driftgate import past.jsonl");
  }

  Rows statuses(const std::string& flags = "") const {
    Rows out;
    for (const Json& test : Json::parse(must("driftgate report --json " + flags))) {
      out.push_back(test["case_name"].get<std::string>() + " " + test["status"].get<std::string>());
    }
    return out;
  }

 private:
  std::string lines_;
};

/// Twenty days at 1000, and at `after` from `day` on.
std::vector<double> step(std::size_t day, double after) {
  std::vector<double> values(day, 1000);
  values.resize(20, after);
  return values;
}

Json regression(double value, const std::string& function) {
  Measurement before = count_of(1000);
  Measurement after = count_of(value);
  before.breakdowns[kByFunction] = {{"add", 1000}};
  after.breakdowns[kByFunction] = {{"add", 1000}, {function, value - 1000}};
  return {{"verdict", "regressed"},
          {"record", measurement_to_json(after)},
          {"baseline_record", measurement_to_json(before)}};
}

}  // namespace

TEST_CASE("report puts the worst first, and what no longer runs last") {
  Past past;
  std::vector<double> creeping{1000};
  while (creeping.size() < 20) {
    creeping.push_back(creeping.back() + 4);
  }
  past.add("calm", step(20, 0));
  past.add("creeping", creeping);
  past.add("deleted", {1000, 2000}, {{"verdict", "regressed"}});
  past.add("faster", step(10, 500));
  past.add("less", step(19, 1100), {{"verdict", "regressed"}});
  past.add("more", step(19, 1500), {{"verdict", "regressed"}});
  past.add("slower", step(10, 1300));
  past.add("threw", step(20, 0), {{"verdict", "error"}, {"value", nullptr}, {"record", nullptr}});
  past.store();
  CHECK(past.statuses() == Rows{"threw error", "more regressed", "less regressed", "creeping creep",
                                "slower worsened", "calm pass", "faster pass", "deleted dormant"});
  CHECK(past.statuses("slower --last 5") == Rows{"slower pass"});
  CHECK(past.statuses("more --until 2026-01-10") == Rows{"more pass"});
  CHECK_THAT(past.run("driftgate report nothing").output, has("no result that fits"));
  CHECK_FALSE(std::filesystem::exists(past.path("driftgate-report.html")));
}

TEST_CASE("report's Markdown explains the newest commit, and goes to the job's summary") {
  Past past;
  past.add("a|b <i>", step(19, 1250), regression(1250, "std::map<K, V>::find"));
  past.add("calm", step(20, 0));
  past.add("of another commit", step(20, 0),
           {{"verdict", "stale"}, {"commit_hash", "bad"}, {"recorded_at", "2026-01-19T12:00Z"}});
  // Another machine's failure, at an earlier commit.
  past.add("calm", {2000},
           {{"machine", "gpu"},
            {"verdict", "regressed"},
            {"commit_hash", "c0ffee18"},
            {"recorded_at", "2026-01-19"}});
  past.store();
  const std::string markdown =
      past.must("echo earlier > job; GITHUB_STEP_SUMMARY=job driftgate report --markdown");
  CHECK_THAT(markdown,
             has("## driftgate: 1 regressed, 1 pass\n\n2 tests at c0ffee19.") &&
                 has("| `a`&#124;`b <i>` | instructions | 1,000 | 1,250 | +25.0% | regressed |") &&
                 has("| +250 | 0 | 250 | `std::map<K, V>::find` |") &&
                 has("<code>a|b &#60;i&#62;</code>") && !has("another"));
  CHECK(read_file(past.path("job")) == "earlier\n\n" + markdown);
}

TEST_CASE("report's Markdown fits into a comment, however much has failed") {
  Past past;
  for (int i = 0; i < 300; ++i) {
    past.add(std::to_string(i) + std::string(2000, '|'), {1000, 1100},
             regression(1100, std::string(5000, 'f')));
  }
  past.store();
  const std::string markdown = past.must("driftgate report --markdown");
  CHECK(markdown.size() < 65'536);
  CHECK_THAT(markdown, has("300 regressed") && has("And 260 more."));
}

TEST_CASE(
    "report shows the newest uncommitted result and a test that could not start, and no secret") {
  ScriptedSandbox project;
  project.environment["DRIFTGATE_METRICS"] = "instructions";
  project.environment["API_TOKEN"] = "hunter2";
  project.script({{"mm", {}}});
  project.must(
      "git init -q && git add script.json && git commit -qm first && driftgate baseline refresh");
  project.script({{"mm", Scripted().with("instructions", {11'000})},
                  {"odd", Scripted().where("threshold", "much")}});
  project.run("driftgate run");
  CHECK_THAT(project.must("driftgate report --markdown"), has("1 error, 1 regressed") &&
                                                              has("with uncommitted changes") &&
                                                              has("'much' is no limit"));
  CHECK_THAT(project.must("driftgate report"), has("Wrote driftgate-report.html, with 2 tests"));
  CHECK(!read_file(project.path("driftgate-report.html")).contains("hunter2"));
}

}  // namespace driftgate::test
