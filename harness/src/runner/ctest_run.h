#pragma once

#include <filesystem>
#include <vector>

#include "core/outcome.h"
#include "core/revision.h"
#include "core/test_note.h"

namespace driftgate::runner {

/// What the tests of one ctest process share, in a folder of the build.
class CTestRun {
 public:
  CTestRun(const std::filesystem::path& build, int ctest);

  /// `ctest --repeat until-pass` runs a red test again. Each attempt is one more chance for noise
  /// to hide a regression that was confirmed, so this makes `outcome` one if an earlier attempt
  /// was.
  void uphold_regression(CaseOutcome& outcome) const;

  /// Replaces the note of an earlier attempt. Throws if it cannot be written.
  void leave(const TestNote& note) const;

  /// Throws if no note can be written, as those of the tests may then be missing.
  void check_room() const;

  /// Sorted by name.
  std::vector<TestNote> notes() const;

  /// As the first test to ask has found it.
  Revision checkout(const std::filesystem::path& source) const;

  /// Removes the notes, and those of runs that were killed days ago. A `failure` stays, for the
  /// attempts that `--repeat` gives the cleanup fixture.
  void end(const std::string& failure) const;

  /// What `end` was given, or "".
  std::string failure() const;

 private:
  std::filesystem::path note_file(const std::string& case_name) const;

  std::filesystem::path folder_;
};

}  // namespace driftgate::runner
