#include <driftgate/keep.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <ranges>
#include <utility>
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

/// The edit distance of two short words.
Unit distance() {
  std::vector<unsigned> word(40);
  std::ranges::generate(word, [random = std::minstd_rand(1)]() mutable { return random() % 4; });
  return [word, row = std::vector<int>(word.size() + 1)](int /*number*/) mutable {
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned letter : word | std::views::reverse) {
      int diagonal = row[0]++;
      for (std::size_t at = 1; at < row.size(); ++at) {
        const int replaced = diagonal + static_cast<int>(letter != word[at - 1]);
        diagonal = std::exchange(row[at], std::min({row[at] + 1, row[at - 1] + 1, replaced}));
      }
    }
    keep(row.back());
  };
}

/// Copies 80 MB to another 80 MB, which no cache holds.
Unit copy() {
  constexpr std::ptrdiff_t kWords = 100'000;
  const std::vector<std::uint64_t> words(100 * kWords, 1);
  return [from = words, to = words](int number) mutable {
    keep(std::copy_n(from.begin() + (number * kWords), kWords, to.begin() + (number * kWords)));
  };
}

/// The rule was fixed before this was written.
Unit primes() {
  return [crossed = std::vector<unsigned char>(3000)](int /*number*/) mutable {
    std::ranges::fill(crossed, 0);
    for (std::size_t prime = 2; prime * prime < crossed.size(); ++prime) {
      for (std::size_t at = prime * prime; crossed[prime] == 0 && at < crossed.size();
           at += prime) {
        crossed[at] = 1;
      }
    }
    keep(crossed.back());
  };
}

}  // namespace

std::map<std::string, Unit (*)()> setups() {
  return {{"compute_hash", hash},
          {"compute_distance", distance},
          {"memory_copy", copy},
          {"compute_primes", primes}};
}
