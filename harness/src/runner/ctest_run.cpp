#include "runner/ctest_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/error.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"
#include "runner/built_from.h"
#include "runner/git.h"

namespace driftgate {

// NOLINTNEXTLINE(misc-use-internal-linkage): the JSON library finds these by their argument.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestNote, case_name, verdict, failed, detail, not_gated,
                                   machines, quarantine, unstored, remedy)

namespace runner {

namespace fs = std::filesystem;

namespace {

constexpr auto kAbandoned = std::chrono::days(2);

/// Nothing if the file is missing, or its test was killed while writing it.
std::optional<TestNote> read_note(const fs::path& file) {
  const Json in = Json::parse(std::ifstream(file), nullptr, /*allow_exceptions=*/false);
  return in.is_object() ? std::optional(in.get<TestNote>()) : std::nullopt;
}

}  // namespace

CTestRun::CTestRun(const fs::path& build, int ctest)
    : folder_(build / "driftgate-files" / "runs" / process_identity(ctest)) {}

fs::path CTestRun::note_file(const std::string& case_name) const {
  return folder_ / fmt::format("{:016x}.note", stable_hash(case_name));
}

void CTestRun::uphold_regression(CaseOutcome& outcome) const {
  const fs::path mark = note_file(outcome.case_name).replace_extension(".regressed");
  if (outcome.verdict == Verdict::Regressed) {
    std::error_code read_only;
    fs::create_directories(folder_, read_only);
    std::ofstream(mark) << outcome.case_name;
  } else if (outcome.verdict > Verdict::Regressed && fs::exists(mark)) {
    outcome.reason = fmt::format(
        "this attempt gave '{}', but an earlier one in this ctest run confirmed a regression",
        name_of(outcome.verdict));
    outcome.verdict = Verdict::Regressed;
  }
}

void CTestRun::leave(const TestNote& note) const {
  // Not write_file: a note need not survive a power cut, and every test would wait for the disk.
  fs::create_directories(folder_);
  std::ofstream out(note_file(note.case_name));
  if (!(out << dump(note, -1) << std::flush)) {
    throw system_failure("cannot write in " + folder_.string());
  }
}

void CTestRun::check_room() const {
  try {
    const Draft probe(folder_ / "probe", "room");
  } catch (const Error& error) {
    throw Error(fmt::format("this run cannot be summed up: {}", error.what()));
  }
}

std::vector<TestNote> CTestRun::notes() const {
  std::vector<TestNote> all;
  std::error_code no_test_ran;
  for (const auto& entry : fs::directory_iterator(folder_, no_test_ran)) {
    if (auto note = entry.path().extension() == ".note" ? read_note(entry.path()) : std::nullopt) {
      all.push_back(std::move(*note));
    }
  }
  std::ranges::sort(all, {}, &TestNote::case_name);
  return all;
}

Revision CTestRun::checkout(const fs::path& source) const {
  const fs::path file = folder_ / "checkout.json";
  if (auto known = read_revision(file)) {
    return std::move(*known);
  }
  Revision revision = current_revision(source);
  try {
    write_revision(file, revision);
  } catch (const Error&) {
    return revision;  // The next test asks git again.
  }
  return revision;
}

void CTestRun::end(const std::string& failure) const {
  std::error_code read_only;
  fs::remove_all(folder_, read_only);
  for (const auto& other : fs::directory_iterator(folder_.parent_path(), read_only)) {
    if (other.last_write_time(read_only) < fs::file_time_type::clock::now() - kAbandoned) {
      fs::remove_all(other.path(), read_only);
    }
  }
  if (!failure.empty()) {
    write_file(folder_ / "failure", failure);
  }
}

std::string CTestRun::failure() const {
  return fs::exists(folder_ / "failure") ? read_file(folder_ / "failure") : "";
}

}  // namespace runner
}  // namespace driftgate
