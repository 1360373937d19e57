#include "report/progress.h"

#include <fmt/format.h>

#include "report/terminal.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kWidth = 20;

}  // namespace

Progress::Progress(std::size_t steps) : steps_(steps), terminal_(takes_escapes(stderr)) {}

Progress::~Progress() {
  if (terminal_) {
    static_cast<void>(std::fputs("\r\033[K", stderr));
  }
}

void Progress::start(std::string_view label) {
  const std::size_t done = started_++;
  std::string line = fmt::format("[{:.<{}}] {}/{} {}", std::string(kWidth * done / steps_, '#'),
                                 kWidth, started_, steps_, label);
  if (!terminal_) {
    fmt::print(stderr, "{}\n", line);
    return;
  }
  if (done != 0) {
    line += fmt::format(" (about {:.0f} s left)", elapsed_.seconds() / static_cast<double>(done) *
                                                      static_cast<double>(steps_ - done));
  }
  // With wrapping off, a long name cannot push the bar onto a second line.
  fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", line);
}

}  // namespace driftgate::report
