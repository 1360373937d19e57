#include "runner/fingerprints.h"

#include <fmt/format.h>

#include <fstream>

#include "core/file.h"
#include "core/hash.h"
#include "core/json.h"

namespace driftgate::runner {
namespace {

std::string hash_of(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string chunk(std::size_t{1} << 18U, '\0');
  std::uint64_t hash = 0;
  std::size_t size = 0;
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    const std::string_view part(chunk.data(), static_cast<std::size_t>(in.gcount()));
    hash = stable_hash(fmt::format("{} {}", hash, std::hash<std::string_view>{}(part)));
    size += part.size();
  }
  return in.eof() ? fmt::format("{:016x}-{}", hash, size) : "";
}

}  // namespace

// The cache only saves time, so failing to read or write it is no error.

Fingerprints::Fingerprints(std::filesystem::path cache) : cache_(std::move(cache)) {
  try {
    Json::parse(read_file(cache_)).get_to(known_);
  } catch (const std::exception&) {
    known_.clear();
  }
}

Fingerprints::~Fingerprints() {
  try {
    if (learnt_) {
      std::erase_if(known_,
                    [](const auto& one) { return file_stamp(one.first) != one.second.first; });
      write_file(cache_, dump(known_, -1));
    }
  } catch (const std::exception&) {
    learnt_ = false;
  }
}

std::string Fingerprints::of(const std::filesystem::path& file) {
  const std::string now = file_stamp(file);
  auto& [stamp, hash] = known_[file];
  if (stamp != now) {
    stamp = now;
    hash = hash_of(file);
    learnt_ = true;
  }
  return hash;
}

}  // namespace driftgate::runner
