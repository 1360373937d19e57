#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace driftgate::runner {

struct NoiseSource {
  std::string name;
  std::string remedy;  ///< What was seen, and what to do about it.
};

/// The settings and the load that make times wander, as far as /proc and /sys below `root` show
/// them.
std::vector<NoiseSource> noise_sources(const std::filesystem::path& root, int cores);

}  // namespace driftgate::runner
