#include "cli/output.h"

#include <fmt/format.h>

#include <random>

#include "core/error.h"

namespace driftgate::cli {

namespace fs = std::filesystem;

Output::Output(const std::string& name, const fs::path& history) : file_(name) {
  if (name == "-") {
    file_ = "the output";
    return;
  }
  std::error_code ignored;  // Opening the file gives the better message.
  if (fs::equivalent(file_, history, ignored)) {
    throw Error(name + " is the history itself; name another output");
  }
  if (!fs::exists(file_) || fs::is_regular_file(file_)) {
    file_ = fs::weakly_canonical(fs::absolute(file_));
    fs::create_directories(file_.parent_path(), ignored);
    draft_ = file_.parent_path() / fmt::format(".{:08x}.tmp", std::random_device{}());
  }
  stream_ = draft_.empty() ? std::fopen(file_.c_str(), "we") : std::fopen(draft_.c_str(), "wxe");
  if (stream_ == nullptr) {
    throw system_failure("cannot write " + name);
  }
}

Output::~Output() {
  if (stream_ != stdout) {
    static_cast<void>(std::fclose(stream_));
    std::error_code ignored;
    fs::remove(draft_, ignored);
  }
}

void Output::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) {
    throw system_failure("cannot write " + file_.string());
  }
}

void Output::finish() {
  if (std::fflush(stream_) != 0 ||
      (!draft_.empty() && std::rename(draft_.c_str(), file_.c_str()) != 0)) {
    throw system_failure("cannot write " + file_.string());
  }
}

}  // namespace driftgate::cli
