#pragma once

#include <cstdlib>
#include <string>

namespace driftgate::test {

/// An environment variable, through which a test steers a real worker.
inline std::string text_knob(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

inline std::size_t knob(const char* name = "SIZE", std::size_t otherwise = 100) {
  const std::string text = text_knob(name);
  return text.empty() ? otherwise : std::stoul(text);
}

}  // namespace driftgate::test
