#include <random>

#include "core/json.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

struct Importer : Shell {
  Ran import_text(const std::string& text, const std::string& flags = "") const {
    write_file(path("in.json"), text);
    return run("driftgate import in.json " + flags);
  }

  Rows figures(const std::string& columns = "case_name, metric, value, unit") const {
    return query("SELECT " + columns + " FROM results ORDER BY case_name, metric, machine, value");
  }
};

std::string google(const std::string& rows, const std::string& date = "2024-05-06T09:00:00+02:00") {
  return fmt::format(R"({{
  "context": {{"date": "{}", "host_name": "runner-17", "num_cpus": 4, "mhz_per_cpu": 2400,
              "caches": [{{"level": 1, "size": 32768}}]}},
  "benchmarks": [{}]
}})",
                     date, rows);
}

constexpr const char* kRow =
    R"({"case_name":"mm","metric":"time","value":1.1,"unit":"ms","verdict":"pass",)"
    R"("commit_hash":"abc123","branch":"main","dirty":0,"machine":"box",)"
    R"("recorded_at":"2026-02-03T04:05:06Z"})";

constexpr const char* kDevices =
    R"("devices": [{"id": 0, "name": "Big GPU"}, {"id": 1, "name": "Small"}])";

}  // namespace

TEST_CASE("import: a row with the public keys is stored once, with its time in nanoseconds") {
  const Importer project;
  CHECK_THAT(project.import_text(kRow).output, has("1 result, 1 new"));
  const std::string row = kRow;
  for (const std::string& same : {row, fmt::format("\uFEFF{0}\r\n\r\n{0}\r\n", row),
                                  fmt::format("[{}]", row), dump(Json::parse(row))}) {
    CHECK_THAT(project.import_text(same).output, has(", 0 new"));
  }
  CHECK(project.figures("case_name, metric, value, unit, verdict, commit_hash, branch, dirty, "
                        "machine, recorded_at") ==
        Rows{"mm|time|1100000.0|ns|pass|abc123|main|0|box|2026-02-03T04:05:06Z"});
}

TEST_CASE("import: flags fill in what a row leaves out, and unknown keys are named") {
  const Importer project;
  project.must("git init -q && git commit -q --allow-empty -m first");
  const Ran ran =
      project.import_text(R"({"case_name":"a","metric":"instructions","value":7,"sha":"x"})",
                          "--commit HEAD --machine old --date 2020-01-02");
  CHECK_THAT(ran.output, has(R"(1 run with the key "sha", which is ignored)"));
  CHECK(project.figures("unit, machine, date(recorded_at), commit_hash || char(10)") ==
        Rows{"instructions|old|2020-01-02|" + project.must("git rev-parse HEAD")});
  CHECK_THAT(project.import_text(kRow, "--commit typo").output, has("git does not know it"));
  CHECK_THAT(project.import_text(kRow, "--date 1/2/2020").output, has("--date is '1/2/2020'"));
}

TEST_CASE("import: one bad file is named with its cause, and nothing is stored") {
  const Importer project;
  write_file(project.path("good.jsonl"), kRow);
  const auto second_row = [](const char* key, const Json& value) {
    Json row = Json::parse(kRow);
    row[key] = value;
    return std::string(kRow) + "\n" + dump(row, -1);
  };
  const std::vector<std::pair<std::string, std::string>> refused{
      {second_row("value", "1,5"), R"(in.json:2: "value" is "1,5", not a number)"},
      {second_row("unit", "bytes"), "in.json:2: time is in 'bytes'"},
      {second_row("verdict", "fine"), "not one of error, regressed"},
      {second_row("recorded_at", "01/02/2024"), "'01/02/2024' is no ISO 8601 date"},
      {second_row("recorded_at", nullptr), R"(no "recorded_at")"},
      {second_row("case_name", ""), R"(no "case_name")"},
      {second_row("dirty", "no"), "not true or false"},
      {second_row("record", {{"samples", 1}}), "in.json:2: "},
      {std::string(kRow).substr(0, 40), "in.json:1: the JSON is cut short"},
      {google(R"({"name": "a", "real_time": 1})").substr(0, 200), "in.json: the JSON is cut short"},
      {google(R"({"name": "a", "iterations": 1})"), R"('a': it has no "real_time")"},
      {google(R"({"name": "a", "real_time": 1, "time_unit": "h"})"), "'h' is no unit of time"},
      {google(R"({"name": "a", "real_time": 1})", "05/06/24 09:00:00"), "--date can stand in"},
      {R"({"meta": {"version": {"json": {"major": 2}}}, "devices": [], "benchmarks": []})",
       "schema 2"},
      {std::string(100'000, '['), "nested more than 32 deep"},
      {"name,iterations,real_time\n", "does not start as JSON"},
      {"\xFF\xFE{", "UTF-16"}};
  for (const auto& [text, cause] : refused) {
    write_file(project.path("in.json"), text);
    const Ran ran = project.run("driftgate import good.jsonl in.json");
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(cause) && has("Nothing was imported"));
  }
  CHECK_THAT(project.run("driftgate import good.jsonl absent").output, has("cannot read absent"));
  CHECK_THAT(project.run("cp .driftgate/history.db b.db; driftgate import b.db").output,
             has("driftgate merge"));
  CHECK_THAT(project.import_text(google("")).output, has("there are no results"));
  CHECK(project.figures().empty());
}

TEST_CASE("import: Google Benchmark's repetitions are one result, and its aggregates none") {
  const Importer project;
  const std::string file = google(R"(
    {"name": "sort/8", "run_type": "iteration", "iterations": 9, "real_time": 2, "cpu_time": 1,
     "time_unit": "us", "items_per_second": 10, "swaps": -3, "label": "NaN"},
    {"name": "sort/8", "run_type": "iteration", "iterations": 9, "real_time": 0.004,
     "cpu_time": 0.001, "time_unit": "ms", "items_per_second": 30, "swaps": -Infinity},
    {"name": "sort/8_cv", "run_name": "sort/8", "run_type": "aggregate", "aggregate_name": "cv",
     "real_time": 0.3, "cpu_time": NaN, "time_unit": "us"},
    {"name": "sort_BigO", "run_name": "sort", "run_type": "aggregate", "aggregate_name": "BigO",
     "real_coefficient": 6, "big_o": "N", "time_unit": "ns"},
    {"name": "only_mean", "run_name": "only", "run_type": "aggregate", "aggregate_name": "mean",
     "real_time": 5, "time_unit": "s"},
    {"name": "broken", "error_occurred": true, "error_message": "no memory", "real_time": 0},
    {"name": "absent", "skipped": true, "real_time": 0})");
  CHECK_THAT(project.import_text(file).output,
             has("(Google Benchmark): 6 results, 6 new") && has("1 run skipped, and left out"));
  CHECK(project.figures() == Rows{"broken|time|NULL|ns", "only|time|5000000000.0|ns",
                                  "sort/8|counter.swaps|-3.0|", "sort/8|cpu_time|1000.0|ns",
                                  "sort/8|throughput.items|20.0|items/s", "sort/8|time|3000.0|ns"});
  CHECK(project.query("SELECT verdict, reason, machine, datetime(recorded_at) FROM results WHERE "
                      "case_name = 'broken'") ==
        Rows{"error|no memory|google-benchmark@4-cpus-32k|2024-05-06 07:00:00"});
  CHECK_THAT(project.must("driftgate import - < in.json"), has("6 results, 0 new"));
}

TEST_CASE("import: Google Benchmark's old files mark an aggregate only by its name") {
  const Importer project;
  const std::string rows = R"(
    {"name": "sum", "real_time": 10}, {"name": "sum", "real_time": 20},
    {"name": "sum_mean", "real_time": 15}, {"name": "sum_stddev", "real_time": 7},
    {"name": "sum_RMS", "rms": 0.1}, {"name": "tensor_mean", "real_time": 99})";
  for (const char* date : {"2017-03-04 05:06:07", "2017/03/04-05:06:07"}) {
    CHECK(project.import_text(google(rows, date)).exit == 0);
  }
  CHECK(project.figures("case_name, value, datetime(recorded_at)") ==
        Rows{"sum|15.0|2017-03-04 05:06:07", "tensor_mean|99.0|2017-03-04 05:06:07"});
}

TEST_CASE("import: NVBench's two schemas give the same series, one for each GPU") {
  const Importer project;
  const std::string tagged = fmt::format("{{{},{}}}", kDevices, R"("benchmarks": [
    {"name": "fill", "states": [
      {"name": "Device=1 T=long int N=2^4", "device": 1, "is_skipped": false,
       "axis_values": [{"name": "T"}, {"name": "N"}],
       "summaries": [{"tag": "nv/cold/walltime", "data": [{"name": "value", "value": "9"}]},
         {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "0.5"}]},
         {"tag": "nv/batch/time/gpu/mean", "data": [{"name": "value", "value": "nan"}]}]},
      {"name": "Device=0 T=char", "device": 0, "axis_values": [{"name": "T"}], "summaries": null,
       "is_skipped": true, "skip_reason": "too narrow"}]},
    {"name": "throws", "states": [{"name": "Device=0", "device": 0, "axis_values": null,
       "is_skipped": true, "skip_reason": "Unexpected error: out of memory"}]}])");
  const std::string named = fmt::format("{{{},{}}}", kDevices, R"json("benchmarks": [
    {"name": "fill", "states": {"Device=0 T=long int N=2^4": {"device": 0,
       "axis_values": {"T": {}, "N": {}},
       "summaries": {"Average GPU Time (Cold)": {"value": {"value": "0.25"}},
                     "Average GPU Time (Batch)": {"value": {"value": 0.125}}}}}}])json");
  CHECK_THAT(project.import_text(tagged, "--date 2022-01-01").output, has("(NVBench): 2 results"));
  CHECK_THAT(project.import_text(named).output, has("dated by the file's time"));
  CHECK_THAT(project.must("touch -d 2001-01-01 in.json && driftgate import in.json"), has("0 new"));
  CHECK(project.figures("case_name, metric, machine, value, verdict") ==
        Rows{"fill/T=long int/N=2^4|gpu.batch_time|nvbench@big-gpu|125000000.0|recorded",
             "fill/T=long int/N=2^4|gpu.time|nvbench@big-gpu|250000000.0|recorded",
             "fill/T=long int/N=2^4|gpu.time|nvbench@small|500000000.0|recorded",
             "throws|gpu.time|nvbench@big-gpu|NULL|error"});
}

TEST_CASE("export: measured runs come back whole, in any order of their lines") {
  const ScriptedSandbox project;
  project.script({{"a", {}}, {"b", {}}});
  project.must("driftgate baseline refresh");
  project.script(
      {{"a", Scripted().with("instructions", {12'345})}, {"b", Scripted().where("fail", "no")}});
  project.run("driftgate run");
  project.must("driftgate export -o all.jsonl && tac all.jsonl | driftgate import - --db copy.db");
  const std::string everything = "SELECT * FROM results ORDER BY run, metric";
  REQUIRE(project.query(everything).size() >= 16);
  CHECK(project.query(everything, "copy.db") == project.query(everything));
  CHECK_THAT(project.must("driftgate import all.jsonl"), has(", 0 new"));
  CHECK(project.must("driftgate export a --metric instructions | wc -l") == "2\n");
  CHECK(project.run("driftgate export --until 2001-01-01 -o all.jsonl").exit == 2);
  CHECK(project.must("driftgate export --db copy.db") == read_file(project.path("all.jsonl")));
  CHECK_THAT(project.run("driftgate export -o .driftgate/history.db").output,
             has("the history itself"));
  CHECK_THAT(project.run("driftgate export -o /dev/full").output, has("No space left"));
}

TEST_CASE("export: any name and any figure survive the round trip") {
  const Importer project;
  std::mt19937_64 random(7);
  const Rows pieces{"a", "\"", "\\", ",", "\n", "é", "NaN", "{", "-inf", "\"benchmarks\"",
                    " ", "*"};
  std::multimap<std::string, double> written;
  std::string lines;
  for (int i = 0; i < 300; ++i) {
    Json row = Json::parse(kRow);
    std::string name;
    for (int piece = 0; piece < 4; ++piece) {
      name += pieces.at(random() % pieces.size());
    }
    const double value =
        std::ldexp(static_cast<double>(random() >> 11U), static_cast<int>(random() % 200) - 120);
    row.update({{"case_name", name},
                {"value", value},
                {"unit", "ns"},
                {"recorded_at", fmt::format("{}-01-01", 2000 + i)}});
    written.emplace(name, value);
    lines += dump(row, -1) + "\n";
  }
  REQUIRE(project.import_text(lines).exit == 0);
  std::multimap<std::string, double> exported;
  for (const std::string& line : split(project.must("driftgate export"), '\n')) {
    const Json row = Json::parse(line);
    exported.emplace(row["case_name"].get<std::string>(), row["value"].get<double>());
  }
  CHECK(exported == written);
}

TEST_CASE("export: a spreadsheet finds no formula in the CSV") {
  const Importer project;
  Json row = Json::parse(kRow);
  row.update({{"case_name", R"x(=SUM("a",1))x"},
              {"branch", "@x"},
              {"metric", "m"},
              {"unit", ""},
              {"value", -2}});
  project.import_text(dump(row, -1));
  project.must("driftgate export -o out.csv");
  const Rows lines = split(read_file(project.path("out.csv")), '\n');
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].starts_with(
      "case_name,metric,value,unit,verdict,commit_hash,branch,dirty,machine,recorded_at,"));
  CHECK(lines[1].starts_with(
      R"csv("'=SUM(""a"",1)",m,-2,,pass,abc123,"'@x",0,box,2026-02-03T04:05:06Z,)csv"));
}

}  // namespace driftgate::test
