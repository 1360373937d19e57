#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace driftgate::cli {

/// One of several parts of a suite. A test's part follows from its name alone, so it is the same on
/// every machine, and stays when other tests come and go.
class Shard {
 public:
  /// "2/4" is the second of four, and "" the whole suite. Throws for anything else.
  explicit Shard(const std::string& text);

  bool holds(std::string_view test_name) const;

  /// "shard-2-of-4", or "" for the whole suite.
  std::string folder() const;

 private:
  std::uint32_t number_ = 1;
  std::uint32_t count_ = 1;
};

}  // namespace driftgate::cli
