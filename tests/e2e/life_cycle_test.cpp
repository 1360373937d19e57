// A separate libtorch project goes from its first baseline, through a regression, to green again.

#include "e2e/project.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

void live_through_a_regression(const OutsideProject& project, const std::string& driftgate) {
  project.must(driftgate + " baseline refresh --build build");
  CHECK_THAT(project.ctest().output, has("library/shift ....................   Passed"));

  project.must("sed -i 's/x.add(1)/x.clone().add(1)/' project/library.cpp && cmake --build build");
  const Ran red = project.ctest("--output-on-failure");
  CHECK(red.exit != 0);
  REQUIRE_THAT(red.output, has("library/shift: regressed") && has("at::native::") &&
                               has("aten::clone (added)") && has("accept it:\n"));

  const std::string rest = red.output.substr(red.output.find("accept it:\n"));
  project.must("cd / && env -u DRIFTGATE_METRICS " + split(rest, '\n').at(1));
  CHECK_THAT(project.ctest().output, has("library/shift ....................   Passed"));

  CHECK(project.query("SELECT purpose, verdict FROM results WHERE case_name = 'library/shift' AND "
                      "metric = 'instructions' ORDER BY recorded_at",
                      "project/.driftgate/history.db") ==
        std::vector<std::string>{"refresh|recorded", "gate|pass", "gate|regressed",
                                 "refresh|recorded", "gate|pass"});
  CHECK_THAT(project.must("cd project && " + driftgate + " trend library/shift"), has("regressed"));
}

}  // namespace

TEST_CASE("the life cycle, from an installed package") {
  OutsideProject project("consumer");
  project.install();
  project.build();
  live_through_a_regression(project, "driftgate");
}

TEST_CASE("the life cycle, by FetchContent") {
  const OutsideProject project("consumer");
  project.must(
      fmt::format("mkdir upstream && cd upstream && for part in CMakeLists.txt harness db; "
                  "do cp -r {}/$part .; done && git init -qb main && git add . && "
                  "git commit -qm driftgate",
                  shell_quote(SOURCE_DIR)));
  project.build(shell_quote("-DFETCH_FROM=file://" + project.path("upstream").string()));
  live_through_a_regression(
      project, shell_quote(project.path("build/_deps/driftgate-build/bin/driftgate").string()));
}

}  // namespace driftgate::test
