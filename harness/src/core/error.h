#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace driftgate {

/// A failure whose message is fit for the user: it names the input and, where known, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "<what>: <the system's text for `code`>".
inline Error system_failure(const std::string& what, int code = errno) {
  return Error{what + ": " + std::generic_category().message(code)};
}

}  // namespace driftgate
