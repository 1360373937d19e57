// The shell steps of the example workflows, on a project that goes from its first baselines,
// through a pull request that is slower, to a history on a laptop.

#include <regex>
#include <sstream>

#include "e2e/project.h"
#include "support/check.h"

namespace driftgate::test {
namespace {

using Variables = runner::Environment;

/// The variables and the shell scripts that a workflow has under some of its keys.
struct Job {
  Variables variables;
  std::vector<std::string> scripts;

  /// It knows just the YAML that the examples are written in: each key is at `depth` spaces, each
  /// variable is in capitals, and each script is a `|` block, perhaps of a step with an anchor.
  Job(const std::string& file, std::size_t depth, const std::vector<std::string>& keys) {
    const std::string text = read_file(SOURCE_DIR "/examples/ci/" + file);
    for (const std::string& key : keys) {
      const std::size_t start = text.find("\n" + std::string(depth, ' ') + key + ":");
      REQUIRE(start != std::string::npos);
      read(block_at(text, start + 1), text);
    }
  }

 private:
  /// The lines below the one at `start` that are indented more than it.
  static std::string block_at(const std::string& text, std::size_t start) {
    std::istringstream in(text.substr(start));
    std::string line;
    std::getline(in, line);
    const std::size_t depth = line.find_first_not_of(' ');
    std::string block;
    while (std::getline(in, line) && line.find_first_not_of(' ') > depth) {
      block += line + "\n";
    }
    return block;
  }

  void read(const std::string& block, const std::string& text) {
    for (std::size_t start = 0; start < block.size(); start = block.find('\n', start) + 1) {
      const std::string line = block.substr(start, block.find('\n', start) - start);
      std::smatch match;
      if (std::regex_match(line, match, std::regex(" +([A-Z_]+): \"?([^\"]*)\"?"))) {
        variables[match[1]] = match[2];
      } else if (std::regex_match(line, match, std::regex(R"( +- \*(\w+))"))) {
        read(block_at(text, text.rfind('\n', text.find("&" + match[1].str() + "\n")) + 1), text);
      } else if (line.ends_with(" |")) {
        const std::string script = block_at(block, start);
        const std::regex margin("(^|\n)" + script.substr(0, script.find_first_not_of(' ')));
        scripts.push_back(std::regex_replace(script, margin, "$1"));
      }
    }
  }
};

class Team : public OutsideProject {
 public:
  Team() : OutsideProject("plain") {
    install();
    environment.erase("DRIFTGATE_METRICS");
    environment.erase("CMAKE_BUILD_TYPE");
    must(
        "cd project && sed -i /names/d CMakeLists.txt && mkdir ci && echo '#!/bin/sh' "
        ">ci/install.sh "
        "&& chmod +x ci/install.sh && git init -qb main && git add . && git commit -qm first && "
        "git clone -q --bare . ../remote.git && git -C ../remote.git config uploadpack.allowFilter "
        "1 "
        "&& git remote add origin ../remote.git");
  }

  /// Commits and pushes what `change` does on the laptop. Returns the commit.
  std::string push(const std::string& change) const {
    must("cd project && " + change +
         " && git add -A baselines nested && git commit -qm change && git push -q origin HEAD");
    return std::string(trim(must("git -C project rev-parse HEAD")));
  }

  /// Runs a script in a fresh clone, as a runner would.
  Ran run_job(const std::string& commit, const Variables& variables, const std::string& script,
              const std::string& clone_flags = "") const {
    std::string line = fmt::format(
        "rm -rf runner temp && mkdir temp && : >temp/env && "
        "git clone -q {} \"file://$PWD/remote.git\" runner && cd runner && "
        "git checkout -q --detach {} && env CI=true DRIFTGATE_METRICS=instructions,allocations",
        clone_flags, commit);
    for (const auto& [name, value] : variables) {
      line += fmt::format(" {}={}", name, shell_quote(value));
    }
    return run(line + " bash -e -c " + shell_quote(script));
  }
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// What a CI system is asked to run.
struct Event {
  std::string job;  ///< "refresh", "gate" or "history"
  std::string commit;
  std::string base = {};
  std::string shard = {};
};

constexpr const char* kDownload = "cp -r ../artifacts results\n";

Ran on_github(const Team& team, const Event& event) {
  Job job("github.yml", 2, {event.job});
  job.variables.merge(Job("github.yml", 0, {"env"}).variables);
  const Variables expressions{
      {"matrix.shard", event.shard},
      {"strategy.job-total", "3"},
      {"matrix.name", "cpu"},
      {"matrix.label", "^driftgate$"},
      {"matrix.metrics", "instructions,allocations"},
      {"github.event.pull_request.base.sha || github.event.before", event.base}};
  for (auto& [name, value] : job.variables) {
    for (const auto& [expression, result] : expressions) {
      value = replaced(value, fmt::format("${{{{ {} }}}}", expression), result);
    }
    REQUIRE_THAT(value, !has("${{"));
  }
  job.variables.insert({{"RUNNER_TEMP", team.path("temp")},
                        {"GITHUB_ENV", team.path("temp/env")},
                        {"GITHUB_STEP_SUMMARY", team.path("temp/summary")},
                        {"GITHUB_SHA", event.commit}});
  std::string script = event.job == "history" ? kDownload : "";
  for (const std::string& step : job.scripts) {
    REQUIRE_THAT(step, !has("${{"));  // That would paste a branch's name into a script.
    script += "(\n" + step + ")\nwhile read -r line; do export \"$line\"; done <\"$GITHUB_ENV\"\n";
  }
  Ran ran = team.run_job(event.commit, job.variables, script, "--filter=blob:none");
  ran.output += team.run("cat temp/summary 2>/dev/null").output;
  team.run("cp -r runner/driftgate-* artifacts");
  return ran;
}

Ran on_gitlab(const Team& team, const Event& event) {
  Job job("gitlab.yml", 0,
          event.job == "history"
              ? std::vector<std::string>{"variables", "history"}
              : std::vector<std::string>{"variables", ".measure", "." + event.job, event.job});
  for (auto& [name, value] : job.variables) {
    value = replaced(
        replaced(replaced(value, "$CI_NODE_INDEX", event.shard), "$CI_NODE_TOTAL", "3"), "$$", "$");
  }
  job.variables.insert({{"CI_COMMIT_SHA", event.commit},
                        {"CI_MERGE_REQUEST_DIFF_BASE_SHA", event.base},
                        {"CI_PROJECT_URL", "file://" + team.path("remote").string()}});
  std::string script = event.job == "history" ? kDownload : "";
  for (const std::string& step : job.scripts) {
    script += step;
  }
  Ran ran = team.run_job(event.commit, job.variables, script);
  team.run("cp -r runner/results artifacts");
  return ran;
}

/// The last `baseline accept` that a job has printed, after downloading its results.
std::string acceptance(const Ran& ran) {
  const std::size_t start = ran.output.rfind("driftgate baseline accept ");
  REQUIRE(start != std::string::npos);
  return "cp -r ../artifacts/* . && " +
         ran.output.substr(start, ran.output.find('\n', start) - start);
}

void live_through_a_pull_request(Ran (*run_job)(const Team&, const Event&)) {
  const Team team;
  team.must("mkdir artifacts");
  const std::string first(trim(team.must("git -C project rev-parse HEAD")));
  const Ran refreshed = run_job(team, {"refresh", first});
  INFO(refreshed.output);
  REQUIRE(refreshed.exit == 0);
  const std::string base = team.push(acceptance(refreshed));

  // fill/n=1 and fill/n=2 are in the third and the second of three shards.
  const std::string slower =
      team.push("sed -i 's/<char>(size)/<char>(2 * size)/' nested/nested.cpp");
  std::string accept = "true";
  for (const char* shard : {"2", "3"}) {
    const Ran red = run_job(team, {"gate", slower, base, shard});
    INFO(red.output);
    CHECK(red.exit != 0);
    CHECK_THAT(red.output, has("1 regressed") && !has("stored baselines decide"));
    accept += " && " + acceptance(red);
  }
  const std::string accepted = team.push(accept);

  team.must("rm -r artifacts/*");
  const Ran green = run_job(team, {"gate", accepted, std::string(40, '0'), "2"});
  INFO(green.output);
  CHECK(green.exit == 0);
  CHECK_THAT(green.output, has("1 pass") && has("stored baselines decide"));
  CHECK_THAT(run_job(team, {"history", accepted}).output, has("Added 1 file"));
  team.must("cd project && driftgate history pull");
  CHECK(team.query("SELECT DISTINCT commit_hash FROM results WHERE verdict = 'pass'",
                   "project/.driftgate/history.db") == std::vector{accepted});
}

}  // namespace

TEST_CASE("the steps of the GitHub workflow") { live_through_a_pull_request(on_github); }

TEST_CASE("the steps of the GitLab workflow") { live_through_a_pull_request(on_gitlab); }

}  // namespace driftgate::test
