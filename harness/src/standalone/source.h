#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace driftgate::standalone {

/// A generated program: its files by name. kMainFile is the one to compile.
using Source = std::map<std::string, std::string>;
inline constexpr const char* kMainFile = "case.cpp";

void write_source(const Source& source, const std::filesystem::path& folder);

/// The options that any case has, as flags give them. A list of several values is an axis.
struct CaseFlags {
  std::string name;
  std::vector<std::string> devices;
  std::vector<int> threads;
  std::vector<int> interop_threads;
  bool cold = false;
  std::vector<std::string> thresholds;  ///< "METRIC=LIMIT", or a limit for all metrics.
  std::vector<std::string> labels;
  double timeout = 0;
};

/// `DRIFTGATE_CASE(...)`, up to its block. `more` are further calls on its options.
std::string case_head(const CaseFlags& flags, const std::string& more = "");

/// A C++ string literal.
std::string literal(std::string_view text);
/// A braced list of them.
std::string literals(const std::vector<std::string>& texts);

}  // namespace driftgate::standalone
