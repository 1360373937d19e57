#include "core/text.h"
#include "e2e/project.h"
#include "e2e/standalone.h"

namespace driftgate::test {
namespace {

std::string plain(const std::string& statement, const std::string& setup = "",
                  const std::string& global = "") {
  return fmt::format(
      "driftgate snippet --no-torch --metrics instructions --stmt {} --setup {} --global-setup {}",
      shell_quote(statement), shell_quote(setup), shell_quote(global));
}

}  // namespace

TEST_CASE("a snippet is pasted exactly as typed") {
  const Standalone here;
  const std::string checks =
      R"t(static_assert(std::string_view("a\\1;\"$x'\n@y@").size() == 12);)t";
  const Json outcome =
      here.outcomes(plain("[&] { " + checks + " return bench + TWO; }() // done \\",
                          checks + "\r\nint bench = 1 // no semicolon",
                          "#include <string_view>\n#define TWO \\\n 2\n" + checks))[0];
  CHECK(outcome["verdict"] == "recorded");
}

TEST_CASE("a snippet's result is kept from the optimiser") {
  const Standalone here;
  const Json outcomes =
      here.outcomes(plain("a / b", "int a = 7, b = 2;") + " --stmt 'auto c = a / b;' --stmt '{ }'");
  CHECK(outcomes[0]["case_name"] == "snippet/stmt=a / b");
  CHECK(value_of(outcomes[0], "instructions") > 2);
  CHECK(value_of(outcomes[1], "instructions") == value_of(outcomes[0], "instructions"));
  CHECK(value_of(outcomes[2], "instructions") == 0);
  CHECK(value_of(here.outcomes(plain("v[5]", "int v[9] = {};"))[0], "instructions") > 0);
}

TEST_CASE("a compiler error points at the user's line") {
  const Standalone here;
  CHECK_THAT(here.refusal(plain("a + 1;\n  a + nope;", "int a = 0;")),
             has("stmt:2:7") && has("  a + nope;"));
  CHECK_THAT(here.refusal(plain("a", "\n\nint a = nope;")), has("setup:3:9"));
  CHECK_THAT(here.refusal(plain("1", "", "#include <nope>")), has("global-setup:1:10"));
  CHECK_THAT(here.refusal(plain("f()", "", "void f();")), has("does not link") && has("--library"));
  CHECK_THAT(here.refusal(plain(" ")), has("empty"));
}

TEST_CASE("a build is used again until something that it was made from changes") {
  const Standalone here;
  const auto count_with = [&](const char* turns) {
    write_file(here.path("my work.h"),
               fmt::format("inline void work() {{ asm(\".rept {}; nop; .endr\"); }}", turns));
    return value_of(here.outcomes(plain("work()", "", "#include \"my work.h\""))[0],
                    "instructions");
  };
  const double ten = count_with("10");
  CHECK(count_with("25") == ten + 15);

  const std::string compiled_at = plain("1", "puts(__TIME__); throw 1;", "#include <cstdio>");
  const std::string first = here.refusal(compiled_at);
  here.must("sleep 1");
  CHECK(here.refusal(compiled_at) == first);
}

TEST_CASE("a snippet has a baseline and verdicts, from an installed package") {
  OutsideProject here;
  here.install();
  here.environment["DRIFTGATE_CACHE"] = here.path("cache");
  const auto nops = [](int count) {
    return plain(fmt::format("asm(\".rept {}; nop; .endr\")", count)) + " --name nops";
  };
  CHECK(here.run(nops(100) + " --gate").exit == 77);
  here.must(nops(100) + " --save");
  CHECK_THAT(here.must(nops(100) + " --gate"), has("nops: pass"));
  const Ran red = here.run(nops(110) + " --gate");
  CHECK(red.exit == 1);
  CHECK_THAT(red.output, has("nops: regressed"));
  here.must(red.last_line());
  CHECK_THAT(here.must(nops(110) + " --gate"), has("nops: pass"));
}

TEST_CASE("an installation and a build serve a compiler that is older than their own") {
  if (!std::filesystem::exists("/usr/bin/g++")) {
    SKIP("the system has no compiler");
  }
  OutsideProject here;
  here.environment["DRIFTGATE_CACHE"] = here.path("cache");
  here.environment["CXX"] = "/usr/bin/g++";
  here.environment["COMPILER_PATH"] = "/usr/bin";  // Its own linker, not the first in the path.
  CHECK_THAT(here.must(plain("a / 7", "int a = 3;")), has("snippet/stmt=a / 7"));
  here.install();
  CHECK_THAT(here.must(plain("a / 7", "int a = 3;")), has("snippet/stmt=a / 7"));
}

TEST_CASE("driftgate_add_snippet makes tests, and errors point into CMakeLists.txt") {
  const OutsideProject project("snippets");
  project.build();
  project.must("driftgate baseline refresh");
  project.must("cd project && DRIFTGATE_CACHE=../cache " + plain("1 + 1") +
               " --save");  // It is no orphan.
  CHECK_THAT(project.ctest().output, has("100% tests passed") &&
                                         has("text/stmt=text.find(\";\\\\\")") &&
                                         has("divide/threads=2"));
  project.must("sed -i 's|a / b|a / nope|' project/CMakeLists.txt");
  CHECK_THAT(project.run("cmake --build build").output, has("project/CMakeLists.txt:6:"));
  project.must("sed -i 's|SETUP|SET_UP|' project/CMakeLists.txt");
  CHECK_THAT(project.run("cmake build").output, has("SET_UP is not one of"));
}

TEST_CASE("a libtorch snippet shows its operators, its memory and its threads") {
  const Standalone here;
  const Json outcome = here.outcomes(
      "driftgate snippet --setup 'auto x = torch::ones({1000});' --stmt '(x + x).relu()' --metrics "
      "time "
      "--processes 1 --operators --memory")[0];
  std::map<std::string, Json> operators;
  for (const Json& use : outcome["details"]["operators"]) {
    operators[use["name"]] = use;
  }
  CHECK(operators.at("aten::add")["calls"] == 1);
  CHECK(operators.at("aten::relu")["own_ns"] < operators.at("aten::relu")["total_ns"]);
  CHECK(outcome["details"]["memory"] == Json{{"held_bytes", 4000}, {"peak_bytes", 8000}});
}

TEST_CASE("a libtorch worker leaves nothing in /dev/shm") {
  const Standalone here;
  here.must(
      "driftgate snippet --metrics time,allocations --threads 2 --global-setup '#include "
      "<fstream>\n#include <unistd.h>' "
      R"(--setup 'std::ofstream("pids", std::ios::app) << "_" << getpid() << "_\n";' --stmt 'torch::ones({1})')");
  CHECK(split(read_file(here.path("pids")), '\n').size() == 3);
  CHECK(here.run("ls /dev/shm | grep -F -f pids").output.empty());
}

TEST_CASE("a task tree runs every item on both pools, and a task that throws is an error") {
  const Standalone here;
  const std::string tree =
      "driftgate snippet --metrics time --processes 1 --global-setup '#include "
      "<driftgate/torch/task_tree.h>\n#include <unistd.h>' "
      "--setup 'std::atomic<int> done = 0; const bool fails = getenv(\"FAILS\");"
      "  driftgate::TaskTree tree(4, 8, [&, x = torch::ones({20000})] { x.exp(); usleep(300); "
      "TORCH_CHECK(++done != 77 || !fails, \"bad item\"); });' "
      "--stmt 'done = 0; tree.run(); TORCH_CHECK(done == 128)' --interop-threads 1,3 --threads 1,2 "
      "--threads-used";
  const Json outcomes = here.outcomes(tree);
  REQUIRE(outcomes.size() == 4);
  for (std::size_t i = 0; const int pooled : {1, 2, 3, 6}) {
    // The thread that waits for them spins a little, and may count too.
    const int used = outcomes[i++]["details"]["threads_used"];
    CHECK((used == pooled || used == pooled + 1));
  }
  CHECK_THAT(here.refusal("FAILS=1 " + tree), has("the body threw: bad item") && !has("hung"));
}

}  // namespace driftgate::test
