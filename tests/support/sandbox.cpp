#include "support/sandbox.h"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/case_path.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

namespace driftgate::test {

namespace fs = std::filesystem;

Sandbox::Sandbox(const std::string& worker) : worker_(path(worker).lexically_normal()) {
  write_file(
      path("build/driftgate-files/manifests/Release.txt"),
      fmt::format("source={0}\nbuild={0}/build\nconfig=Release\ntarget=perf\nexecutable={1}\n"
                  "working_folder={0}\n",
                  path().parent_path().string(), worker_));
}

Ran Sandbox::gate(const std::string& name, const std::string& before) const {
  return run(
      fmt::format("{} driftgate run --ctest --build build --worker {} --case={}; "
                  "status=$?; {} finish >/dev/null 2>&1; exit $status",
                  before, shell_quote(worker_), shell_quote(name), shell_quote(JUDGE)));
}

Ran Sandbox::gate_all(const std::vector<std::string>& names, const std::string& variables) const {
  std::string line = fmt::format("export {} _=; driftgate discover >/dev/null; ", variables);
  for (const std::string& name : names) {
    line += fmt::format("driftgate run --ctest --worker {} --case={} >/dev/null; ",
                        shell_quote(worker_), shell_quote(name));
  }
  return run(line + "driftgate finish; exit $?");
}

std::map<std::string, Json> Sandbox::measure(const std::string& name,
                                             const std::string& before) const {
  const Ran ran = run(before + " driftgate run --json --case " + name);
  const Json outcome = Json::parse(ran.output).at(0);
  if (outcome["verdict"] != "no-baseline") {
    throw Error(ran.output);
  }
  std::map<std::string, Json> records;
  for (const Json& metric : outcome["metrics"]) {
    Json& record = records[metric["metric"].get<std::string>()] = metric["record"];
    record["value"] = metric["value"];
  }
  return records;
}

std::map<std::string, std::string> Sandbox::baselines() const {
  std::map<std::string, std::string> files;
  if (fs::exists(path("baselines"))) {
    for (const auto& entry : fs::recursive_directory_iterator(path("baselines"))) {
      if (entry.is_regular_file()) {
        files[entry.path().lexically_relative(path("baselines"))] = read_file(entry.path());
      }
    }
  }
  return files;
}

fs::path Sandbox::count_file(const std::string& name) const {
  for (const auto& machine : fs::directory_iterator(path("baselines"))) {
    if (machine.is_directory() && !machine.path().filename().string().contains('@')) {
      return machine.path() / baseline::case_path(name);
    }
  }
  throw Error("there are no count baselines");
}

void ScriptedSandbox::script(const std::map<std::string, Scripted>& cases) const {
  Json out;
  for (const auto& [name, scripted] : cases) {
    out[name] = {{"figures", scripted.figures}, {"facts", scripted.facts}};
  }
  write_file(path("script.json"), dump(out));
  write_file(path("log"), "");
  fs::remove_all(path("build/driftgate-files/tests-Release"));
}

std::vector<std::string> ScriptedSandbox::log() const {
  return split(read_file(path("log")), '\n');
}

long ScriptedSandbox::passes(const std::string& kind) const {
  return std::ranges::count(log(), "begin " + kind);
}

}  // namespace driftgate::test
