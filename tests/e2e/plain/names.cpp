#include <driftgate/driftgate.h>

#include <vector>

namespace {

void allocate(driftgate::Bench& bench) {
  bench.run([] { return std::vector<char>(10); });
}

}  // namespace

DRIFTGATE_CASE("mm[128,256]") { allocate(bench); }
DRIFTGATE_CASE("[a,b]") { allocate(bench); }
DRIFTGATE_CASE("open [ bracket") { allocate(bench); }
DRIFTGATE_CASE("semi;colon, \"quoted\" back\\slash 'x'") { allocate(bench); }
DRIFTGATE_CASE("$<x> ${X} ]==] ]=] $(id) #") { allocate(bench); }
DRIFTGATE_CASE("größe/测试") { allocate(bench); }
DRIFTGATE_CASE("--flag") { allocate(bench); }
DRIFTGATE_CASE("../../outside") { allocate(bench); }
