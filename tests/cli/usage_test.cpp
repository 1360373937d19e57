// Help, completion, and what a terminal gets that a pipe does not.

#include "support/check.h"
#include "support/sandbox.h"

namespace driftgate::test {
namespace {

using Words = std::vector<std::string>;

/// What may follow `line`, which ends in the word that is being typed.
Words candidates(const Shell& shell, const std::string& line) {
  Words words = split(shell.run("driftgate complete " + line).output, '\n');
  for (std::string& word : words) {
    word = word.substr(0, word.find('\t'));
  }
  return words;
}

/// `command` and all below it. Only a command's candidate has a description.
Words commands_from(const Shell& shell, const std::string& command) {
  Words all{command};
  for (const std::string& line :
       split(shell.run("driftgate complete " + command + " ''").output, '\n')) {
    if (const std::size_t tab = line.find('\t'); tab != std::string::npos) {
      std::ranges::move(commands_from(shell, command + " " + line.substr(0, tab)),
                        std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace

TEST_CASE("every command's help has an example, which the command line accepts") {
  const Shell shell;
  const Words commands = commands_from(shell, "driftgate");
  REQUIRE(commands.size() > 15);
  for (const std::string& command : commands) {
    CAPTURE(command);
    const std::string help = shell.must(command + " --help");
    const std::size_t at = help.find("Example: " + command);
    CHECK(at != std::string::npos);
    if (at == std::string::npos) {
      continue;
    }
    // In an empty folder it may lack a build, a history or a cache, but not a flag.
    const std::string example = help.substr(at + 9, help.find('\n', at) - at - 9);
    CAPTURE(example);
    CHECK_THAT(shell.run("export HOME=/dev/null XDG_CACHE_HOME=; " + example).output,
               !has("Run with --help") && !has("Did you mean"));
  }
}

TEST_CASE("the reference has every command, and every variable that a flag's help names") {
  const Shell shell;
  const std::string reference = read_file(SOURCE_DIR "/docs/reference.md");
  for (const std::string& command : commands_from(shell, "driftgate")) {
    if (command != "driftgate") {
      CHECK_THAT(reference, has("`" + command.substr(command.find(' ') + 1)));
    }
  }
  for (const std::string& variable :
       split(shell.must("driftgate run --help | grep -o 'DRIFTGATE_[A-Z_]*'"), '\n')) {
    CHECK_THAT(reference, has("| `" + variable + "`"));
  }
}

TEST_CASE("completion offers commands, flags, choices and the history's tests") {
  const ScriptedSandbox project;
  CHECK(candidates(project, "driftgate trend ''").empty());
  project.script({{"mm[1,2]/n=8", {}}, {"other", {}}});
  project.must("driftgate baseline refresh --metrics instructions --db runs.db");
  CHECK(candidates(project, "driftgate b") == Words{"baseline", "bisect"});
  CHECK(candidates(project, "driftgate baseline ref") == Words{"refresh"});
  CHECK(candidates(project, "driftgate export --json --fo") == Words{"--format"});
  CHECK(candidates(project, "driftgate export --format ''") == Words{"jsonl", "csv"});
  CHECK(candidates(project, "driftgate trend --metric instr") == Words{"instructions"});
  CHECK(candidates(project, "driftgate trend --db runs.db m") == Words{"mm[1,2]/n=8"});
  CHECK(candidates(project, "driftgate bisect --db runs.db other ''").empty());
  CHECK(candidates(project, "driftgate run --cte").empty());
  CHECK(candidates(project, "driftgate disc").empty());

  const auto in_bash = [&](const std::string& line, const std::string& word) {
    return project.must(fmt::format(
        R"x(bash -c 'source <(driftgate completion bash); COMP_LINE=$1 COMP_POINT=${{#1}}; )x"
        R"x(_driftgate driftgate "$2"; echo "${{COMPREPLY[*]}}"' - {} {})x",
        shell_quote(line), shell_quote(word)));
  };
  CHECK(in_bash("driftgate completion ", "") == "bash zsh fish\n");
  CHECK(in_bash("driftgate trend --db runs.db m", "m") == "mm\\[1\\,2\\]/n=8\n");
  CHECK(in_bash("driftgate trend --db runs.db 'm", "m") == "mm[1,2]/n=8\n");
  CHECK(in_bash("driftgate trend --db runs.db mm\\[1,2\\]/n=", "") == "8\n");
}

TEST_CASE("escape sequences go only to a terminal, and not under NO_COLOR") {
  ScriptedSandbox project;
  project.environment["TERM"] = "xterm";
  project.environment["NO_COLOR"] = "";
  project.environment["DRIFTGATE_METRICS"] = "instructions";
  project.script({{"mm", {}}});
  const std::string commands = "driftgate baseline refresh && driftgate run && driftgate trend mm";
  const std::string on_terminal = "script -qec '" + commands + "' /dev/null";
  CHECK_THAT(project.must(on_terminal), has("\033["));
  for (const std::string& plain :
       {commands, "NO_COLOR=1 " + on_terminal, "TERM=dumb " + on_terminal}) {
    CHECK_THAT(project.must(plain), has("1/1 mm") && !has("\033"));
  }
}

TEST_CASE("a slip on the command line is named, with what may have been meant") {
  const ScriptedSandbox project;
  project.script({{"sum/n=1", {}}});
  project.must("driftgate baseline refresh --metrics allocations && driftgate export -o all.jsonl");
  for (const auto& [line, message] :
       {std::pair{"refresh", "no command 'refresh'\nDid you mean baseline refresh?"},
        {"baseline refesh", "Did you mean refresh?"},
        {"run --bulid x", "Did you mean --build?"},
        {"run --metric time", "Did you mean --metrics?"},
        {"run --metrics instrutions", "--metrics: unknown metric"},
        {"run -C Relase", "there is no 'Relase'"},
        {"run --case sum", "such as 'sum/n=1'"},
        {"trend --metric instr", "with the metric 'instr'"},
        {"merge all.jsonl", "driftgate import"}}) {
    const Ran ran = project.run(std::string("driftgate ") + line);
    CHECK(ran.exit == 2);
    CHECK_THAT(ran.output, has(message));
  }
  CHECK(project.must("mkdir src && cd src && driftgate run --list") == "sum/n=1\n");
  CHECK_THAT(project.run("cp -r baselines src && cd src && driftgate run").output, has("--build"));
  CHECK_THAT(project.must("driftgate report -o page.md && cat page.md"), !has("<html"));
  CHECK_THAT(project.must("driftgate merge .driftgate --db copy.db"), has("Added 1 result"));
  CHECK_THAT(project.run("echo {} >driftgate.json && driftgate run").output, has("move it to"));
  write_file(project.path("baselines/driftgate.json"), "{\"thresholds\":\n{\"time\": 8}}");
  CHECK_THAT(project.run("driftgate run").output, has("driftgate.json:2: '8' is no limit"));
  write_file(project.path("baselines/driftgate.json"), "{\"cases\": {},\n}");
  CHECK_THAT(project.run("driftgate run").output, has("driftgate.json:2: syntax error"));
}

}  // namespace driftgate::test
