#include "cli/databases.h"

#include <fmt/format.h>

#include <set>

#include "core/error.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

std::vector<fs::path> databases_named(const std::vector<std::string>& words,
                                      const Project& project) {
  if (words.empty()) {
    return {project.settings.database};
  }
  std::set<fs::path> files;
  for (const std::string& word : words) {
    if (!fs::exists(word)) {
      throw Error(
          fmt::format("{} does not exist; a CI job's results must be downloaded first", word));
    }
    if (!fs::is_directory(word)) {
      files.emplace(word);
      continue;
    }
    bool found = false;
    for (const auto& entry : fs::recursive_directory_iterator(word)) {
      if (entry.path().extension() == ".db" && entry.is_regular_file()) {
        files.insert(entry.path());
        found = true;
      }
    }
    if (!found) {
      throw Error(fmt::format("there is no *.db file in {}", word));
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace driftgate::cli
