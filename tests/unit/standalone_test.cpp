#include "core/text.h"
#include "report/side_by_side.h"
#include "standalone/cache.h"
#include "standalone/statements.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

using Texts = std::vector<std::string>;

/// Each loose expression's text, or variable's name after '='.
Texts loose(const std::string& code) {
  Texts found;
  for (const auto& [begin, end, variable] : standalone::loose_results(code)) {
    found.push_back(variable.empty() ? code.substr(begin, end - begin) : "=" + variable);
  }
  return found;
}

report::Measured timed(const std::string& name, int threads, int interop_threads, double time) {
  report::Measured test;
  test.spec.name = name;
  test.spec.threads = threads;
  test.spec.interop_threads = interop_threads;
  MetricOutcome& metric = test.outcome.metrics.emplace_back();
  Measurement& now = metric.now.emplace();
  now.metric = metric.metric = "time";
  now.unit = "ns";
  now.samples = {time};
  return test;
}

}  // namespace

TEST_CASE("the results that a snippet leaves loose are found") {
  CHECK(loose("a * b") == Texts{"a * b"});
  CHECK(loose("A * B;") == Texts{"A * B;"});
  CHECK(loose(" f(x, {1; 2}); /* g(); */ h(\";\", ';', 1'000); // i();") ==
        Texts{"f(x, {1; 2});", "h(\";\", ';', 1'000);"});
  CHECK(loose(R"t(f(R"x(")";)x"); g("\";"))t") == Texts{R"t(f(R"x(")";)x");)t", R"t(g("\";"))t"});
  CHECK(loose("auto y = f(x); std::vector<int> v = g(); const T* p = q") ==
        Texts{"=y", "=v", "=p"});
  CHECK(loose("x * sqrt(y); a == b; a > b; std::max<int>(a, b)").size() == 4);
  CHECK(loose("(long) f(v); new int[100]; a and b; not a").size() == 4);
}

TEST_CASE("what may be no expression is left as it is") {
  for (const char* code : {"",
                           ";",
                           "// a",
                           "x = 1",
                           "p->x = 1",
                           "int x;",
                           "Tensor x(y)",
                           "std::vector<int> v(10)",
                           "T* p(q)",
                           "Foo* p; p = nullptr",
                           "std::unique_ptr<T>& p{q}",
                           "auto [a, b] = f()",
                           "if (a) b; else c;",
                           "for (;;) { a; }",
                           "{ a; }",
                           "do a; while (b);",
                           "TORCH_CHECK(a)",
                           "for_each_item(a) { b; }",
                           "delete p",
                           "again: a",
                           "#if A\nb;\n#endif",
                           "using std::sqrt;",
                           "decltype(a) b;",
                           "[[maybe_unused]] int a;"}) {
    INFO(code);
    CHECK(loose(code).empty());
  }
  for (const char* broken : {"\"", "'\\", "/*", "R\"", "R\"(", "(((", ")))", "a = "}) {
    CHECK_NOTHROW(loose(broken));
  }
}

TEST_CASE("a compiler's dependency file is read with its escapes") {
  CHECK(standalone::dependencies_in("case.o: case.cpp /a\\ b/c\\#.h \\\n /d$$e.h\n") ==
        Texts{"case.cpp", "/a b/c#.h", "/d$e.h"});
}

TEST_CASE("a time shows only the digits that its doubt leaves") {
  CHECK(report::significant_time(1234.5, 6) == "1.23 us");
  CHECK(report::significant_time(1234.5, 150) == "1.2 us");
  CHECK(report::significant_time(1234.5, 5000) == "1 us");
  CHECK(report::significant_time(56.78e6, 2e6) == "57 ms");
  CHECK(report::significant_time(567.8, 30) == "570 ns");
  CHECK(report::significant_time(996, 30) == "1.0 us");
  CHECK(report::significant_time(0, 0) == "0.00 ns");
}

TEST_CASE("tests that differ only in their threads get a speed-up and an efficiency") {
  const std::vector tests{timed("a/interop_threads=1/threads=1", 1, 1, 8000),
                          timed("a/interop_threads=2/threads=1", 1, 2, 4000),
                          timed("a/interop_threads=2/threads=2", 2, 2, 2500),
                          timed("b/threads=2", 2, 0, 100)};
  const auto lines = split(report::side_by_side(tests), '\n');
  CHECK(split(lines.at(2), ' ') ==
        Texts{"a/interop_threads=2/threads=1", "4.00", "us", "1.6x", "2.0x", "100%"});
  CHECK(split(lines.at(3), ' ') ==
        Texts{"a/interop_threads=2/threads=2", "2.50", "us", "*", "3.2x", "80%"});
  CHECK(split(lines.at(4), ' ') == Texts{"b/threads=2", "100", "ns"});
  CHECK(report::shows_scaling(tests));
  CHECK_FALSE(report::shows_scaling(std::span(tests).last(2)));
}

}  // namespace driftgate::test
