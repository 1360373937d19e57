// What the emitter makes of instructions that the CPU at hand may not be able to run.

#include "worker/engine/emitter.h"

#include <catch2/catch_test_macros.hpp>
#include <format>
#include <regex>

#include "oracle/child.h"
#include "oracle/objdump.h"

/// The emitter needs its address. Nothing here runs.
extern "C" void driftgate::engine::driftgate_dispatcher() {}

namespace driftgate::test {
namespace {

using engine::Address;
using engine::address_of;

constexpr std::size_t kRoom = std::size_t{1} << 16U;

/// Every register in both fields, with masks, broadcasts and immediates.
struct EvexSamples : Xbyak::CodeGenerator {
  explicit EvexSamples(void* memory) : CodeGenerator(kRoom, memory) {
    const Xbyak::RegExp far = rip + 0x1234;
    for (int index = 0; index < 32; ++index) {
      const Xbyak::Zmm first(index);
      const Xbyak::Zmm second((index * 7 + 13) % 32);
      vaddps(first | k3 | T_z, second, ptr[far]);
      vpternlogd(first, second, ptr_b[far], 0x96);
      vmovups(ptr[far] | k1, first);
      vcmpps(k7, first, ptr[far], 2);
      vpdpbusd(first, second, ptr[far]);
      vaddph(first, second, ptr[far]);
      vcvtsd2usi(Xbyak::Reg64(index % 16), ptr[far]);
      const std::size_t start = getSize();
      vaddps(first, second, ptr[far]);
      static_cast<std::uint8_t*>(memory)[start + 1] ^= 0x20U;  // The B bit, which is idle here.
    }
  }
};

}  // namespace

TEST_CASE("an EVEX instruction with a far operand reads it through a borrowed register") {
  const auto memory = map<std::array<std::uint8_t, kRoom>>(MAP_PRIVATE, Address{1} << 44U);
  const EvexSamples samples(memory.get());
  const auto originals = disassemble({memory->data(), samples.getSize()});
  REQUIRE(originals.size() == 256);

  engine::Emitter* emitter = engine::Emitter::create(false);
  REQUIRE(emitter != nullptr);
  const Address start = emitter->here();
  for (const Disassembled& original : originals) {
    const std::uint8_t* source = &memory->at(original.offset);
    emitter->begin(address_of(source));
    emitter->copy(address_of(source), engine::decode(source));
  }
  const auto copies =
      disassemble({engine::pointer_to<const std::uint8_t>(start), emitter->here() - start});
  REQUIRE(copies.size() == 4 * originals.size());

  const std::regex saves(R"(mov +(%\w+),(%gs:\w+))");
  const std::regex rip_relative(R"(0x1234\(%rip\)(.*?) +#.*)");
  auto copy = copies.begin();
  for (const Disassembled& original : originals) {
    CAPTURE(original.text);
    std::smatch saved;
    REQUIRE(std::regex_match(copy++->text, saved, saves));
    const std::string borrowed = saved[1];
    const Address operand = address_of(memory.get()) + original.target.value_or(0);
    CHECK(!original.text.contains(borrowed));
    CHECK(copy++->text == std::format("movabs ${:#x},{}", operand, borrowed));
    CHECK(copy++->text ==
          std::regex_replace(original.text, rip_relative, "0x0(" + borrowed + ")$1"));
    CHECK(copy++->text == std::format("mov    {},{}", saved.str(2), borrowed));
  }
}

}  // namespace driftgate::test
