#include "worker/engine/decoder.h"

#include <string_view>

namespace driftgate::engine {
namespace {

// What follows each opcode, sixteen to a row, as in the opcode maps of Intel's manual.
//   .  nothing            m  ModRM                  !  no instruction, or a prefix
//   1, 2, 3, 4  so many bytes of immediate          I  ModRM and one byte
//   z  2 or 4 bytes, by operand size                Z  ModRM and the same
//   v  2, 4 or 8 bytes, by operand size             o  an address
//   J  ModRM and two bytes
//   t, T  as I and Z for `test`, and as m for the rest of its group
constexpr std::string_view kOneByteForms =
    "mmmm1z!!mmmm1z!!"   // 0x00
    "mmmm1z!!mmmm1z!!"   // 0x10
    "mmmm1z!!mmmm1z!!"   // 0x20
    "mmmm1z!!mmmm1z!!"   // 0x30
    "!!!!!!!!!!!!!!!!"   // 0x40
    "................"   // 0x50
    "!!!m!!!!zZ1I...."   // 0x60
    "1111111111111111"   // 0x70
    "IZ!Immmmmmmmmmmm"   // 0x80
    "..........!....."   // 0x90
    "oooo....1z......"   // 0xa0
    "11111111vvvvvvvv"   // 0xb0
    "II2.!!IZ3.2..1!."   // 0xc0
    "mmmm!!!.mmmmmmmm"   // 0xd0
    "1111111144!1...."   // 0xe0
    "!.!!..tT......mm";  // 0xf0
constexpr std::string_view kTwoByteForms =
    "mmmm!.....!.!m.I"   // 0x0f 0x00
    "mmmmmmmmmmmmmmmm"   // 0x0f 0x10
    "!!!!!!!!mmmmmmmm"   // 0x0f 0x20
    "......!.!!!!!!!!"   // 0x0f 0x30
    "mmmmmmmmmmmmmmmm"   // 0x0f 0x40
    "mmmmmmmmmmmmmmmm"   // 0x0f 0x50
    "mmmmmmmmmmmmmmmm"   // 0x0f 0x60
    "IIIImmm.Jm!!mmmm"   // 0x0f 0x70
    "4444444444444444"   // 0x0f 0x80
    "mmmmmmmmmmmmmmmm"   // 0x0f 0x90
    "...mIm!!...mImmm"   // 0x0f 0xa0
    "mmmmmmmmmmImmmmm"   // 0x0f 0xb0
    "mmImIIIm........"   // 0x0f 0xc0
    "mmmmmmmmmmmmmmmm"   // 0x0f 0xd0
    "mmmmmmmmmmmmmmmm"   // 0x0f 0xe0
    "mmmmmmmmmmmmmmmm";  // 0x0f 0xf0

/// The first bytes that are no opcode.
enum Prefix : std::uint8_t {
  TwoByteEscape = 0x0f,
  FsSegment = 0x64,
  GsSegment = 0x65,
  OperandSize = 0x66,
  AddressSize = 0x67,
  Evex = 0x62,
  LongVex = 0xc4,
  ShortVex = 0xc5,
  Rex2 = 0xd5,
  Lock = 0xf0,
  RepeatUnequal = 0xf2,
  RepeatEqual = 0xf3,
};

/// The table that an opcode is from. The others have no instruction that needs special care.
enum class Map : std::uint8_t { OneByte, TwoByte, Other };

constexpr bool bit(unsigned byte, unsigned position) { return ((byte >> position) & 1U) != 0; }

class Decoder {
 public:
  explicit Decoder(const std::uint8_t* code) : code_(code) {}

  Instruction decode() {
    char form = read_opcode(read_legacy_prefixes());
    if (form == '!') {
      return {};
    }
    if (form == 'm' || form == 'I' || form == 'J' || form == 'Z' || form == 't' || form == 'T') {
      read_modrm();
    }
    if (form == 't' || form == 'T') {
      const char of_test = form == 't' ? 'I' : 'Z';
      form = group_member() < 2 ? of_test : 'm';
    }
    out_.immediate_bytes = immediate_bytes(form);
    out_.immediate = read_signed(out_.immediate_bytes);
    const bool is_xop = map_ == Map::OneByte && out_.opcode == 0x8f && group_member() != 0;
    if (length_ > kLongestInstruction || is_xop) {
      return {};
    }
    out_.length = static_cast<std::uint8_t>(length_);
    if (map_ == Map::OneByte) {
      out_.flow = one_byte_flow();
      out_.overwrites_flags = overwrites_flags();
      out_.loads_address = out_.opcode == 0x8d && wide_;
    } else if (map_ == Map::TwoByte) {
      out_.flow = two_byte_flow();
      out_.reads_clock = out_.opcode == 0x31 || (out_.opcode == 0x01 && modrm_ == 0xf9);
    }
    out_.unsupported = why_unsupported();
    return out_;
  }

 private:
  std::uint8_t read() { return ++length_ <= kLongestInstruction ? code_[length_ - 1] : 0; }

  /// Keeps the low 32 bits of a longer number.
  std::int32_t read_signed(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) {
      value |= std::uint64_t{read()} << (8 * i);
    }
    const int unused = bytes == 1 ? 24 : 0;
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(value) << unused) >> unused;
  }

  /// Returns the first byte after them.
  std::uint8_t read_legacy_prefixes() {
    for (std::uint8_t rex = 0;;) {
      const std::uint8_t byte = read();
      const bool is_ignored_segment = (byte & 0xe7U) == 0x26;
      if ((byte & 0xf0U) == 0x40) {
        rex = byte;
        continue;
      }
      if (byte == OperandSize) {
        narrow_ = true;
      } else if (byte == AddressSize) {
        out_.short_addresses = true;
      } else if (byte == RepeatEqual || byte == RepeatUnequal) {
        repeats_ = true;
      } else if (byte == FsSegment) {
        out_.in_fs_segment = true;
      } else if (byte == GsSegment) {
        in_gs_segment_ = true;
      } else if (byte != Lock && !is_ignored_segment) {
        take_rex(rex);
        return byte;
      }
      rex = 0;  // It counts only as the last prefix.
    }
  }

  void take_rex(unsigned rex) {
    out_.extends_base = bit(rex, 0);
    out_.extends_index = bit(rex, 1);
    extends_register_ = bit(rex, 2);
    wide_ = bit(rex, 3);
  }

  /// Returns the opcode's form.
  char read_opcode(std::uint8_t first) {
    switch (first) {
      case ShortVex:
        out_.vector_register = (~read() >> 3) & 15;
        return read_vector_opcode(1);
      case LongVex:
      case Evex:
        return read_long_vector_prefix(first == Evex);
      case Rex2: {
        const std::uint8_t payload = read();
        is_apx_ = true;
        take_rex(payload);
        return take_opcode(bit(payload, 7) ? Map::TwoByte : Map::OneByte, read());
      }
      case TwoByteEscape: {
        const std::uint8_t second = read();
        if (second != 0x38 && second != 0x3a) {
          return take_opcode(Map::TwoByte, second);
        }
        out_.opcode = read();
        return second == 0x38 ? 'm' : 'I';
      }
      default:
        return take_opcode(Map::OneByte, first);
    }
  }

  char take_opcode(Map map, std::uint8_t opcode) {
    map_ = map;
    out_.opcode = opcode;
    if (map == Map::TwoByte && opcode == 0x78 && !narrow_ && !repeats_) {
      return 'm';  // vmread. With a prefix it is extrq or insertq.
    }
    return (map == Map::OneByte ? kOneByteForms : kTwoByteForms)[opcode];
  }

  char read_long_vector_prefix(bool is_evex) {
    const std::uint8_t first = read();
    const std::uint8_t second = read();
    const unsigned map = first & (is_evex ? 7U : 31U);
    out_.extends_base = !bit(first, 5);
    out_.extends_index = !bit(first, 6);
    out_.vector_register = (~second >> 3) & 15;
    if (is_evex) {
      read();
      is_apx_ = map == 4 || bit(first, 3);  // That bit selects a base among r16 to r31.
    }
    if (!is_evex || map != 4) {
      return read_vector_opcode(map);
    }
    // APX gives the integer instructions an EVEX form, which keeps their immediates.
    narrow_ = (second & 3U) == 1;
    wide_ = bit(second, 7);
    out_.opcode = read();
    const char form = kOneByteForms[out_.opcode];
    if (out_.opcode == 0x24 || out_.opcode == 0x2c) {  // shld and shrd
      return 'I';
    }
    return form == 'I' || form == 'Z' || form == 't' || form == 'T' ? form : 'm';
  }

  char read_vector_opcode(unsigned map) {
    out_.opcode = read();
    if (map == 1 && out_.opcode == 0x77) {  // vzeroupper
      return '.';
    }
    if (map == 3 || (map == 1 && kTwoByteForms[out_.opcode] == 'I')) {
      return 'I';
    }
    return map == 1 || map == 2 || map == 5 || map == 6 ? 'm' : '!';
  }

  void read_modrm() {
    out_.modrm_at = static_cast<std::uint8_t>(length_);
    modrm_ = read();
    out_.register_operand = static_cast<std::uint8_t>(group_member() + (extends_register_ ? 8 : 0));
    const unsigned mode = modrm_ >> 6U;
    const bool has_sib = mode != 3 && (modrm_ & 7U) == 4;
    const unsigned base = (has_sib ? read() : modrm_) & 7U;
    const bool has_no_base = mode == 0 && base == 5;
    const int long_displacement = mode == 2 || has_no_base ? 4 : 0;
    const std::int32_t displacement = read_signed(mode == 1 ? 1 : long_displacement);
    out_.is_rip_relative = has_no_base && !has_sib;
    out_.rip_offset = out_.is_rip_relative ? displacement : 0;
  }

  /// The middle field of ModRM, which picks one of the instructions that share an opcode.
  unsigned group_member() const { return (modrm_ >> 3U) & 7U; }

  std::uint8_t immediate_bytes(char form) const {
    const std::uint8_t operand = narrow_ && !wide_ ? 2 : 4;
    switch (form) {
      case 'I':
        return 1;
      case 'J':
        return 2;
      case 'z':
      case 'Z':
        return operand;
      case 'v':
        return wide_ ? 8 : operand;
      case 'o':
        return out_.short_addresses ? 4 : 8;
      default:
        return form >= '1' && form <= '4' ? static_cast<std::uint8_t>(form - '0') : 0;
    }
  }

  Flow one_byte_flow() const {
    const unsigned opcode = out_.opcode;
    if (opcode >> 4U == 7) {
      return Flow::Branch;
    }
    const bool is_string = opcode >= 0xa4 && opcode <= 0xaf && opcode != 0xa8 && opcode != 0xa9;
    if (is_string && repeats_) {
      return Flow::Repeat;
    }
    switch (opcode) {
      case 0xc2:
      case 0xc3:
        return Flow::Return;
      case 0xc7:
        return modrm_ == 0xf8 ? Flow::RareBranch : Flow::Next;
      case 0xcc:
      case 0xf4:
        return Flow::Trap;
      case 0xe0:
      case 0xe1:
      case 0xe2:
      case 0xe3:
        return Flow::RareBranch;
      case 0xe8:
        return Flow::Call;
      case 0xe9:
      case 0xeb:
        return Flow::Jump;
      case 0xff:
        if (group_member() == 2) {
          return Flow::IndirectCall;
        }
        return group_member() == 4 ? Flow::IndirectJump : Flow::Next;
      default:
        return Flow::Next;
    }
  }

  Flow two_byte_flow() const {
    if (out_.opcode >> 4U == 8) {
      return Flow::Branch;
    }
    if (out_.opcode == 0x05) {
      return Flow::SystemCall;
    }
    return out_.opcode == 0x0b ? Flow::Trap : Flow::Next;
  }

  /// add, or, and, sub, xor, cmp and test. Not adc and sbb, which read the carry.
  bool overwrites_flags() const {
    const unsigned opcode = out_.opcode;
    if (opcode < 0x40) {
      return opcode >> 4U != 1;
    }
    if (opcode >= 0x80 && opcode <= 0x83) {
      return group_member() != 2 && group_member() != 3;
    }
    return opcode == 0x84 || opcode == 0x85 || opcode == 0xa8 || opcode == 0xa9 ||
           ((opcode == 0xf6 || opcode == 0xf7) && group_member() == 0);
  }

  const char* why_unsupported() const {
    const unsigned opcode = out_.opcode;
    const bool one_byte = map_ == Map::OneByte;
    const bool sets_gs_base = opcode == 0xae && repeats_ && (modrm_ & 0xe8U) == 0xc8;
    const bool loads_gs =
        one_byte ? opcode == 0x8e && group_member() == 5
                 : map_ == Map::TwoByte && (sets_gs_base || opcode == 0xa9 || opcode == 0xb5);
    if (in_gs_segment_ || loads_gs) {
      return "the program uses the gs segment, which the counter needs for itself";
    }
    const bool is_far = opcode == 0xca || opcode == 0xcb || opcode == 0xcf ||
                        (opcode == 0xff && (group_member() == 3 || group_member() == 5));
    if (one_byte && is_far) {
      return "the program jumps to another code segment";
    }
    const bool is_jmpabs = one_byte && opcode == 0xa1;
    if (is_apx_ && (out_.flow != Flow::Next || out_.is_rip_relative || is_jmpabs)) {
      return "the program has an APX instruction that cannot be moved; build it without -mapxf";
    }
    const bool is_narrow_branch =
        narrow_ && !wide_ && out_.flow != Flow::Next && out_.flow != Flow::Repeat;
    if (is_narrow_branch ||
        (out_.short_addresses && (out_.is_rip_relative || out_.flow == Flow::Repeat))) {
      return "the program has an instruction with 16-bit or 32-bit addresses";
    }
    return nullptr;
  }

  const std::uint8_t* code_;
  int length_ = 0;
  Instruction out_;
  Map map_ = Map::Other;
  std::uint8_t modrm_ = 0;
  bool narrow_ = false;
  bool wide_ = false;
  bool extends_register_ = false;
  bool repeats_ = false;
  bool in_gs_segment_ = false;
  bool is_apx_ = false;
};

}  // namespace

Instruction decode(const std::uint8_t* code) { return Decoder(code).decode(); }

}  // namespace driftgate::engine
