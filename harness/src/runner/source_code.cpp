#include "runner/source_code.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "baseline/folder.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/text.h"
#include "runner/git.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t kPathsPerCommand = 500;
/// A folder with more entries than this is not just a project.
constexpr std::size_t kMaxEntries = 20'000;

/// Path to a name of its content.
using Contents = std::map<std::string, std::string>;

std::string content_of_submodule(const fs::path& folder) {
  const Revision revision = current_revision(folder);
  return revision.dirty ? revision.code : revision.commit.value_or("");
}

bool is_source(const fs::path& file) {
  constexpr std::array kExtensions{".c",   ".cc",  ".cpp", ".cxx", ".cu", ".cuh", ".h",    ".hh",
                                   ".hpp", ".hxx", ".inc", ".inl", ".in", ".ipp", ".cmake"};
  return file.filename() == "CMakeLists.txt" ||
         std::ranges::count(kExtensions, file.extension().string()) != 0;
}

/// "<of the sources>-<of the other files>".
std::string fingerprint(const Contents& contents) {
  std::uint64_t sources = 0;
  std::uint64_t others = 0;
  for (const auto& [path, content] : contents) {
    std::uint64_t& hash = is_source(path) ? sources : others;
    hash = stable_hash(fmt::format("{} {} {}", hash, content, path));
  }
  return fmt::format("{:016x}-{:016x}", sources, others);
}

bool is_generated(const fs::path& folder) {
  const std::string name = folder.filename();
  return name.starts_with('.') || name == "CMakeFiles" || name == "driftgate-files" ||
         fs::exists(folder / "CMakeCache.txt");
}

}  // namespace

bool have_same_inputs(std::string_view first, std::string_view second) {
  return first.substr(first.find('-') + 1) == second.substr(second.find('-') + 1);
}

bool is_code(const std::string& path) {
  // Elsewhere, such a file may be what a case reads.
  const bool is_prose = (path.ends_with(".md") || path.ends_with(".rst")) &&
                        (!path.contains('/') || path.starts_with("doc/") ||
                         path.starts_with("docs/") || path.ends_with("/README.md"));
  return !is_prose && path != "README" && !baseline::is_baseline_path(path);
}

std::string code_of_checkout(const fs::path& top, const std::vector<std::string>& edited) {
  const Git git(top);
  const auto index = git.ask({"ls-files", "--stage", "-z"});
  if (!index) {
    return "";
  }
  Contents contents;
  for (const std::string& entry : split_at_nul(*index)) {  // "<mode> <object> <stage>\t<path>"
    const std::size_t object = entry.find(' ') + 1;
    if (std::string path = entry.substr(entry.find('\t') + 1); is_code(path)) {
      contents[std::move(path)] = entry.substr(object, entry.find(' ', object) - object);
    }
  }
  std::vector<std::string> files;
  for (const std::string& path : edited) {
    std::error_code gone;
    const fs::file_status status = fs::symlink_status(top / path, gone);
    if (fs::is_regular_file(status)) {
      files.push_back(path);
    } else if (fs::is_symlink(status)) {
      contents[path] = fs::read_symlink(top / path, gone).string();
    } else if (fs::exists(top / path / ".git", gone)) {
      contents[path] = content_of_submodule(top / path);
    } else {
      contents.erase(path);
    }
  }
  for (std::size_t first = 0; first < files.size(); first += kPathsPerCommand) {
    const std::size_t count = std::min(kPathsPerCommand, files.size() - first);
    Git::Arguments arguments{"hash-object", "--"};
    std::copy_n(&files[first], count, std::back_inserter(arguments));
    const auto objects = split(git.line(arguments), '\n');
    if (objects.size() != count) {
      return "";
    }
    for (std::size_t i = 0; i < count; ++i) {
      contents[files[first + i]] = objects[i];
    }
  }
  return fingerprint(contents);
}

std::string code_of_folder(const fs::path& source) {
  Contents contents;
  try {
    std::size_t entries = 0;
    for (fs::recursive_directory_iterator walk(source); walk != fs::end(walk); ++walk) {
      const fs::path& path = walk->path();
      if (++entries > kMaxEntries) {
        return "";
      }
      if (walk->is_directory() &&
          (is_generated(path) || baseline::is_class_name(path.filename()))) {
        walk.disable_recursion_pending();
      } else if (is_source(path) && walk->is_regular_file()) {
        contents[path.lexically_relative(source)] = fmt::to_string(stable_hash(read_file(path)));
      }
    }
  } catch (const std::exception&) {
    return "";
  }
  return fingerprint(contents);
}

}  // namespace driftgate::runner
