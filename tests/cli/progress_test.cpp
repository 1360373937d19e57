#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "core/error.h"
#include "core/json.h"
#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

/// What a command shows when its output and its standard error are a terminal.
std::string on_terminal(const Shell& shell, const std::string& line) {
  const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!terminal || ::grantpt(terminal.get()) != 0 || ::unlockpt(terminal.get()) != 0) {
    throw system_failure("cannot open a terminal");
  }
  const runner::Process command(shell.command(fmt::format(
      "exec >{} 2>&1; unset NO_COLOR; export TERM=xterm; {}", ::ptsname(terminal.get()), line)));
  // A read waits for the command to open the terminal, and fails once it has closed it.
  std::string shown;
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0; (size = ::read(terminal.get(), bytes.data(), bytes.size())) > 0;) {
    shown.append(bytes.data(), static_cast<std::size_t>(size));
  }
  return shown;
}

/// What is left on a terminal after the lines that were erased.
std::string remaining(const std::string& shown) {
  constexpr std::string_view kErase = "\r\033[K";
  std::string left;
  for (const std::string& line : split(shown, '\n')) {
    const std::size_t erased = line.rfind(kErase);
    left += erased == std::string::npos ? line : line.substr(erased + kErase.size());
    left += '\n';
  }
  return left;
}

struct Watched : ScriptedSandbox {
  Watched() {
    environment["DRIFTGATE_METRICS"] = "time,allocations";
    script({{"a", {}}, {"b", {}}});
  }
};

}  // namespace

TEST_CASE("a terminal shows each phase and process of a refresh, and keeps none of it") {
  const Watched project;
  const std::string shown = on_terminal(project, "driftgate baseline refresh");
  CHECK_THAT(shown, has("1/2 a: setup") && has("1/2 a: timing, process 1 of 8\033") &&
                        has("1/2 a: timing, process 2 of 8 (about ") &&
                        has("2/2 b: timing, process 8 of 8") &&
                        has("2/2 b: counting, process 1 of "));
  CHECK_THAT(remaining(shown), has("4 added") && !has("process") && !has("1/2"));
}

TEST_CASE("a run's progress grows with the processes that a suspect needs") {
  const Watched project;
  project.must("driftgate baseline refresh");
  project.script({{"a", {}}, {"b", Scripted().with("time", {2000})}});
  const std::string shown = on_terminal(project, "driftgate run");
  CHECK_THAT(shown, has("a: timing, process 1 of 1") && !has("a: timing, process 2") &&
                        has("b: timing, process 2 of 8"));
  CHECK_THAT(remaining(shown), has("a: pass") && has("b: regressed") && !has("timing, process"));
  CHECK_THAT(on_terminal(project, "driftgate run | cat"), has("a: pass") && !has("\033[K"));
}

TEST_CASE("measure shows its progress beside JSON that goes elsewhere") {
  const Watched project;
  CHECK_THAT(on_terminal(project, "driftgate measure --processes 3 --json >out.json"),
             has("2/2 b: timing, process 3 of 3") && has("2/2 b: counting, process 1 of 1"));
  CHECK(read_json(project.path("out.json")).size() == 2);
}

TEST_CASE("a log gets lines from within a long test, and ctest and JSON get none") {
  const Watched project;
  project.script({{"long", Scripted().where("milliseconds", "2600")}});
  project.must(
      "driftgate measure --metrics time >table 2>progress & "
      "driftgate measure --metrics time --json --lock-dir build >both.json 2>&1; wait");
  CHECK_THAT(
      read_file(project.path("progress")),
      has("] 1/1 long: timing, process 2 of 2 (about ") && !has("\033") && !has("process 1"));
  CHECK_THAT(read_file(project.path("table")), !has("process 2"));
  CHECK(read_json(project.path("both.json")).size() == 1);

  project.script({{"a", {}}});
  CHECK(Json::parse(project.must("driftgate baseline refresh --json"))["files_written"] == 2);
  const std::string as_ctest =
      "driftgate run --ctest --case a --worker " + shell_quote(SCRIPTED_WORKER);
  CHECK_THAT(on_terminal(project, as_ctest), has("a: pass") && !has("setup"));
}

}  // namespace driftgate::test
