#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <string>

/// A hundredth of a body's work. It gets its number, from 0 to 99.
using Unit = std::function<void(int)>;

/// By name, the setups. A name that starts with "threaded" has two threads.
std::map<std::string, Unit (*)()> setups();

/// Runs a hundred units, and as many more as a file beside the executable says. A copy of the
/// executable has no such file.
inline auto body_of(const std::string& name) {
  int planted = 0;
  std::ifstream(std::filesystem::read_symlink("/proc/self/exe").string() + ".planted") >> planted;
  return [unit = setups().at(name)(), units = 100 + planted, number = 0]() mutable {
    // The numbers go round, so that a planted unit finds no more of its data cached than any other.
    for (int done = 0; done < units; ++done) {
      unit(number);
      number = (number + 1) % 100;
    }
  };
}

inline int threads_of(const std::string& name) { return name.starts_with("threaded") ? 2 : 1; }
