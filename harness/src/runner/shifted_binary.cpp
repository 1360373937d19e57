#include "runner/shifted_binary.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "core/error.h"

namespace driftgate::runner {
namespace {

constexpr std::uint64_t kPage = 4096;
constexpr std::uint64_t kLargestImage = std::uint64_t{4} << 30U;
// Packed relative relocations, which older headers lack.
constexpr Elf64_Sxword kRelrSize = 35;
constexpr Elf64_Sxword kRelr = 36;

/// The entries of the dynamic section that hold an address.
constexpr auto kAddressTags = std::to_array<Elf64_Sxword>(
    {DT_PLTGOT, DT_HASH, DT_GNU_HASH, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_JMPREL, kRelr, DT_INIT,
     DT_FINI, DT_INIT_ARRAY, DT_FINI_ARRAY, DT_PREINIT_ARRAY, DT_VERSYM, DT_VERDEF, DT_VERNEED,
     DT_TLSDESC_PLT, DT_TLSDESC_GOT});

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) {
    throw Error("a binary is damaged");
  }
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <class T>
std::vector<T> read_table(std::string_view bytes, std::uint64_t offset, std::size_t count) {
  std::vector<T> table(count);
  for (std::size_t i = 0; i < count; ++i) {
    table[i] = read_at<T>(bytes, offset + (i * sizeof(T)));
  }
  return table;
}

/// A binary as it lies in memory, so that a place in the new file is also an address.
class Image {
 public:
  Image(std::string_view file, const std::vector<Elf64_Phdr>& segments, std::uint64_t shift)
      : shift_(shift) {
    for (const Elf64_Phdr& segment : segments) {
      if (segment.p_type == PT_LOAD) {
        if (segment.p_vaddr > kLargestImage || segment.p_offset > file.size()) {
          throw Error("a binary is damaged");
        }
        bytes_.resize(shift + segment.p_vaddr);
        bytes_ += file.substr(segment.p_offset, segment.p_filesz);
      }
    }
  }

  /// Changes each item of the table that had this address.
  template <class T, class Change>
  void edit(std::uint64_t old_address, std::uint64_t size, Change change) {
    for (std::uint64_t done = 0; done + sizeof(T) <= size; done += sizeof(T)) {
      const std::uint64_t at = shift_ + old_address + done;
      auto item = read_at<T>(bytes_, at);
      change(item);
      std::memcpy(&bytes_[at], &item, sizeof item);
    }
  }

  void shift_symbols(const Elf64_Shdr& table) {
    edit<Elf64_Sym>(table.sh_addr, table.sh_size, [&](Elf64_Sym& symbol) {
      const bool is_address = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
                              ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
      symbol.st_value += is_address ? shift_ : 0;
    });
  }

  /// With the relocations that it names.
  void shift_dynamic_section(const Elf64_Phdr& section) {
    std::map<Elf64_Sxword, std::uint64_t> old;
    edit<Elf64_Dyn>(section.p_vaddr, section.p_filesz, [&](Elf64_Dyn& entry) {
      old[entry.d_tag] = entry.d_un.d_val;
      entry.d_un.d_ptr += std::ranges::contains(kAddressTags, entry.d_tag) ? shift_ : 0;
    });
    shift_relocations(old[DT_RELA], old[DT_RELASZ]);
    shift_relocations(old[DT_JMPREL], old[DT_PLTRELSZ]);
    shift_packed_relocations(old[kRelr], old[kRelrSize]);
  }

  /// The program headers go into the room that the shift has left at the start.
  std::string finish(Elf64_Ehdr header, std::vector<Elf64_Phdr> segments) && {
    const auto first = std::ranges::find(segments, Elf64_Word{PT_LOAD}, &Elf64_Phdr::p_type);
    for (Elf64_Phdr& segment : segments) {
      segment.p_vaddr = segment.p_type == PT_PHDR ? sizeof header : segment.p_vaddr + shift_;
      if (&segment == &*first) {
        segment.p_filesz += segment.p_vaddr;
        segment.p_memsz += std::exchange(segment.p_vaddr, 0);
      }
      segment.p_offset = segment.p_paddr = segment.p_vaddr;
      // The end of the code may now share a page with the constants after it.
      segment.p_flags |= segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0 ? PF_X : 0;
    }
    header.e_entry += shift_;
    header.e_phoff = sizeof header;
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    std::memcpy(bytes_.data(), &header, sizeof header);
    std::memcpy(&bytes_[sizeof header], segments.data(), segments.size() * sizeof(Elf64_Phdr));
    return std::move(bytes_);
  }

 private:
  void shift_word(std::uint64_t old_address) {
    edit<std::uint64_t>(old_address, sizeof(std::uint64_t), [&](auto& word) { word += shift_; });
  }

  void shift_relocations(std::uint64_t table, std::uint64_t size) {
    edit<Elf64_Rela>(table, size, [&](Elf64_Rela& relocation) {
      const auto type = ELF64_R_TYPE(relocation.r_info);
      if (type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE) {
        relocation.r_addend += static_cast<Elf64_Sxword>(shift_);
      } else if (type == R_X86_64_JUMP_SLOT) {
        shift_word(relocation.r_offset);  // Until it is bound, it points into the PLT.
      }
      relocation.r_offset += shift_;
    });
  }

  /// An even entry is the address of a word to relocate. An odd one is a bitmap of the next 63.
  void shift_packed_relocations(std::uint64_t table, std::uint64_t size) {
    std::uint64_t next = 0;
    edit<std::uint64_t>(table, size, [&](std::uint64_t& entry) {
      if (entry % 2 == 0) {
        shift_word(entry);
        next = std::exchange(entry, entry + shift_) + sizeof entry;
        return;
      }
      for (unsigned bit = 1; bit < 64; ++bit, next += sizeof entry) {
        if (((entry >> bit) & 1U) != 0) {
          shift_word(next);
        }
      }
    });
  }

  std::string bytes_;
  std::uint64_t shift_;
};

}  // namespace

std::optional<std::string> shifted_binary(std::string_view file, std::uint64_t steps) {
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (!file.starts_with(ELFMAG) || header.e_type != ET_DYN || header.e_machine != EM_X86_64 ||
      sizeof header + (header.e_phnum * sizeof(Elf64_Phdr)) > kPage) {
    return std::nullopt;
  }
  const auto segments = read_table<Elf64_Phdr>(file, header.e_phoff, header.e_phnum);
  const auto sections = read_table<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  const auto symbols = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  const auto dynamic = std::ranges::find(segments, Elf64_Word{PT_DYNAMIC}, &Elf64_Phdr::p_type);
  if (symbols == sections.end() || dynamic == segments.end()) {
    return std::nullopt;
  }
  std::uint64_t alignment = 16;
  for (const Elf64_Shdr& section : sections) {
    if ((section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC) {
      alignment = std::max(alignment, section.sh_addralign);
    }
  }
  if (alignment >= kPage) {
    return std::nullopt;
  }
  Image image(file, segments, kPage + ((steps * alignment) % kPage));
  image.shift_symbols(*symbols);
  image.shift_dynamic_section(*dynamic);
  return std::move(image).finish(header, segments);
}

}  // namespace driftgate::runner
