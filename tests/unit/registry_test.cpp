#include "worker/registry.h"

#include "support/check.h"
#include "worker/case_run.h"

namespace driftgate::test {
namespace {

using detail::Declaration;

std::vector<worker::Case> expand(const std::vector<Declaration (*)()>& declarations,
                                 void (*function)(Bench&) = nullptr, std::string_view wanted = {}) {
  std::vector<detail::Registration> all;
  all.reserve(declarations.size());
  for (const auto declare : declarations) {
    all.push_back({declare, function, "dir/perf.cpp", static_cast<int>(all.size()) + 1, true});
  }
  return worker::expand(all, wanted);
}

std::string problem_of(Declaration (*declare)()) { return expand({declare}).at(0).spec.problem; }

}  // namespace

TEST_CASE("there is one test for each combination of axis values") {
  const auto tests = expand({[] {
    return Declaration{"mm", Options().axis("n", {8, 16}).devices({"cpu", "cuda"}).threads({2})};
  }});
  REQUIRE(tests.size() == 4);
  CHECK(tests[0].spec.name == "mm/n=8/device=cpu/threads=2");
  CHECK(tests[3].spec.name == "mm/n=16/device=cuda/threads=2");
  CHECK(tests[3].spec.on_gpu());
  CHECK(tests[3].spec.threads == 2);
}

TEST_CASE("a worker that is asked for one test makes few others, and still finds its twin") {
  const std::vector<Declaration (*)()> declared{
      [] { return Declaration{"mm", Options().axis("n", {8, 16, 32}).threads({1, 2, 4})}; },
      [] { return Declaration{"mm/n=8/threads=1"}; }, [] { return Declaration{"other"}; }};
  const auto found = expand(declared, nullptr, "mm/n=16/threads=4");
  REQUIRE(found.size() == 1);
  CHECK(found[0].spec.name == "mm/n=16/threads=4");
  CHECK(found[0].spec.threads == 4);
  CHECK_THAT(expand(declared, nullptr, "mm/n=8/threads=1").at(0).spec.problem, has("two tests"));
}

TEST_CASE("a single device or thread count stays out of the name") {
  const auto tests = expand({[] { return Declaration{"k", Options().device("cuda").threads(4)}; }});
  CHECK(tests.at(0).spec.name == "k");
  CHECK(tests.at(0).spec.on_gpu());
  CHECK(tests.at(0).spec.threads == 4);
}

TEST_CASE("a choice of metrics goes to every test of the case, and must not be empty") {
  const auto tests = expand({[] {
    return Declaration{
        "k", Options().metrics({"instructions"}).axis("n", {1, 2}).metrics({"time", "gpu.*"})};
  }});
  CHECK(tests.at(1).spec.metrics == std::vector<std::string>{"time", "gpu.*"});
  CHECK(expand({[] { return Declaration{"k"}; }}).at(0).spec.metrics.empty());
  CHECK_THAT(problem_of([] { return Declaration{"k", Options().metrics({})}; }),
             has("at least one metric"));
}

TEST_CASE("a case reads its axes in their own types") {
  const auto declare = [] {
    return Declaration{
        "a", Options().axis("n", {3U}).axis("p", {0.1}).axis("on", {true}).axis("as", {"nhwc"})};
  };
  const auto tests = expand({declare}, [](Bench& bench) {
    CHECK(bench.axis<int>("n") == 3);
    CHECK(bench.axis<double>("n") == 3);
    CHECK(bench.axis<double>("p") == 0.1);
    CHECK(bench.axis<bool>("on"));
    CHECK(bench.axis<std::string>("as") == "nhwc");
    CHECK_THROWS_WITH(bench.axis("p"), has("'0.1' is not an integer"));
    CHECK_THROWS_WITH(bench.stream(), has("cuda"));
    bench.flops(6);
    bench.run([] {});
  });
  CHECK(tests.at(0).spec.name == "a/n=3/p=0.1/on=true/as=nhwc");
  worker::Subject subject{.body = {}, .empty = {}};
  CHECK(detail::CaseRun(tests[0], subject, [] {}).execute().at("flops") == 6);
}

TEST_CASE("a bad declaration fails alone, with its place") {
  const auto tests =
      expand({[] { return Declaration{"twin"}; }, [] { return Declaration{"good"}; },
              [] { return Declaration{"twin"}; }, [] { return Declaration{"a\nb"}; }});
  REQUIRE(tests.size() == 3);
  CHECK_THAT(tests[0].spec.problem, has("perf.cpp:1") && has("perf.cpp:3"));
  CHECK(tests[1].spec.problem.empty());
  CHECK(tests[2].spec.name == "perf.cpp:4");
  CHECK_THAT(tests[2].spec.problem, has("control characters"));

  CHECK_THAT(problem_of([] { return Declaration{"\xff"}; }), has("UTF-8"));
  CHECK_THAT(problem_of([] { return Declaration{"a", Options().axis("n", {})}; }),
             has("one value"));
  CHECK_THAT(problem_of([] { return Declaration{"a", Options().axis("n", {1, 1})}; }),
             has("two tests"));
  CHECK_THAT(problem_of([] { return Declaration{"a", Options().device("gpu")}; }), has("'gpu'"));
  CHECK_THAT(problem_of([] { return Declaration{"a", Options().threads(0)}; }), has("threads"));
  CHECK_THAT(problem_of([] { return Declaration{"a", Options().labels({"x;y"})}; }), has("label"));
}

}  // namespace driftgate::test
