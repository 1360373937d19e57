#include "cli/shard.h"

#include <fmt/format.h>

#include <charconv>

#include "core/error.h"
#include "core/hash.h"

namespace driftgate::cli {
namespace {

bool read_number(std::string_view text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

Shard::Shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (!text.empty() &&
      (slash == std::string::npos || !read_number(text.substr(0, slash), number_) ||
       !read_number(text.substr(slash + 1), count_) || number_ < 1 || number_ > count_)) {
    throw Error(fmt::format(
        "DRIFTGATE_SHARD is '{}'; write 1/4 for the first of four shards, and 4/4 for the last",
        text));
  }
}

bool Shard::holds(std::string_view test_name) const {
  // The low bits of FNV-1a depend on the low bits of the name alone, which axis values often share.
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t hash = stable_hash(test_name);
  return (((hash ^ (hash >> 32U)) * kGoldenRatio) >> 32U) % count_ == number_ - 1;
}

std::string Shard::folder() const {
  return count_ == 1 ? "" : fmt::format("shard-{}-of-{}", number_, count_);
}

}  // namespace driftgate::cli
