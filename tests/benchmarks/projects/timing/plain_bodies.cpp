#include <driftgate/keep.h>

#include <cstdint>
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

}  // namespace

std::map<std::string, Unit (*)()> setups() { return {{"compute_hash", hash}}; }
