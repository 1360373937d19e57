// Spins before main, for as many turns as its first argument says. With a second argument it then
// does so every 10 ms, until it is killed.

#include <unistd.h>

#include <cstdlib>

#include "engine/known_work.h"

namespace {

std::size_t turns = 1;

[[gnu::constructor]] void work(int count, char** arguments) {
  turns = count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 1;
  driftgate::test::spin(turns);
}

}  // namespace

int main(int count, char** /*arguments*/) {
  while (count > 2 && ::usleep(10'000) == 0) {
    driftgate::test::spin(turns);
  }
}
