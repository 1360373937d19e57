#include "report/step_summary.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/error.h"

namespace driftgate::report {

void append_step_summary(std::string_view markdown) {
  constexpr std::uintmax_t kMostBytes = 1'000'000;
  const char* file = std::getenv("GITHUB_STEP_SUMMARY");
  if (file == nullptr || *file == '\0') {
    return;
  }
  const std::uintmax_t size =
      std::filesystem::is_regular_file(file) ? std::filesystem::file_size(file) : 0;
  const bool fits = size + markdown.size() <= kMostBytes;
  std::ofstream out(file, std::ios::app);
  out << '\n' << (fits ? markdown : "driftgate's summary does not fit here; see the log.\n");
  if (!out.flush()) {
    throw system_failure(fmt::format("cannot write {}, which GITHUB_STEP_SUMMARY names", file));
  }
}

}  // namespace driftgate::report
