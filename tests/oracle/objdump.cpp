#include "oracle/objdump.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <ranges>

#include "core/error.h"
#include "core/file.h"
#include "runner/process.h"

namespace driftgate::test {
namespace {

using engine::Flow;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

bool is_prefix(std::string_view word) {
  return word.starts_with("rex") || word.starts_with('{') ||
         is_among(word, {"rep", "repz", "repnz", "lock", "bnd", "notrack", "data16", "addr32", "cs",
                         "ds", "es", "ss", "fs", "gs", "xacquire", "xrelease"});
}

/// Takes it off `text`, with the spaces after it.
std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.find_first_not_of(' ', word.size()), text.size()));
  return word;
}

std::uint64_t from_hex(std::string_view text) {
  text.remove_prefix(text.starts_with("0x") ? 2 : 0);
  std::uint64_t value = 0;
  std::from_chars(text.begin(), text.end(), value, 16);
  return value;
}

Flow flow_of(std::string_view mnemonic, bool is_indirect, bool repeats) {
  if (mnemonic.starts_with("loop") || mnemonic.starts_with("xbegin") || mnemonic.contains("cxz")) {
    return Flow::RareBranch;
  }
  if (mnemonic.starts_with("jmp")) {
    return is_indirect ? Flow::IndirectJump : Flow::Jump;
  }
  if (mnemonic.starts_with("call")) {
    return is_indirect ? Flow::IndirectCall : Flow::Call;
  }
  if (mnemonic.starts_with('j')) {
    return Flow::Branch;
  }
  if (mnemonic.starts_with("ret")) {
    return Flow::Return;
  }
  if (mnemonic == "syscall") {
    return Flow::SystemCall;
  }
  if (repeats && is_among(mnemonic, {"movsb", "movsw", "movsl", "movsq", "cmpsb", "cmpsw", "cmpsl",
                                     "cmpsq", "stos", "lods", "scas"})) {
    return Flow::Repeat;
  }
  return is_among(mnemonic, {"int3", "ud2", "hlt"}) ? Flow::Trap : Flow::Next;
}

Disassembled parse(std::size_t offset, std::string_view text) {
  Disassembled out;
  out.offset = offset;
  out.text = text;
  bool repeats = false;
  std::string_view mnemonic = take_word(text);
  for (; is_prefix(mnemonic); mnemonic = take_word(text)) {
    repeats |= mnemonic.starts_with("rep");
  }
  out.is_valid = !mnemonic.empty() && mnemonic != ".byte" && !out.text.contains("bad)") &&
                 !out.text.contains("bad}");
  out.flow = flow_of(mnemonic, text.starts_with('*'), repeats);
  if (const std::size_t comment = text.find("# "); comment != std::string_view::npos) {
    out.target = from_hex(text.substr(comment + 2));
  } else if (out.flow >= Flow::Branch && out.flow <= Flow::Call) {
    out.target = from_hex(text);
  }
  return out;
}

}  // namespace

std::vector<Disassembled> disassemble(std::span<const std::uint8_t> code) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "code";
  std::ofstream(file, std::ios::binary)
      .write(reinterpret_cast<const char*>(code.data()), std::ssize(code));
  const auto [status, output] =
      runner::run_to_end({{OBJDUMP, "--disassemble-all", "--disassemble-zeroes", "--target=binary",
                           "--architecture=i386:x86-64", "--no-show-raw-insn", file}});
  if (status != 0) {
    throw Error("objdump has failed: " + output);
  }
  std::vector<Disassembled> listing;
  for (const auto characters : std::views::split(output, '\n')) {
    const std::string_view line(characters);  // "  1f:\tret"
    if (const std::size_t colon = line.find(":\t"); colon != std::string_view::npos) {
      const std::size_t offset = from_hex(line.substr(line.find_first_not_of(' ')));
      if (!listing.empty()) {
        listing.back().length = offset - listing.back().offset;
      }
      listing.push_back(parse(offset, line.substr(colon + 2)));
      listing.back().length = code.size() - offset;
    }
  }
  return listing;
}

}  // namespace driftgate::test
