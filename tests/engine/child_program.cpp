// Spins for as many turns as its argument says, before main. A library's constructor would too.

#include <cstdlib>

#include "engine/known_work.h"

namespace {

[[gnu::constructor]] void work(int count, char** arguments) {
  driftgate::test::spin(count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 1);
}

}  // namespace

int main() { return 0; }
