// WHOLE=1 compares all the code of each library, which takes minutes. ROUNDS is the number of
// random instructions, in thousands.

#include "worker/engine/decoder.h"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>
#include <print>
#include <random>

#include "oracle/child.h"
#include "oracle/objdump.h"
#include "support/knob.h"

namespace driftgate::test {
namespace {

namespace fs = std::filesystem;
using engine::Flow;
using engine::Instruction;
using engine::kLongestInstruction;

struct Findings {
  std::size_t agreed = 0;
  std::size_t with_evex = 0;
  // The engine would lose track at these two. Data among the code has some of each.
  std::size_t unknown = 0;
  std::size_t unsupported = 0;
  std::string wrong;
};

std::optional<std::uint64_t> target_of(const Instruction& instruction, std::uint64_t offset) {
  if (instruction.is_rip_relative) {
    return offset + instruction.length + instruction.rip_offset;
  }
  if (instruction.flow >= Flow::Branch && instruction.flow <= Flow::Call) {
    return offset + instruction.length + instruction.immediate;
  }
  return std::nullopt;
}

void compare(std::span<const std::uint8_t> code, Findings& findings) {
  constexpr std::uint8_t kWait = 0x9b;  // objdump joins it to an x87 instruction after it.
  constexpr std::uint8_t kEvex = 0x62;
  constexpr std::size_t kEnoughText = 4000;
  for (const Disassembled& expected : disassemble(code)) {
    if (!expected.is_valid || expected.offset + kLongestInstruction > code.size()) {
      continue;
    }
    const Instruction found = engine::decode(&code[expected.offset]);
    if (found.length == 0 || found.unsupported != nullptr) {
      ++(found.length == 0 ? findings.unknown : findings.unsupported);
    } else if (found.length == expected.length && found.flow == expected.flow &&
               target_of(found, expected.offset) == expected.target) {
      ++findings.agreed;
      findings.with_evex += code[expected.offset] == kEvex ? 1 : 0;
    } else if (found.opcode != kWait && findings.wrong.size() < kEnoughText) {
      findings.wrong += std::format("{::02x} {}: length {}, flow {}\n",
                                    code.subspan(expected.offset, expected.length), expected.text,
                                    found.length, std::to_underlying(found.flow));
    }
  }
}

template <class T>
std::vector<T> read_at(std::ifstream& file, std::size_t offset, std::size_t count) {
  std::vector<T> items(count);
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(T)));
  return items;
}

/// Compares slices of its largest section of code, spread evenly.
Findings compare_library(const fs::path& library) {
  std::ifstream file(library, std::ios::binary);
  const auto header = read_at<Elf64_Ehdr>(file, 0, 1).front();
  const Elf64_Shdr text = std::ranges::max(
      read_at<Elf64_Shdr>(file, header.e_shoff, header.e_shnum), {}, [](const Elf64_Shdr& section) {
        return (section.sh_flags & SHF_EXECINSTR) != 0 ? section.sh_size : 0;
      });
  const bool whole = knob("WHOLE", 0) != 0;
  const std::size_t slice = whole ? 1U << 20U : 1U << 16U;
  const std::size_t stride = whole ? slice : std::max(slice, text.sh_size / 12);
  Findings findings;
  for (std::size_t at = 0; at < text.sh_size; at += stride) {
    compare(read_at<std::uint8_t>(file, text.sh_offset + at, std::min(slice, text.sh_size - at)),
            findings);
  }
  return findings;
}

std::vector<fs::path> libraries() {
  Dl_info c_library{};
  ::dladdr(::dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &c_library);
  std::vector<fs::path> found{c_library.dli_fname};
#ifdef TORCH_FOLDER
  for (const fs::directory_entry& file : fs::directory_iterator(TORCH_FOLDER)) {
    for (const char* name : {"libtorch_cpu.so", "libdnnl.so", "libmkl_core.so", "libmkl_def.so",
                             "libmkl_avx", "libmkl_vml_avx"}) {
      if (!file.is_symlink() && file.path().filename().string().starts_with(name)) {
        found.push_back(file);
      }
    }
  }
#endif
  return found;
}

/// Bytes that are rich in prefixes and escapes.
void randomise(std::span<std::uint8_t> bytes, std::mt19937& random) {
  constexpr std::array<std::uint8_t, 16> kLeading{0x0f, 0x0f, 0x38, 0x3a, 0x66, 0x67, 0xf2, 0xf3,
                                                  0x48, 0x41, 0xc4, 0xc5, 0x62, 0xd5, 0x64, 0x05};
  const std::size_t share = random() % 8;
  for (std::uint8_t& byte : bytes) {
    byte = random() % 8 < share ? kLeading.at(random() % kLeading.size()) : random();
  }
}

bool is_consistent(const Instruction& instruction) {
  const int operand_bytes = instruction.is_rip_relative ? 4 : 0;
  const bool has_modrm = instruction.modrm_at != 0;
  const bool is_indirect =
      instruction.flow == Flow::IndirectCall || instruction.flow == Flow::IndirectJump;
  return instruction.length <= kLongestInstruction &&
         instruction.modrm_at + operand_bytes + instruction.immediate_bytes < instruction.length &&
         (has_modrm || (!instruction.is_rip_relative && !is_indirect)) &&
         (instruction.flow == Flow::Next || !instruction.overwrites_flags) &&
         instruction.register_operand < 16 && instruction.vector_register < 16;
}

}  // namespace

TEST_CASE("the decoder agrees with objdump on the C library, libtorch, oneDNN and MKL") {
  std::size_t with_evex = 0;
  for (const fs::path& library : libraries()) {
    const Findings findings = compare_library(library);
    INFO(library << '\n' << findings.wrong);
    CHECK(findings.wrong.empty());
    CHECK(findings.unknown < findings.agreed / 20'000);
    CHECK(findings.unsupported < findings.agreed / 100);  // MKL has some of APX.
    with_evex += findings.with_evex;
    std::println("{:>9} agree ({} with EVEX), {} unknown and {} unsupported in {}", findings.agreed,
                 findings.with_evex, findings.unknown, findings.unsupported,
                 library.filename().string());
  }
  CHECK(with_evex > 0);
}

TEST_CASE("the decoder agrees with objdump on random bytes") {
  std::mt19937 random(1);
  Findings findings;
  for (std::size_t round = 0; round < knob("ROUNDS", 300); round += 300) {
    std::vector<std::uint8_t> code(std::size_t{1} << 20U);
    for (std::size_t at = 0; at < code.size(); at += 16) {
      randomise(std::span(code).subspan(at, 16), random);
    }
    compare(code, findings);
  }
  INFO(findings.wrong);
  CHECK(findings.wrong.empty());
  CHECK(findings.agreed > findings.unknown + findings.unsupported);
}

TEST_CASE("the decoder reads nothing after an instruction, and at most 15 bytes") {
  using Page = std::array<std::uint8_t, engine::kPage>;
  const auto pages = map<std::array<Page, 2>>(MAP_PRIVATE);
  REQUIRE(::mprotect(&pages->back(), sizeof(Page), PROT_NONE) == 0);
  const std::span bytes = std::span(pages->front()).last(kLongestInstruction);
  std::mt19937 random(1);
  for (std::size_t round = 0, rounds = 1000 * knob("ROUNDS", 300); round < rounds; ++round) {
    randomise(bytes, random);
    const Instruction first = engine::decode(bytes.data());
    if (first.length == 0) {
      continue;
    }
    const std::span moved = bytes.last(first.length);
    std::shift_right(bytes.begin(), bytes.end(), kLongestInstruction - first.length);
    const Instruction second = engine::decode(moved.data());
    if (!is_consistent(first) || second.length != first.length || second.flow != first.flow ||
        target_of(second, 0) != target_of(first, 0)) {
      FAIL(std::format("{::02x}", moved));
    }
  }
  std::ranges::fill(bytes, 0x66);
  CHECK(engine::decode(bytes.data()).length == 0);
}

}  // namespace driftgate::test
