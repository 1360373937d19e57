#include "support/shell.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include "core/error.h"
#include "core/text.h"
#include "db/sqlite.h"

namespace driftgate::test {

namespace fs = std::filesystem;

std::string Ran::last_line() const { return split(output, '\n').back(); }

Shell::Shell()
    : environment(runner::current_environment()),
      root_(fs::canonical(folder_.path()) / "a user's folder") {
  fs::create_directory(root_);
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("DRIFTGATE_") || variable.first.starts_with("CTEST_") ||
           variable.first.starts_with("GIT") || variable.first.starts_with("CI_") ||
           variable.first == "CI";
  });
  environment["DRIFTGATE_LOCK_DIR"] = folder_.path();
  environment["PATH"] =
      fmt::format("{}:{}:{}", fs::path(JUDGE).parent_path().string(),
                  fs::path(CMAKE_PROGRAM).parent_path().string(), environment["PATH"]);
  if (environment.contains("TESTED_JUDGE")) {
    environment["PATH"].insert(0, environment["TESTED_JUDGE"] + ":");
  }
  environment["GIT_CONFIG_GLOBAL"] = "/dev/null";
  for (const std::string role : {"AUTHOR", "COMMITTER"}) {
    environment["GIT_" + role + "_NAME"] = "test";
    environment["GIT_" + role + "_EMAIL"] = "test@example.com";
  }
}

runner::Command Shell::command(const std::string& line) const {
  return {.arguments = {"/bin/sh", "-c", line}, .environment = environment, .folder = root_};
}

Ran Shell::run(const std::string& line) const {
  auto [status, output] = runner::run_to_end(command(line));
  return {WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status), std::move(output)};
}

std::string Shell::must(const std::string& line) const {
  Ran ran = run(line);
  if (ran.exit != 0) {
    throw Error(fmt::format("{}\nexited with {}:\n{}", line, ran.exit, ran.output));
  }
  return std::move(ran.output);
}

std::vector<std::string> Shell::query(const std::string& sql, const std::string& file) const {
  const db::Connection connection(path(file), false);
  db::Statement statement(connection, sql);
  std::vector<std::string> rows;
  while (statement.next()) {
    std::string& row = rows.emplace_back();
    for (int column = 0; column < statement.columns(); ++column) {
      row += (column == 0 ? "" : "|") + statement.text(column).value_or("NULL");
    }
  }
  return rows;
}

}  // namespace driftgate::test
