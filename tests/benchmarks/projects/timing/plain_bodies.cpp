#include <driftgate/keep.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "bodies.h"

using driftgate::keep;

namespace {

Unit hash() {
  return [bytes = std::vector<unsigned char>(1000, 7)](int number) {
    auto state = static_cast<std::uint64_t>(number);
    for (const unsigned char byte : bytes) {
      state = (state ^ byte) * 0x100000001b3;
    }
    keep(state);
  };
}

// The rule was tuned on recordings of the body above, and not of these.

Unit sort() {
  std::vector<unsigned> keys(200);
  std::ranges::generate(keys, std::minstd_rand(1));
  return [keys, sorted = keys](int /*number*/) mutable {
    std::ranges::copy(keys, sorted.begin());
    std::ranges::sort(sorted);
    keep(sorted.front());
  };
}

/// Reads 200 MB, which no cache holds.
Unit stream() {
  constexpr std::ptrdiff_t kWords = 250'000;
  return [words = std::vector<std::uint64_t>(100 * kWords, 1)](int number) {
    const auto first = words.begin() + (number * kWords);
    keep(std::accumulate(first, first + kWords, std::uint64_t{0}));
  };
}

}  // namespace

std::map<std::string, Unit (*)()> setups() {
  return {{"compute_hash", hash}, {"compute_sort", sort}, {"memory_stream", stream}};
}
