#pragma once

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <fstream>
#include <functional>
#include <random>

#include "core/error.h"
#include "core/file.h"
#include "support/knob.h"

namespace driftgate::test {

inline std::string damaged(std::string text, std::minstd_rand& random) {
  constexpr std::array kWords{"-1",   "0",   "1e308", "1e999", "99999999999999999999",
                              "null", "nan", "[]",    "{}",    "true",
                              "\"\"", "\"",  "\\",    "\n",    "\r\n",
                              "\xff", "(",   ")",     "<",     ">",
                              ",",    "=",   " ",     "%"};
  for (auto edits = 1 + (random() % 3); edits != 0; --edits) {
    const std::size_t at = random() % (text.size() + 1);
    const char* word = kWords.at(random() % kWords.size());
    switch (random() % 6) {
      case 0:
        text.erase(at, 1 + (random() % 16));
        break;
      case 1:
        text.insert(at, word);
        break;
      case 2:
        text.insert(at, text.substr(random() % (text.size() + 1), random() % 64));
        break;
      case 3:
        text.replace(at, 1, 1, static_cast<char>(random()));
        break;
      default:  // A whole value, which leaves the syntax sound.
        const std::size_t start = std::min(text.find_first_of(":[ =", at), text.size() - 1) + 1;
        text.replace(start, text.find_first_of(",]}\n", start) - start, word);
    }
  }
  return text;
}

/// `parse` must take `good`, and throw nothing but Error for seeded, damaged copies of it.
inline void fuzz(const std::string& good, const std::function<void(const std::string&)>& parse) {
  REQUIRE_NOTHROW(parse(good));
  std::minstd_rand random(1);
  for (std::size_t round = 0; round < knob("ROUNDS", 300); ++round) {
    const std::string text = damaged(good, random);
    CAPTURE(text);
    const auto parse_or_refuse = [&] {
      try {
        parse(text);
      } catch (const Error& error) {
        REQUIRE(*error.what() != '\0');
      }
    };
    REQUIRE_NOTHROW(parse_or_refuse());
  }
}

inline void fuzz_file(const std::filesystem::path& file, const std::function<void()>& read) {
  fuzz(read_file(file), [&](const std::string& text) {
    std::ofstream(file, std::ios::binary) << text;
    read();
  });
}

}  // namespace driftgate::test
