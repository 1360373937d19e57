// What CMake and CTest make of driftgate_add_cases.

#include <set>

#include "core/json.h"
#include "e2e/project.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

struct Plain : OutsideProject {
  Plain() : OutsideProject("plain") { install(); }

  /// Each test's properties, by name.
  std::map<std::string, std::map<std::string, Json>> tests(const std::string& before = "") const {
    const Json listing = Json::parse(must("cd build && " + before + " ctest --show-only=json-v1"));
    std::map<std::string, std::map<std::string, Json>> all;
    for (const Json& test : listing["tests"]) {
      for (const Json& property : test["properties"]) {
        all[test["name"].get<std::string>()][property["name"].get<std::string>()] =
            property["value"];
      }
    }
    return all;
  }
};

}  // namespace

TEST_CASE("discovery gives a test for each case, and runs no setup") {
  const Plain project;
  project.build();
  auto tests = project.tests();
  CHECK(tests.size() == 8 + 3 + 2);
  CHECK(tests["fill/n=2"]["LABELS"] == Json{"driftgate", "nightly", "quick"});
  CHECK(tests["kernel"]["LABELS"] == Json{"driftgate", "gpu", "nightly"});
  CHECK_FALSE(tests["fill/n=2"].contains("RUN_SERIAL"));
  CHECK(project.tests("DRIFTGATE_METRICS=")["fill/n=2"]["RUN_SERIAL"] == true);
  CHECK_FALSE(exists(project.path("project/nested/setup-ran")));

  project.must("sed -i 's/{1, 2}/{1, 2, 3}/' project/nested/nested.cpp && cmake --build build");
  CHECK(project.tests().contains("fill/n=3"));
}

TEST_CASE("any name runs once, and can be accepted with the printed command") {
  const Plain project;
  project.build();
  const Ran red = project.run("CI=true ctest --test-dir build -j4 --output-on-failure");
  CHECK_THAT(red.output, has("10 tests failed out of 13"));
  for (const std::string& line : split(red.output, '\n')) {
    if (line.starts_with("driftgate baseline accept ") && line.contains("--case")) {
      project.must("cd project && " + line);
    }
  }
  const Ran green = project.run("CI=true ctest --test-dir build -j4 -T Test");
  CHECK(green.exit == 0);
  CHECK_THAT(green.output, has("kernel (Skipped)"));
  CHECK(project.query("SELECT count(DISTINCT case_name), count(*) FROM runs WHERE verdict = 'pass'",
                      "project/.driftgate/history.db") == std::vector<std::string>{"10|10"});
  CHECK_THAT(project.must("cat build/Testing/*/Test.xml"),
             has(R"(<NamedMeasurement type="numeric/double" name="allocations">)"));
  CHECK(project.must("find . -name 'outside*' -not -path './project/baselines/*/*'").empty());
  CHECK_THAT(project.must("build/nested/nested -R n=2"), has("fill/n=2: pass") && !has("n=1"));
}

TEST_CASE("a plain ctest run ends with one summary, beside the project's own CTestCustom.cmake") {
  const Plain project;
  write_file(project.path("project/custom.cmake"), R"(set(CTEST_CUSTOM_POST_TEST "echo its own"))");
  project.must(
      "echo 'configure_file(custom.cmake CTestCustom.cmake COPYONLY)' >>project/CMakeLists.txt");
  project.build();
  project.must("driftgate baseline refresh && cmake -S project -B build");
  const std::string green = project.must("ctest --test-dir build -j4");
  CHECK_THAT(green, has("its own") && has("driftgate, 11 tests: 10 pass, 1 skipped\n"));
  CHECK_THAT(project.must("ctest --test-dir build -N"), !has("driftgate,"));

  project.must("sed -i /--flag/d project/names.cpp && cmake --build build");
  CHECK_THAT(project.must("ctest --test-dir build -R fill"), has("driftgate, 2 of 10 tests"));
  CHECK_THAT(project.must("ctest --test-dir build -R ."), !has("Vanished"));
  const Ran red = project.ctest("-j4 --output-on-failure --repeat until-pass:2");
  CHECK_THAT(red.output, has("driftgate_finish (Failed)") && has("Vanished:"));
  CHECK(red.output.find("Vanished:") == red.output.rfind("Vanished:"));

  project.must("echo // >>project/names.cpp");
  CHECK_THAT(project.must("ctest --test-dir build -j4"), has("behind") && !has("Vanished"));
  CHECK_THAT(project.run("CI=true ctest --test-dir build -j4").output, has("Vanished"));
  CHECK(project.run("driftgate baseline status --check").exit == 1);

  std::multiset<std::string> sharded;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const std::string variable = std::string("DRIFTGATE_SHARD=") + shard;
    project.must(variable + " ctest --test-dir build -L driftgate");
    for (const auto& test : project.tests(variable)) {
      sharded.insert(test.first);
    }
  }
  CHECK(sharded.size() == 10 + (3 * 2));
  CHECK(std::set(sharded.begin(), sharded.end()).size() == 10 + 2);
  CHECK_THAT(project.run("DRIFTGATE_SHARD=0/3 ctest --test-dir build --output-on-failure").output,
             has("DRIFTGATE_SHARD is '0/3'") && has("(Failed)"));
}

TEST_CASE("a result is credited to the commit that its executable was built from") {
  for (const std::string generator : {"Ninja", "'Unix Makefiles'"}) {
    const Plain project;
    const auto commit = [&](const std::string& change) {
      return std::string(trim(project.must("cd project && " + change +
                                           " && git commit -qam next --allow-empty && "
                                           "git rev-parse HEAD")));
    };
    const auto credited = [&] {
      project.ctest("-R n=1");
      return project
          .query("SELECT commit_hash, dirty FROM results ORDER BY recorded_at DESC LIMIT 1",
                 "project/.driftgate/history.db")
          .at(0);
    };
    const std::string build = "cmake --build build --target nested";
    const std::string first = commit("git init -q && touch README input && git add .");
    // The linker's own list of dependencies garbles a path with spaces, and every build would link.
    project.must(
        fmt::format("cmake -S project -B build -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF -G {} && {}",
                    generator, build));
    CHECK(credited() == first + "|0");

    const std::string input = commit("echo other >input");
    CHECK(credited() == first + "|1");
    CHECK_THAT(project.ctest("-R n=1").output, has("The build is behind the checkout"));
    project.must(build);
    CHECK(credited() == input + "|0");
    CHECK_THAT(project.ctest("-R n=1").output, !has("behind"));

    const std::string prose = commit("echo prose >README");
    CHECK(credited() == prose + "|0");
    CHECK_THAT(project.must(build), !has("Linking"));
    commit("echo broken >>nested/nested.cpp");
    CHECK(project.run(build).exit != 0);
    CHECK(credited() == prose + "|0");
    CHECK_THAT(project.run("driftgate baseline prune").output, has("build it first"));

    project.must("sed -i s,broken,//, project/nested/nested.cpp && " + build);
    CHECK(credited().ends_with("|1"));
    const std::string mended = commit("true");
    CHECK(credited() == mended + "|0");
  }
}

TEST_CASE("with a list of GPUs, CTest allots one to each GPU test") {
  const Plain project;
  project.build();
  CHECK(project.tests("DRIFTGATE_METRICS=")["kernel"]["RUN_SERIAL"] == true);
  CHECK_FALSE(
      project.tests("DRIFTGATE_METRICS= DRIFTGATE_GPUS=4,6")["kernel"].contains("RUN_SERIAL"));
  CHECK_THAT(project.must("DRIFTGATE_GPUS=4,6 ctest --test-dir build -L gpu -V"),
             has("allotted id:0,slots:1"));
}

TEST_CASE("an executable that is not built is a failing test, and the others run") {
  const Plain project;
  project.must("cmake -S project -B build && cmake --build build --target nested");
  const Ran ran = project.ctest("-L driftgate --output-on-failure");
  CHECK(ran.exit != 0);
  CHECK_THAT(ran.output, has("names_NOT_BUILT (Failed)") && has("build the target names") &&
                             has("fill/n=1 (Skipped)"));
}

TEST_CASE("CMake names a missing enable_testing, and a misspelt keyword among the labels") {
  const Plain project;
  const std::string configure = "cmake -S project -B build";
  CHECK_THAT(project.must(configure), !has("enable_testing"));
  CHECK_THAT(project.must("sed -i /enable_testing/d project/CMakeLists.txt && " + configure),
             has("enable_testing()"));
  CHECK_THAT(
      project
          .run("sed -i 's/LABELS nightly/& WORKING_DIR x/' project/nested/CMakeLists.txt && " +
               configure)
          .output,
      has("the form is"));
}

TEST_CASE("a name in two executables fails") {
  const Plain project;
  project.must("sed -i 's|--flag|fill/n=1|' project/names.cpp");
  project.build();
  CHECK_THAT(project.ctest("-R fill --output-on-failure").output,
             has("names and nested both have") && has("1 tests failed out of 3"));
  CHECK(project.run("driftgate baseline refresh --case fill/n=1").exit == 2);
}

TEST_CASE("a multi-config build gates Release and skips Debug") {
  const Plain project;
  project.must(
      "cmake -S project -B build -G 'Ninja Multi-Config' && "
      "cmake --build build --config Release");
  CHECK_THAT(project.ctest("-L driftgate --output-on-failure").output, has("ctest -C"));
  CHECK_THAT(project.ctest("-C Debug -L driftgate").output, has("nested_NOT_BUILT (Failed)"));
  project.must("driftgate baseline refresh -R fill && cmake --build build --config Debug");
  CHECK_THAT(project.run("driftgate baseline refresh").output, has("--config: Debug"));
  CHECK_THAT(project.ctest("-C release -R fill -V").output, has("fill/n=2: pass"));
  CHECK_THAT(project.ctest("-C Debug -R fill -V").output,
             has("an unoptimised build") && has("fill/n=2 (Skipped)"));
}

TEST_CASE("sanitizer and coverage builds are skipped, with Make too") {
  for (const auto& [flags, reason] : {std::pair{"-fsanitize=address", "a sanitizer build"},
                                      {"-fsanitize=undefined", "a sanitizer build"},
                                      {"--coverage", "a coverage build"}}) {
    const Plain project;
    project.must(
        fmt::format("cmake -S project -B build -G 'Unix Makefiles' -DCMAKE_CXX_FLAGS={} && "
                    "cmake --build build --target nested",
                    flags));
    CHECK_THAT(project.ctest("-R n=1 -V").output, has(reason) && has("(Skipped)"));
    CHECK(exists(project.path("project/nested/setup-ran")));
    CHECK_FALSE(exists(project.path("project/.driftgate")));
  }
}

TEST_CASE("a stripped executable with link-time optimisation is counted, and can go red") {
  const Plain project;
  project.must(
      "cmake -S project -B build -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON "
      "-DCMAKE_EXE_LINKER_FLAGS=-s && cmake --build build --target nested && "
      "driftgate baseline refresh --case fill/n=2");
  CHECK_THAT(project.ctest("-R n=2 -V").output, has("fill/n=2: pass"));
  project.must("sed -i 's/(size); }/(9 * size); }/' project/nested/nested.cpp");
  project.must("cmake --build build --target nested");
  CHECK_THAT(project.ctest("-R n=2 -V").output,
             has("fill/n=2: regressed") && has("instructions by function"));
}

TEST_CASE("the archive works wherever it is unpacked, on its own libraries") {
  OutsideProject project("plain");
  project.must(
      fmt::format("cpack --config {}/CPackConfig.cmake -B archive && mkdir unpacked && "
                  "tar -xzf archive/*.tar.gz -C unpacked --strip-components 1",
                  shell_quote(BUILD_DIR)));
  project.use_installation("unpacked");
  for (const std::string& line : split(project.must("ldd unpacked/bin/driftgate"), '\n')) {
    if (line.contains("=>")) {
      CHECK_THAT(line, has("/unpacked/") || has("=> /lib") || has("=> /usr/lib"));
    }
  }
  CHECK(project.run(fmt::format("grep -rIl {} unpacked", shell_quote(SOURCE_DIR))).output.empty());
  project.build();
  project.must("driftgate doctor && driftgate baseline refresh -R fill");
  CHECK_THAT(project.ctest("-R fill -V").output, has("fill/n=1: pass"));
}

TEST_CASE("a GCC before 16 is refused, with the ways round it") {
  const Shell shell;
  write_file(shell.path("older.cmake"), "set(CMAKE_CXX_COMPILER_VERSION 15.3.0)\n");
  const Ran ran = shell.run(fmt::format(
      R"(cmake -S {} -B build -DCMAKE_PROJECT_INCLUDE="$PWD/older.cmake" 2>&1 | tr -s ' \n' ' ')",
      shell_quote(SOURCE_DIR)));
  CHECK_THAT(ran.output, has("GCC 16 or later") && has("is GCC 15.3.0") &&
                             has("find_package(driftgate)") && has("Configuring incomplete"));
}

TEST_CASE("without conda or libtorch, the scripts say in one line what to install") {
  const Shell shell;
  const Ran ran = shell.run(fmt::format(
      "mkdir bin && for tool in bash dirname head grep; do ln -s $(command -v $tool) bin; done && "
      "PATH=$PWD/bin {}/scripts/gate",
      shell_quote(SOURCE_DIR)));
  CHECK(ran.exit == 2);
  CHECK(split(ran.output, '\n').size() == 1);
  CHECK_THAT(ran.output, has("micromamba") && has("DRIFTGATE_TORCH"));
}

}  // namespace driftgate::test
