// Nothing is lost, left running or leaked, whatever happens to the disk or the process.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "core/text.h"
#include "db/store.h"
#include "support/check.h"
#include "support/knob.h"
#include "support/records.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Rows = std::vector<std::string>;

constexpr int kWriters = 32;
constexpr int kRunsEach = 3;

/// Stores its runs, and counts each in `acknowledged` once that has returned.
[[noreturn]] void write_runs(const std::filesystem::path& file, int writer,
                             std::atomic<int>& acknowledged) {
  try {
    const db::Store store = db::Store::open_or_create(file);
    for (int run = 0; run < kRunsEach; ++run) {
      CaseOutcome outcome;
      outcome.case_name = fmt::format("{}/{}", writer, run);
      for (const char* name : {"instructions", "allocations"}) {
        MetricOutcome& metric = outcome.metrics.emplace_back();
        metric.metric = name;
        metric.now = measured(name, std::vector<double>(2000, (writer * kRunsEach) + run));
      }
      store.add(outcome, "gate", {});
      ++acknowledged;
    }
    ::_exit(0);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    ::_exit(1);
  }
}

/// Kills a writer, if it can while one has a transaction open. Returns whether it could.
bool kill_mid_write(const std::filesystem::path& file, const std::vector<pid_t>& writers) {
  // The kernel lists who holds which lock, and SQLite writes under one.
  std::ifstream locks("/proc/locks");
  for (std::string line; std::getline(locks, line);) {
    const auto words = split(line, ' ');
    if (words.size() > 4 && words[3] == "WRITE" &&
        std::ranges::count(writers, std::stoi(words[4])) != 0 &&
        std::filesystem::exists(file.string() + "-journal")) {
      return ::kill(std::stoi(words[4]), SIGKILL) == 0;
    }
  }
  return false;
}

bool is_running(const std::string& pid) {
  std::string stat;
  std::getline(std::ifstream("/proc/" + pid + "/stat"), stat);
  return !stat.empty() && !stat.contains(") Z");
}

struct Refreshed : ScriptedSandbox {
  Refreshed() {
    script({{"a", Scripted()}});
    must("driftgate baseline refresh");
    script({{"a", Scripted().with("instructions", {20'000})}});
    must("driftgate run --list");
    before = baselines();
    rows = query("SELECT run, metric FROM results");
  }

  void check_untouched() const {
    CHECK(baselines() == before);
    CHECK(query("PRAGMA integrity_check") == Rows{"ok"});
    CHECK(query("SELECT run, metric FROM results") == rows);
  }

  std::map<std::string, std::string> before;
  Rows rows;
};

}  // namespace

TEST_CASE("writers that are killed mid-write lose no acknowledged result, and leave none in half") {
  using Counts = std::array<std::atomic<int>, kWriters>;
  void* shared =
      ::mmap(nullptr, sizeof(Counts), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::minstd_rand random(1);
  int kills = 0;
  for (std::size_t round = 0; round < knob("ROUNDS", 3); ++round) {
    const Shell here;
    const auto file = here.path(".driftgate/history.db");
    Counts& acknowledged = *new (shared) Counts{};
    std::vector<pid_t> writers;
    for (int writer = 0; writer < kWriters; ++writer) {
      if (writers.emplace_back(::fork()) == 0) {
        write_runs(file, writer, acknowledged.at(writer));
      }
    }
    for (int left = 8; !writers.empty();) {
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
      if (left > 0 && kill_mid_write(file, writers)) {
        --left;
        ++kills;
      }
      std::erase_if(writers, [](pid_t writer) {
        int status = 0;
        const bool ended = ::waitpid(writer, &status, WNOHANG) == writer;
        REQUIRE((status == 0 || status == SIGKILL));
        return ended;
      });
    }
    REQUIRE(here.query("PRAGMA integrity_check") == Rows{"ok"});
    REQUIRE(here.query("SELECT run FROM results GROUP BY run HAVING count(record) != 2").empty());
    const Rows stored = here.query("SELECT DISTINCT case_name FROM results");
    for (int writer = 0; writer < kWriters; ++writer) {
      for (int run = 0; run < acknowledged.at(writer); ++run) {
        REQUIRE(std::ranges::count(stored, fmt::format("{}/{}", writer, run)) == 1);
      }
    }
  }
  ::munmap(shared, sizeof(Counts));
  SUCCEED(kills << " writers were killed mid-write");
}

TEST_CASE("the history is whole by itself after a ctest run in which a writer died") {
  const Refreshed project;
  const pid_t writer = ::fork();
  if (writer == 0) {
    const db::Connection connection(project.path(".driftgate/history.db"), false);
    // With so small a cache, the changes reach the file before they are committed.
    connection.execute(
        "PRAGMA cache_size = 1; BEGIN; UPDATE runs SET reason = hex(randomblob(500000));");
    ::_exit(0);
  }
  ::waitpid(writer, nullptr, 0);
  REQUIRE(exists(project.path(".driftgate/history.db-journal")));
  project.must("driftgate finish && cp .driftgate/history.db alone.db");
  CHECK(project.query("PRAGMA integrity_check", "alone.db") == Rows{"ok"});
  CHECK(project.query("SELECT DISTINCT reason FROM results", "alone.db") == Rows{""});
}

TEST_CASE("a full disk costs no verdict, baseline or earlier result") {
  const Refreshed project;
  // Counts only, in few processes: the scripted worker's own log must fit.
  const std::string full = "trap '' XFSZ; exec prlimit --fsize=300 driftgate ";
  const Ran gate = project.run(full + "run --metrics instructions");
  CHECK(gate.exit == 1);
  CHECK_THAT(gate.output, has("a: regressed") && has("is not in the history"));
  const Ran refresh = project.run(full + "baseline refresh --metrics instructions");
  CHECK(refresh.exit == 2);
  CHECK_THAT(refresh.output, has("cannot write") && has("a.json"));
  project.check_untouched();
}

TEST_CASE("read-only folders cost no verdict, baseline or earlier result") {
  const Refreshed project;
  project.must("chmod -R a-w .driftgate baselines build");
  const std::string driftgate =
      ::geteuid() == 0 ? "setpriv --bounding-set -dac_override driftgate " : "driftgate ";
  const Ran gate = project.run(driftgate + "run");
  const Ran refresh = project.run(driftgate + "baseline refresh");
  project.must("chmod -R u+w .");
  CHECK(gate.exit == 1);
  CHECK_THAT(gate.output, has("a: regressed") && has("is not in the history"));
  CHECK(refresh.exit == 2);
  CHECK_THAT(refresh.output, has("Permission denied"));
  project.check_untouched();
}

TEST_CASE("no worker outlives a gate that is interrupted, or killed as by a CTest timeout") {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const Sandbox project(SAMPLE_WORKER);
    runner::Process gate(project.command("exec driftgate run --case bad/hangs_long"));
    while (!exists(project.path("pid")) || read_file(project.path("pid")).empty()) {
      REQUIRE_FALSE(gate.status());
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    const std::string worker(trim(read_file(project.path("pid"))));
    ::kill(gate.pid(), signal);
    for (int waits = 0; waits < 5000 && (is_running(worker) || !gate.status()); ++waits) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    CHECK(gate.status() == signal);
    CHECK_FALSE(is_running(worker));
  }
}

TEST_CASE("a misspelt variable is an error, and a misspelt word in a file has its line") {
  const Refreshed project;
  for (const char* name :
       {"DRIFTGATE_REQUIRED", "DRIFTGATE_REQUIER", "DRIFGATE_REQUIRE", "driftgate_require"}) {
    const Ran ran = project.run(fmt::format("{}=cuda driftgate run", name));
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has("did you mean DRIFTGATE_REQUIRE?"));
  }
  CHECK(project.run("DRIFTGATE_VERSION=1 DRIFTGATE_CI=1 driftgate run").exit == 1);

  for (const char* line : {R"("treshold": {})", R"("thresholds": {"tiem": "1%"})",
                           R"("thresholds": {"time": "1 %%"})"}) {
    write_file(project.path("baselines/driftgate.json"), fmt::format("{{\n\n  {}\n}}", line));
    CHECK_THAT(project.run("driftgate run").output, has("driftgate.json:3: "));
  }
  project.must(
      "rm baselines/driftgate.json && sed -i 's/\"format\"/\"fromat\"/' baselines/*/a.json");
  CHECK_THAT(project.run("driftgate run").output, has("a.json:3: unknown key \"fromat\""));
}

TEST_CASE("a secret in the environment reaches no file and no output") {
  Sandbox project(SAMPLE_WORKER);
  for (const char* name : {"GITHUB_TOKEN", "CI_JOB_TOKEN", "AWS_SECRET_ACCESS_KEY", "OMP_SECRET"}) {
    project.environment[name] = "hunter2";
  }
  project.environment["CI_REPOSITORY_URL"] = "https://user:hunter2@example.com/a.git";
  project.environment["GITHUB_STEP_SUMMARY"] = project.path("summary");
  project.must(
      "git init -q && git commit -qm first --allow-empty && git remote add origin "
      "$CI_REPOSITORY_URL && "
      "driftgate baseline refresh --case work/spin --allow-busy >refresh 2>&1");
  write_file(project.path("gate"), project.gate("work/spin", "CI=1 SIZE=1000").output);
  project.must(
      "driftgate report -o page.html && driftgate report --markdown && driftgate export >all.jsonl "
      "&& "
      "driftgate doctor >doctor; grep -q regressed gate");
  CHECK(project.run("grep -rla hunter2 --exclude-dir=.git .").output.empty());
}

TEST_CASE("a refresh that can write only some of its files changes none") {
  const Refreshed project;
  project.script({{"a", Scripted().with("instructions", {20'000})}, {"z/new", {}}});
  write_file(project.count_file("a").parent_path() / "z", "in the way of a folder");
  const auto before = project.baselines();
  CHECK(project.run("driftgate baseline refresh --metrics instructions").exit == 2);
  CHECK(project.baselines() == before);
}

TEST_CASE("a run that has no room for its summary fails, and one that lost results says so") {
  const Refreshed project;
  const std::string finish = "trap '' XFSZ; exec prlimit --fsize=0 driftgate finish";
  const Ran full = project.run(finish);
  CHECK(full.exit == 2);
  CHECK_THAT(full.output, has("cannot be summed up"));
  CHECK_THAT(project.gate_all({"a"}, "DRIFTGATE_DB=/dev/null/history.db").output,
             has("Not in the history") && has("/dev/null"));
}

}  // namespace driftgate::test
