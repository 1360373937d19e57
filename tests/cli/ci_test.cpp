// The commits that CI systems check out, and the data branch.

#include <set>

#include "runner/built_from.h"
#include "runner/git.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

struct Cloned : ScriptedSandbox {
  Cloned() {
    environment["DRIFTGATE_METRICS"] = "allocations";
    script({{"a", {}}});
    must(
        "driftgate baseline refresh --db first.db && git init -qb main && git add baselines && "
        "git commit -qm first && git init -qb main --bare remote && git remote add origin remote "
        "&& "
        "git push -q origin main");
  }

  std::string hash(const std::string& name) const {
    return std::string(trim(must("git rev-parse " + name)));
  }

  std::string credited(const std::string& variables) const {
    gate("a", variables);
    return query("SELECT commit_hash, branch FROM results ORDER BY recorded_at DESC LIMIT 1").at(0);
  }
};

}  // namespace

TEST_CASE("a pull request's results name its head, and not the merge that CI made") {
  const Cloned project;
  project.must(
      "git checkout -qb topic && git commit -qm change --allow-empty && "
      "git checkout -q --detach main && git merge -q --no-ff -m merge topic");
  const std::string head = project.hash("topic");
  const std::string merge = project.hash("HEAD");
  const auto write_event = [&](const char* repository) {
    Json event;
    event["pull_request"]["head"] = {{"sha", head}, {"label", "fork:topic"}};
    event["pull_request"]["head"]["repo"]["full_name"] = repository;
    event["pull_request"]["base"]["repo"]["full_name"] = "own";
    write_file(project.path("event.json"), dump(event));
  };
  const std::string github =
      "GITHUB_HEAD_REF=topic GITHUB_EVENT_PATH=event.json GITHUB_SHA=" + merge;
  const std::string gitlab = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=topic CI_COMMIT_SHA=" + merge +
                             " CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=" + head;
  CHECK(project.credited("") == merge + "|NULL");
  CHECK(project.credited(gitlab) == head + "|topic");
  CHECK(project.credited("CI_COMMIT_BRANCH=main CI_COMMIT_SHA=" + merge) == merge + "|main");
  CHECK(project.credited(github) == head + "|topic");  // Without the event's file.
  write_event("own");
  CHECK(project.credited(github) == head + "|topic");
  CHECK(project.credited(github + " GITHUB_EVENT_NAME=pull_request_target") == merge + "|NULL");

  write_event("another");
  project.must("git checkout -q --detach topic");
  CHECK(project.credited(github) == head + "|fork:topic");
  project.must("git checkout -q --detach main");
  CHECK(project.credited(github) == project.hash("main") + "|NULL");
}

TEST_CASE("an old executable with a library of newer code belongs to no commit as it is") {
  const Cloned project;
  const runner::Manifest manifest = runner::read_manifest(project.path("build"), "");
  runner::Target target = manifest.targets.at(0);
  target.executable = project.path("build/perf");
  const std::vector<std::string> libraries{project.path("build/lib.so")};
  runner::write_revision(manifest.scratch() / "perf.built-from",
                         {"old", "main", false, "its-inputs"});
  const auto credited = [&] {
    return runner::credited_revision(manifest, target, {"new", "main", false, "other-inputs"},
                                     libraries);
  };
  project.must("touch -d 2001-01-01 build/lib.so && touch -d 2002-01-01 build/perf");
  CHECK(credited().commit == "old");
  CHECK_FALSE(credited().dirty);
  project.must("touch -d 2003-01-01 build/lib.so");
  CHECK(credited().dirty);
  CHECK(credited().code.empty());
}

TEST_CASE("the code follows submodules and odd names, and not baselines or documentation") {
  const Cloned project;
  project.must(
      "git init -q part && echo 1 >part/file && git -C part add . && git -C part commit -qm one && "
      "echo 1 >'-a \"b\" é' && git add -- part -a* 2>/dev/null && git commit -qm parts");
  const auto now = [&] { return runner::current_revision(project.path("baselines")); };
  std::set<std::string> codes{now().code};
  project.must("rm -r baselines/* && echo {} >baselines/driftgate.json && git add baselines");
  CHECK_FALSE(now().dirty);
  project.must(
      "mkdir docs data && touch NEWS.md docs/a.rst data/README.md && git add *.md docs data");
  CHECK(codes.contains(now().code));
  for (const char* change :
       {"touch data/corpus.md && git add data", "echo 2 >part/file", "echo 3 >part/file",
        "git -C part commit -qam two", "echo 2 >'-a \"b\" é'"}) {
    project.must(change);
    CHECK(codes.insert(now().code).second);
    CHECK(now().dirty);
  }
  project.must("git commit -qam all");
  CHECK(codes.contains(now().code));
}

TEST_CASE("results go to the data branch once, and come back with one command") {
  const Cloned project;
  CHECK_THAT(project.run("driftgate history pull").output, has("no branch driftgate-data"));
  project.must("for i in 1 2; do driftgate run --db results/$i.db; done");
  const std::string state =
      "git status --porcelain; git branch; git rev-parse HEAD; cksum .git/index";
  const std::string before = project.must(state);
  CHECK_THAT(project.must("driftgate history push results"), has("Added 2 files"));
  CHECK_THAT(project.must("driftgate history push results/1.db"), has("Added 0 files"));
  CHECK(project.must(state) == before);

  project.must("git clone -q --depth 1 \"file://$PWD/remote\" laptop");
  const std::string pull = "cd laptop && driftgate history pull";
  CHECK_THAT(project.must(pull), has("Added 2 results from 2 new files"));
  project.must("driftgate history push first.db");
  CHECK_THAT(project.must(pull), has("Added 1 result from 1 new file"));
  CHECK_THAT(project.must("rm -r laptop/.driftgate && " + pull), has("Added 3 results"));

  project.must(
      "driftgate baseline rename a b && git add baselines && git commit -qm rename && "
      "git push -q origin main && git -C laptop pull -q");
  project.must(pull);
  CHECK(project.query("SELECT case_name, count(*) FROM results GROUP BY 1",
                      "laptop/.driftgate/history.db") == Rows{"b|3"});
}

TEST_CASE("jobs that push at once lose nothing, and need no git identity") {
  Cloned project;
  std::erase_if(project.environment, [](const auto& variable) {
    return variable.first.starts_with("GIT_AUTHOR") || variable.first.starts_with("GIT_COMMITTER");
  });
  project.must(
      "for i in 1 2 3 4; do git clone -q remote job$i && driftgate run --db job$i/own.db; done; "
      "for i in 1 2 3 4; do (cd job$i && driftgate history push own.db) & done; wait");
  CHECK_THAT(project.must("driftgate history pull"), has("Added 4 results"));
}

TEST_CASE("a push that cannot be right adds nothing, and says why") {
  const Cloned project;
  const std::string before = project.must("git ls-remote origin");
  write_file(project.path("remote/hooks/pre-receive"), "#!/bin/sh\necho read only\nexit 1\n");
  project.must("chmod +x remote/hooks/pre-receive");
  for (const auto& [words, message] : {std::pair{"first.db --branch main", "no data branch"},
                                       {"first.db --branch 'a:b'", "name of a branch"},
                                       {"first.db --remote nowhere", "could not fetch"},
                                       {"first.db script.json", "script.json"},
                                       {"first.db", "read only"}}) {
    const Ran ran = project.run(std::string("driftgate history push ") + words);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(message));
  }
  CHECK(project.must("git ls-remote origin") == before);
}

}  // namespace driftgate::test
