#include <driftgate/driftgate.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

[[gnu::constructor]] void show_allotted_gpu() {
  if (const char* gpu = std::getenv("CTEST_RESOURCE_GROUP_0_GPUS")) {
    std::printf("allotted %s\n", gpu);
  }
}

}  // namespace

DRIFTGATE_CASE("fill", driftgate::Options().axis("n", {1, 2}).labels({"quick"})) {
  const auto size = std::filesystem::file_size("nested.cpp") * bench.axis<std::size_t>("n");
  std::ofstream("setup-ran") << size;
  bench.run([&] { return std::vector<char>(size); });
}

DRIFTGATE_CASE("kernel", driftgate::Options().device("cuda")) {
  bench.run([&] { return bench.stream(); });
}
