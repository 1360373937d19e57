// Each parser gets damaged copies of good input. It may refuse one, with an Error and nothing else.

#include "support/fuzz.h"

#include <cmath>
#include <random>

#include "baseline/folder.h"
#include "baseline/project_file.h"
#include "core/error.h"
#include "core/file.h"
#include "db/timestamp.h"
#include "exchange/reader.h"
#include "gate/compare.h"
#include "profile/callgrind.h"
#include "profile/names.h"
#include "runner/manifest.h"
#include "standalone/cache.h"
#include "standalone/snippet.h"
#include "support/check.h"
#include "support/records.h"

namespace driftgate::test {

TEST_CASE("fuzz: Callgrind dumps and symbol names") {
  fuzz(
      "positions: line\nevents: Ir\nob=(1) /lib/a.so\nfl=(1) a.c\nfn=(1) _ZN1a1bEv\n3 5\n+1 2\n"
      "cob=(2) shim.so\ncfn=(2) malloc\ncalls=1 7\n* 40\nob=(2)\nfn=(2)\n7 40\nfn=(1)'2\n0x10 "
      "1\ntotals: 48\n",
      [](const std::string& text) { profile::parse_callgrind(text, "shim"); });
  for (const char* name : {"_ZNSt6vectorIiSaIiEE9push_backERKi.part.0",
                           "void a::(anonymous namespace)::b<c<1>, "
                           "{lambda(int)#1}>::operator()<d>(e&) const [clone .cold]"}) {
    fuzz(name, [](const std::string& text) {
      profile::readable_name(text);
      profile::kernel_name(text);
    });
  }
}

TEST_CASE("fuzz: limits") {
  for (const char* limit : {"1.5e2us", "12.5%", "4 KiB"}) {
    fuzz(limit, [](const std::string& text) {
      const double amount =
          gate::parse_limit(text, metric_named(text.ends_with('B') ? "allocated_bytes" : "time"))
              .amount;
      REQUIRE((std::isfinite(amount) && amount >= 0));
    });
  }
}

TEST_CASE("fuzz: a baseline that is read can be gated against") {
  const TemporaryFolder root;
  const baseline::Folder folder(root.path());
  Measurement time = time_of(1000);
  time.probes[kClockProbe] = time_of(70).samples;
  Measurement count = count_of(500);
  count.calls = 64;
  count.breakdowns[kByFunction] = {{"f", 500}};
  folder.save({{"m", {"a", {{"compiler", "GNU"}}, {{"time", time}, {"instructions", count}}}}});
  fuzz_file(folder.path_of("m", "a"), [&] {
    for (const auto& [name, read] : baseline::read_baseline(folder.path_of("m", "a")).metrics) {
      gate::compare(read, name == "time" ? time : count, {{0.05, true}, {0.25, true}});
    }
  });
}

TEST_CASE("fuzz: driftgate.json and manifests") {
  const TemporaryFolder root;
  write_file(
      root.path() / "driftgate.json",
      R"({"thresholds": {"time": "8%"}, "cases": {"a/*": {"stale_limits": {"allocations": 2}}}})");
  fuzz_file(root.path() / "driftgate.json", [&] { baseline::read_project_file(root.path()); });

  const auto manifest = root.path() / "driftgate-files/manifests/Release.txt";
  write_file(manifest, "source=/a\nbuild=/b\nconfig=Release\ntarget=t\nexecutable=/b/t\nlabel=x\n");
  fuzz_file(manifest, [&] { runner::read_manifest(root.path(), ""); });
}

TEST_CASE("fuzz: imported results") {
  const auto import = [](std::string text) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> in(
        ::fmemopen(text.data(), text.size(), "r"), std::fclose);
    exchange::Intake intake{{},
                            [](const db::StoredRun& run) { db::parse_timestamp(run.recorded_at); },
                            [](const std::string& /*uid*/) { return "2026-01-01"; }};
    exchange::read_results(in.get(), "file", intake);
  };
  fuzz(
      R"({"case_name": "a", "metric": "time", "value": 1.5, "unit": "us", "dirty": 0, "seconds": 1,)"
      R"( "recorded_at": "2026-03-01T09:30:00.25+01:00", "toolchain": {"compiler": "GNU"}})"
      "\n",
      import);
  fuzz(R"({"context": {"date": "2026-03-01 09:30:00", "num_cpus": 2}, "benchmarks": [{"name": "a/8",
           "run_type": "iteration", "iterations": 9, "real_time": 1.5, "cpu_time": NaN, "time_unit": "us"}]})",
       import);
  fuzz(
      R"({"devices": [{"id": 0, "name": "G"}], "benchmarks": [{"name": "b", "states": [{"device": 0,
           "name": "Device=0", "axis_values": [{"name": "n", "type": "int64", "value": "8"}], "summaries": [
           {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "type": "float64", "value": "0.5"}]}]}]}]})",
      import);
}

TEST_CASE("fuzz: snippets and dependency files") {
  fuzz("auto y = f(\"a\\\";\", R\"x(b)x\", 1'0); /* c */ if (y) { g(); } y * 2; // d",
       [](const std::string& text) {
         standalone::SnippetFlags flags;
         flags.statements = {text};
         REQUIRE(standalone::snippet_source(flags, "").at("stmt") == text + "\n");
       });
  fuzz("a.o: b\\ c.h \\\n d$$.h\n",
       [](const std::string& text) { standalone::dependencies_in(text); });
}

}  // namespace driftgate::test
