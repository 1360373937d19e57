#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "standalone/source.h"

namespace driftgate::standalone {

struct SnippetFlags {
  CaseFlags test;
  std::vector<std::string> statements;
  std::string setup;
  std::string global_setup;
  bool no_torch = false;
  /// The CMake file in which the texts stand, for the compiler's messages to point into.
  std::filesystem::path origin;
};

/// Each text also gets a file of its own, which the compiler is to find in `folder`.
Source snippet_source(const SnippetFlags& flags, const std::filesystem::path& folder);

}  // namespace driftgate::standalone
