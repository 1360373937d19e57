// A bad neighbour: writes through far more memory than any cache holds, in bursts.

#include <chrono>
#include <random>
#include <thread>
#include <vector>

int main() {
  constexpr std::size_t kChunk = std::size_t{1} << 20U;
  std::vector<char> memory(256 * kChunk);
  std::minstd_rand random(std::random_device{}());
  const auto some_time = [&] { return std::chrono::milliseconds(20 + (random() % 480)); };
  for (std::size_t at = 0;;) {
    for (const auto end = std::chrono::steady_clock::now() + some_time();
         std::chrono::steady_clock::now() < end; at = (at + kChunk) % memory.size()) {
      for (std::size_t line = at; line < at + kChunk; line += 64) {
        ++memory[line];
      }
      asm volatile("" : : "r"(memory.data()) : "memory");
    }
    std::this_thread::sleep_for(some_time());
  }
}
