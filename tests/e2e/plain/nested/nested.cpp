#include <driftgate/driftgate.h>

#include <filesystem>
#include <fstream>
#include <vector>

DRIFTGATE_CASE("fill", driftgate::Options().axis("n", {1, 2}).labels({"quick"})) {
  const auto size = std::filesystem::file_size("nested.cpp") * bench.axis<std::size_t>("n");
  std::ofstream("setup-ran") << size;
  bench.run([&] { return std::vector<char>(size); });
}

DRIFTGATE_CASE("kernel", driftgate::Options().device("cuda")) {
  bench.run([&] { return bench.stream(); });
}
