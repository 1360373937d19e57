#include "core/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace driftgate {

bool Channel::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Channel::fill() {
  std::array<char, 65536> chunk{};
  const ssize_t size = ::read(socket_.get(), chunk.data(), chunk.size());
  if (size > 0) {
    buffer_.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return size > 0 || (size < 0 && errno == EINTR);
}

std::optional<std::string> Channel::take_line() {
  const std::size_t end = buffer_.find('\n', searched_);
  if (end == std::string::npos) {
    searched_ = buffer_.size();
    return std::nullopt;
  }
  std::string line = buffer_.substr(0, end);
  buffer_.erase(0, end + 1);
  searched_ = 0;
  return line;
}

std::optional<std::string> Channel::receive() {
  auto line = take_line();
  while (!line && fill()) {
    line = take_line();
  }
  return line;
}

}  // namespace driftgate
