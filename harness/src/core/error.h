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

/// An Error about one word of the user's, by which the reader of a file can find the line.
class BadWord : public Error {
 public:
  BadWord(std::string_view word, const std::string& message)
      : Error(message), word_(std::string(word)) {}
  const char* word() const { return word_.what(); }

 private:
  std::runtime_error word_;  ///< A string that can be copied without throwing.
};

/// "<what>: <the system's text for `code`>".
inline Error system_failure(const std::string& what, int code = errno) {
  return Error{what + ": " + std::generic_category().message(code)};
}

}  // namespace driftgate
