#include "standalone/cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "core/error.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/text.h"
#include "runner/machine_lock.h"

namespace driftgate::standalone {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::days kKeptFor{30};
constexpr const char* kLockExtension = ".lock";

std::string receipt_line(const std::string& file) {
  return fmt::format("[{}] {}\n", file_stamp(file), file);
}

}  // namespace

CacheEntry::CacheEntry(const fs::path& parent, std::string_view key)
    : folder_(parent / fmt::format("{:016x}", stable_hash(key))) {
  std::error_code error;
  if (fs::create_directories(folder_, error); error) {
    throw system_failure("cannot create " + folder_.string() + " (see DRIFTGATE_CACHE)",
                         error.value());
  }
  lock_ = runner::lock_alone(folder_.string() + kLockExtension);
  fs::last_write_time(folder_, fs::file_time_type::clock::now());
}

bool CacheEntry::is_current() const {
  return fs::exists(receipt()) &&
         std::ranges::all_of(split(read_file(receipt()), '\n'), [](const std::string& line) {
           return receipt_line(line.substr(line.find("] ") + 2)) == line + "\n";
         });
}

void CacheEntry::start_afresh() const {
  fs::remove_all(folder_);
  fs::create_directory(folder_);
  for (const auto& entry : fs::directory_iterator(folder_.parent_path())) {
    // Only what has a lock beside it is an entry: the folder may be one that holds other things.
    const std::string lock = entry.path().string() + kLockExtension;
    std::error_code gone;
    if (entry.path().filename().string().size() == folder_.filename().string().size() &&
        fs::exists(lock) &&
        entry.last_write_time(gone) + kKeptFor < fs::file_time_type::clock::now()) {
      fs::remove_all(entry.path(), gone);
      fs::remove(lock, gone);
    }
  }
}

void CacheEntry::finish(const std::vector<std::string>& made_from) const {
  std::string text;
  for (const std::string& file : made_from) {
    text += receipt_line(folder_ / file);
  }
  write_file(receipt(), text);
}

fs::path cache_folder() {
  for (const auto& [variable, below] : {std::pair{"DRIFTGATE_CACHE", "."},
                                        {"XDG_CACHE_HOME", "driftgate/builds"},
                                        {"HOME", ".cache/driftgate/builds"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
      return fs::weakly_canonical(fs::absolute(fs::path(value) / below));
    }
  }
  throw Error("there is no home folder to keep builds in; name a folder in DRIFTGATE_CACHE");
}

std::vector<std::string> dependencies_in(std::string_view rule) {
  std::vector<std::string> files(1);
  for (std::size_t at = rule.find(": ") + 1; at < rule.size(); ++at) {
    const std::string_view rest = rule.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      files.back() += rule[++at];
    } else if (rest[0] == ' ' || rest[0] == '\n' || rest.starts_with("\\\n")) {
      files.emplace_back();
    } else {
      files.back() += rest[0];
    }
  }
  std::erase(files, "");
  return files;
}

}  // namespace driftgate::standalone
