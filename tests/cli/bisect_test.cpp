#include "core/json.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

/// A repository in which each commit scripts the worker. Its build is a script that writes the
/// manifest.
class Repository : public ScriptedSandbox {
 public:
  Repository() {
    environment["DRIFTGATE_METRICS"] = "instructions";
    environment["TMPDIR"] = path("tmp");
    write_file(path(".gitignore"), "build\nlog\ntmp\n");
    write_file(path("make.sh"),
               fmt::format("set -e; test ! -e broken; rm -rf out; : > log\n"
                           "mkdir -p out/driftgate-files/manifests\n"
                           "printf 'source=%s\\nconfig=Release\\ntarget=perf\\nexecutable=%s\\n"
                           "working_folder=%s\\n' \"$PWD\" {} \"$PWD\" "
                           "> out/driftgate-files/manifests/Release.txt\n",
                           shell_quote(SCRIPTED_WORKER)));
    must("mkdir tmp && git init -qb main");
  }

  /// Each commit is tagged with its subject.
  void commit(const std::string& tag, const Scripted& scripted) const {
    script({{"mm", scripted}});
    must(fmt::format("git add -A && git commit -q --allow-empty -m {0} && git tag {0}", tag));
  }

  /// c0, c1 and so on. A commit whose figure is 0 does not build.
  void commits(const std::vector<double>& figures,
               const std::string& metric = "instructions") const {
    for (std::size_t i = 0; i < figures.size(); ++i) {
      must(figures[i] == 0 ? "touch broken" : "rm -f broken");
      commit(fmt::format("c{}", i), Scripted().with(metric, {figures[i]}));
    }
  }

  std::string hash(const std::string& name) const {
    return std::string(trim(must("git rev-parse " + name)));
  }

  Ran bisect(const std::string& words) const {
    return run("driftgate bisect --build-command 'sh make.sh' mm " + words);
  }

  Json result(const std::string& words) const {
    return Json::parse(bisect(words + " --json 2>/dev/null").output);
  }
};

}  // namespace

TEST_CASE("bisect finds the commit, skips those that do not build, and leaves the checkout alone") {
  const Repository project;
  project.commits({1000, 1000, 1000, 0, 1000, 1200, 1200, 1200});
  write_file(project.path(".git/hooks/post-checkout"), "#!/bin/sh\nexit 1\n");
  project.must("git bisect start && chmod +x .git/hooks/post-checkout && echo '# mine' >> make.sh");
  const std::string state =
      "git status --porcelain --ignored; git diff; git for-each-ref; git worktree list; git bisect "
      "log; git reflog; cat .git/config; ls -A . tmp";
  const std::string before = project.must(state);

  // As in a hook, where git names the user's checkout in the environment.
  const Ran ran = project.run(
      "GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index driftgate bisect mm c0 HEAD "
      "--build-command 'sh make.sh'");
  CHECK(ran.exit == 0);
  CHECK_THAT(ran.output, has("mm changed at " + project.hash("c5").substr(0, 12) + " c5") &&
                             has("1,000 -> 1,200 (+20.0%), 100% of the difference") &&
                             has("skip   c3 (the build exited with status 1)"));
  CHECK(project.must(state) == before);
}

TEST_CASE("bisect tells each step's verdict as it comes, and keeps it out of its JSON") {
  const Repository project;
  project.commits({1000, 1000, 0, 1000, 1200});
  const auto line = [&](const std::string& tag) {
    return project.hash(tag).substr(0, 12) + " " + tag;
  };
  const std::string told = project.bisect("c0 c4 --json 2>&1 >found.json").output;
  CHECK(read_json(project.path("found.json"))["commit_hash"] == project.hash("c4"));
  CHECK_THAT(told, has("] 1/6 " + line("c0")) &&
                       has(fmt::format(
                           "\ngood {}: instructions 1,000\nbad  {}: instructions 1,200 (+20.0%)\n[",
                           line("c0"), line("c4"))) &&
                       has("] 3/4 " + line("c2")) &&
                       has("\nskip " + line("c2") + ": the build exited with status 1\n[") &&
                       has("\ngood " + line("c3") + ": instructions 1,000\n"));
  CHECK(Json::parse(project.bisect("c3 c4 --json").output)["result"] == "found");
}

TEST_CASE("bisect keeps to a case's metrics, unless it is given others") {
  Repository project;
  project.environment.erase("DRIFTGATE_METRICS");
  const auto with = [](const char* choice, double instructions, double allocations) {
    return Scripted()
        .where("metrics", choice)
        .with("instructions", {instructions})
        .with("allocations", {allocations});
  };
  project.commit("c0", with("allocations", 1000, 20));
  project.commit("c1", with("allocations", 2000, 20));
  project.commit("c2", with("instructions", 2000, 30));
  project.commit("c3", with("allocations", 2000, 30));
  CHECK(project.result("c0 c3")["commit_hash"] == project.hash("c2"));
  CHECK(project.result("c0 c3 --metrics instructions")["commit_hash"] == project.hash("c1"));
  write_file(project.path("baselines/driftgate.json"),
             R"({"cases": {"m*": {"metrics": ["instructions"]}}})");
  CHECK(project.result("c0 c3 --threshold 5%")["commit_hash"] == project.hash("c1"));
}

TEST_CASE("bisect names all suspects when broken commits hide the change") {
  const Repository project;
  project.commits({1000, 1000, 0, 0, 1200, 1200});
  const Json found = project.result("c0 c5");
  CHECK(found["result"] == "ambiguous");
  CHECK(found["suspects"] ==
        Json::array({project.hash("c2"), project.hash("c3"), project.hash("c4")}));
  CHECK(project.bisect("c1 c4").exit == 1);
}

TEST_CASE(
    "bisect finds the largest of several steps, an improvement, and a change under the limit") {
  const Repository project;
  project.commits({1000, 1100, 1100, 1400, 1400, 700, 700, 701, 701});
  const Ran ran = project.bisect("c0 c4");
  CHECK_THAT(ran.output, has(" c3\n  instructions: 1,100 -> 1,400") &&
                             has("75% of the difference") &&
                             has("The rest came with other commits"));
  CHECK(project.result("c3 c6")["commit_hash"] == project.hash("c5"));
  CHECK(project.result("c4 c5")["commit_hash"] == project.hash("c5"));
  CHECK_THAT(project.bisect("c5 c8").output, has("--metrics instructions --threshold exact"));
  CHECK(project.result("c5 c8 --threshold exact")["commit_hash"] == project.hash("c7"));
}

TEST_CASE("bisect measures a time's suspect and its parent a second time") {
  Repository project;
  project.environment["DRIFTGATE_METRICS"] = "time";
  project.commits({1000, 1010, 1300, 1290}, "time");
  const Json found = project.result("c0 c3");
  CHECK(found["commit_hash"] == project.hash("c2"));
  CHECK(found["steps"].size() == 6);

  // A machine that is slow only while c1 is first measured sends the search the wrong way.
  const Ran misled = project.run(
      "driftgate bisect mm c0 c2 --build-command 'sh make.sh && if grep -q 1010 script.json && "
      "mkdir ../once; then sed -i s/1010/1300/ script.json; fi'");
  CHECK(misled.exit == 1);
  CHECK_THAT(misled.output, has("did not bear that out"));
}

TEST_CASE("bisect says when the cause is not in git, and what the history knows") {
  const Repository project;
  project.commit("c0", {});
  project.run("driftgate run");
  project.commit("c1", {});
  project.script({{"mm", Scripted().where("compiler", "GNU 16").with("instructions", {20'000})}});
  project.run("driftgate run");
  const Ran ran = project.bisect("c0 c1");
  CHECK(ran.exit == 1);
  CHECK_THAT(ran.output, has("The cause is not in git") && has("compiler GNU 15 -> GNU 16") &&
                             has("uncommitted changes"));
}

TEST_CASE("bisect follows merges, and notices an improvement that the bad branch lacks") {
  const Repository project;
  project.commits({1000, 1000});
  project.must("git checkout -qb topic");
  project.commit("slow", Scripted().with("instructions", {1500}));
  project.commit("later", Scripted().with("instructions", {1500}));
  project.must(
      "git checkout -q main && git commit -q --allow-empty -m other && git merge -q --no-edit "
      "topic");
  CHECK(project.result("c0 main")["commit_hash"] == project.hash("slow"));
  CHECK(project.result("c0 main --first-parent")["commit_hash"] == project.hash("main"));
  CHECK(project.result("main^ topic")["commit_hash"] == project.hash("slow"));
  project.commit("fast", Scripted().with("instructions", {500}));
  project.must("git checkout -q topic");
  project.commit("behind", Scripted().with("instructions", {1500}));
  CHECK(project.result("fast behind")["result"] == "before-the-fork");
}

TEST_CASE("bisect takes cases from outside the repository, but not from the user's checkout") {
  const Repository project;
  const TemporaryFolder outside;
  project.commits({1000, 1000, 1200, 1200});
  const auto with_source = [&](const std::filesystem::path& source) {
    return project.run(fmt::format(
        R"(SOURCE={} driftgate bisect mm c0 c3 --build-command 'sh make.sh && sed -i "1s|=.*|=$SOURCE|" out/*/*/*.txt')",
        shell_quote(source.string())));
  };
  CHECK_THAT(with_source(outside.path()).output,
             has("mm changed at " + project.hash("c2").substr(0, 12)));
  CHECK_THAT(with_source(project.path()).output, has("not the commit"));
}

TEST_CASE("bisect checks out submodules") {
  Repository project;
  project.environment["GIT_ALLOW_PROTOCOL"] = "file";
  project.must(
      "git init -q build/library && cd build/library && touch kernel && git add . && git commit "
      "-qm one");
  project.must(
      "git submodule -q add \"$PWD/build/library\" library && echo 'test -e library/kernel' >> "
      "make.sh");
  project.commits({1000, 1200});
  const std::string settings =
      project.must("git submodule -q deinit -f library && cat .git/config");
  CHECK(project.result("c0 c1")["result"] == "found");
  CHECK(project.must("cat .git/config; ls tmp library | grep -v ':$' | tr -d '\\n'") == settings);
}

TEST_CASE("bisect refuses what it cannot search, and tidies up, also after an interrupt") {
  const Repository project;
  project.commits({0, 1000, 1200});
  const std::vector<std::pair<std::string, std::string>> refused{
      {"mm c2 c1", "name the older commit first"},
      {"mm c1 nowhere", "git knows no commit 'nowhere'"},
      {"mm c1 c2 --threshold 5", "'5' is no limit"},
      {"mm c1 c2 --build-command 'echo no compiler; false'",
       "c1: the build exited with status 1\nno compiler"},
      {"mm c1 c2 --build-command true", "it has made none"},
      {"mn c1 c2 --build-command 'sh make.sh'", "there is no test 'mn'"}};
  for (const auto& [words, cause] : refused) {
    const Ran ran = project.run("driftgate bisect " + words);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(cause));
  }
  CHECK(
      project.run("exec driftgate bisect mm c1 c2 --build-command 'kill $PPID; sleep 600'").exit ==
      143);
  CHECK(project.must("git worktree list | wc -l; ls -A tmp") == "1\n");
  CHECK_THAT(Shell().run("driftgate bisect mm a b").output, has("not in a git checkout"));
}

}  // namespace driftgate::test
