#include "runner/attempts.h"

#include <fmt/format.h>

#include <fstream>

#include "core/hash.h"
#include "runner/process.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

fs::path folder_of(const fs::path& build, int ctest) {
  return build / "driftgate-files" / ("regressed-" + process_identity(ctest));
}

}  // namespace

void uphold_regression(const fs::path& build, int ctest, CaseOutcome& outcome) {
  const fs::path note =
      folder_of(build, ctest) / fmt::format("{:016x}", stable_hash(outcome.case_name));
  if (outcome.verdict == Verdict::Regressed) {
    std::error_code read_only;
    fs::create_directories(note.parent_path(), read_only);
    std::ofstream(note) << outcome.case_name;
  } else if (outcome.verdict > Verdict::Regressed && fs::exists(note)) {
    outcome.reason = fmt::format(
        "this attempt gave '{}', but an earlier one in this ctest run confirmed a regression",
        name_of(outcome.verdict));
    outcome.verdict = Verdict::Regressed;
  }
}

void forget_attempts(const fs::path& build, int ctest) {
  std::error_code read_only;
  fs::remove_all(folder_of(build, ctest), read_only);
}

}  // namespace driftgate::runner
