#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/descriptor.h"

namespace driftgate {

/// Lines over a stream socket.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// Allocates nothing, so it is safe between counted calls. False if the peer has gone.
  bool send(std::string_view bytes) const;

  /// Reads what has arrived, and blocks if nothing has. False at the end of the stream.
  bool fill();

  /// The next whole line that `fill` has read, if any.
  std::optional<std::string> take_line();

  /// Blocks for the next line. Nothing at the end of the stream.
  std::optional<std::string> receive();

  int fd() const { return socket_.get(); }

 private:
  Descriptor socket_;
  std::string buffer_;
  std::size_t searched_ = 0;  ///< No newline lies before this offset.
};

}  // namespace driftgate
