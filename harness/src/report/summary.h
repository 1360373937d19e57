#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/test_note.h"

namespace driftgate::report {

inline constexpr const char* kBehind =
    "The build is behind the checkout; build it to test your latest changes.";

/// What a whole run comes to.
struct Summary {
  std::vector<TestNote> tests;
  std::size_t tests_in_build = 0;  ///< 0 if unknown.
  bool ci = false;
  bool behind = false;  ///< An executable was built from other code than the checkout has.
  std::map<std::string, std::size_t> vanished;  ///< By test: how many baselines it has left.
  std::vector<std::string> unused_entries;      ///< Of driftgate.json.
  std::string prune_command;
  std::string refresh_command;
  std::string accept_command;  ///< Empty if it would do nothing.
  std::string before_accepting;

  /// Why the run fails though each test may have passed, a line for each reason. Otherwise "".
  std::string failure() const;

  std::string text() const;
  std::string markdown() const;
};

/// A line that says what to do about entries of driftgate.json that fit no test, or "".
std::string unused_entries_text(const std::vector<std::string>& entries);

}  // namespace driftgate::report
