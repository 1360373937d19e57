#include "report/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace driftgate::report {

bool takes_escapes(std::FILE* stream) {
  const char* refused = std::getenv("NO_COLOR");
  const char* kind = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (refused == nullptr || *refused == '\0') &&
         (kind == nullptr || std::string_view(kind) != "dumb");
}

std::size_t columns_of(std::FILE* stream) {
  winsize size{};
  return ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

bool is_pipe(std::FILE* stream) {
  struct stat file{};
  return ::fstat(::fileno(stream), &file) == 0 && S_ISFIFO(file.st_mode);
}

bool is_same_file(std::FILE* first, std::FILE* second) {
  struct stat one{};
  struct stat other{};
  return ::fstat(::fileno(first), &one) == 0 && ::fstat(::fileno(second), &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

void warn(std::string_view message) {
  fmt::print(stderr, "{}warning: {}\n", takes_escapes(stderr) ? kEraseLine : "", message);
}

}  // namespace driftgate::report
