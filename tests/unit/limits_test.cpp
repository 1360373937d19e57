#include "gate/limits.h"

#include "baseline/project_file.h"
#include "core/file.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

Limit parsed(std::string_view text, std::string_view metric) {
  return gate::parse_limit(text, metric_named(metric));
}

gate::ProjectLimits project_with(std::string_view text) {
  const TemporaryFolder folder;
  write_file(folder.path() / "driftgate.json", text);
  return baseline::read_project_file(folder.path());
}

}  // namespace

TEST_CASE("limits are relative or absolute") {
  CHECK(parsed("5%", "time") == Limit{0.05, true});
  CHECK(parsed(" 2.5 % ", "time") == Limit{0.025, true});
  CHECK(parsed("1.5us", "time") == Limit{1500, false});
  CHECK(parsed("4 KiB", "allocated_bytes") == Limit{4096, false});
  CHECK(parsed("3", "allocations") == Limit{3, false});
  CHECK(parsed("exact", "instructions") == Limit{});
}

TEST_CASE("a limit that could mean two things is refused") {
  for (const char* text : {"5", "0.05", "-1%", "nan%", "inf%", "4KiB", "", "5%%", "1,5%"}) {
    CHECK_THROWS_WITH(parsed(text, "time"), has("is no limit for time"));
  }
  CHECK_THROWS_WITH(parsed("0.01", "instructions"), has("whole number"));
  CHECK_THROWS_WITH(gate::validate({{{"*", "3"}}, {}}), has("name one metric"));
}

TEST_CASE("the most particular limit wins") {
  const auto project = project_with(R"({
    "thresholds": {"*": "2%", "time": "3%"},
    "cases": {"*": {"stale_limits": {"time": "40%"}},
              "mm": {"thresholds": {"allocations": 7}},
              "mm/n=[8]": {"thresholds": {"allocations": 9}}}})");
  CaseSpec spec;
  spec.name = "mm/n=8";
  spec.thresholds = {{"allocations", "5"}, {"instructions", "4%"}};
  const auto limits = [&](const char* metric) {
    return gate::limits_for(metric_named(metric), spec, project);
  };
  CHECK(limits("allocated_bytes").threshold == Limit{0.02, true});
  CHECK(limits("time").threshold == Limit{0.03, true});
  CHECK(limits("instructions").threshold == Limit{0.04, true});
  CHECK(limits("allocations").threshold == Limit{7, false});
  CHECK(limits("time").stale == Limit{0.4, true});
  CHECK(limits("instructions").stale == Limit{0.1, true});
  spec.name = "mm/n=[8]";
  CHECK(limits("allocations").threshold == Limit{9, false});
}

TEST_CASE("a mistake in driftgate.json is an error that names it") {
  CHECK_THROWS_WITH(project_with(R"({"treshold": {}})"), has("driftgate.json") && has("treshold"));
  CHECK_THROWS_WITH(project_with(R"({"thresholds": {"tme": "1%"}})"), has("unknown metric 'tme'"));
  CHECK_THROWS_WITH(project_with(R"({"thresholds": "5%"})"), has("must be an object"));
  CHECK_THROWS_WITH(project_with(R"({"cases": {"a": {"time": "1%"}}})"), has("unknown key"));
  CHECK_THROWS_WITH(project_with("{\n\n\"cases\": }"), has("driftgate.json:3:"));
}

}  // namespace driftgate::test
