#include "core/file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>
#include <random>

#include "core/descriptor.h"
#include "core/error.h"

namespace driftgate {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t kMaxFileMiB = 256;

bool write_all(const Descriptor& out, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(out.get(), content.data(), content.size());
    if (written < 0) {
      return false;
    }
    content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::string read_file(const fs::path& file) {
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!in) {
    throw system_failure("cannot read " + file.string());
  }
  std::string content;
  std::array<char, 65536> chunk{};
  while (const ssize_t size = ::read(in.get(), chunk.data(), chunk.size())) {
    if (size < 0) {
      throw system_failure("cannot read " + file.string());
    }
    content.append(chunk.data(), static_cast<std::size_t>(size));
    if (content.size() > (kMaxFileMiB << 20U)) {
      throw Error(fmt::format("{} is larger than {} MiB", file.string(), kMaxFileMiB));
    }
  }
  return content;
}

Draft::Draft(fs::path file, std::string_view content)
    : file_(std::move(file)),
      draft_(file_.parent_path() /
             fmt::format(".{:08x}{:08x}.tmp", std::random_device{}(), std::random_device{}())) {
  std::error_code error;
  fs::create_directories(file_.parent_path(), error);
  if (error) {
    throw system_failure("cannot create " + file_.parent_path().string(), error.value());
  }
  const Descriptor out(::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!out || !write_all(out, content) || ::fsync(out.get()) != 0) {
    const int code = errno;
    ::unlink(draft_.c_str());
    throw system_failure("cannot write " + file_.string(), code);
  }
}

Draft::~Draft() {
  if (!draft_.empty()) {
    ::unlink(draft_.c_str());
  }
}

void Draft::commit() {
  if (::rename(draft_.c_str(), file_.c_str()) != 0) {
    throw system_failure("cannot write " + file_.string());
  }
  draft_.clear();
}

void write_file(const fs::path& file, std::string_view content) { Draft(file, content).commit(); }

std::string file_stamp(const std::filesystem::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    return "";
  }
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

bool is_within(const fs::path& file, const fs::path& folder) {
  const fs::path rest = file.lexically_relative(folder);
  return !rest.empty() && *rest.begin() != "..";
}

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::absolute(fs::temp_directory_path() / "driftgate-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw system_failure("cannot create " + name);
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace driftgate
