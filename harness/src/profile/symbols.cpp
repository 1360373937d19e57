#include "profile/symbols.h"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>

#include "core/descriptor.h"
#include "profile/names.h"

namespace driftgate::profile {
namespace {

constexpr std::size_t kSymbolsPerRead = 8192;
constexpr std::size_t kMaxSymbolBytes = 4096;

/// Reads in pieces: libtorch's tables are 80 MB, and only a few hundred names are wanted. A file
/// that cannot be read has no symbols.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    const auto header = read<Elf64_Ehdr>(0, 1);
    if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0) {
      return;
    }
    const auto sections = read<Elf64_Shdr>(header[0].e_shoff, header[0].e_shnum);
    for (const Elf64_Word type : {SHT_DYNSYM, SHT_SYMTAB}) {  // The full table wins.
      const auto table = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
      if (table != sections.end() && table->sh_link < sections.size()) {
        table_ = *table;
        names_offset_ = sections[table->sh_link].sh_offset;
      }
    }
  }

  /// For each of the sorted `addresses`, the name offset of the function round it, or 0.
  std::vector<Elf64_Word> owners(std::span<const std::uint64_t> addresses) const {
    std::vector<Elf64_Word> found(addresses.size());
    const std::size_t total = table_.sh_size / sizeof(Elf64_Sym);
    for (std::size_t first = 0; first < total; first += kSymbolsPerRead) {
      for (const Elf64_Sym& symbol : read<Elf64_Sym>(table_.sh_offset + (first * sizeof(Elf64_Sym)),
                                                     std::min(kSymbolsPerRead, total - first))) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) {
          continue;
        }
        for (auto at = std::ranges::lower_bound(addresses, symbol.st_value);
             at != addresses.end() && *at < symbol.st_value + symbol.st_size; ++at) {
          found[static_cast<std::size_t>(at - addresses.begin())] = symbol.st_name;
        }
      }
    }
    return found;
  }

  std::string name_at(Elf64_Word offset) const {
    const auto bytes = read<char>(names_offset_ + offset, kMaxSymbolBytes);
    return {bytes.begin(), std::ranges::find(bytes, '\0')};
  }

 private:
  template <class T>
  std::vector<T> read(std::uint64_t offset, std::size_t count) const {
    std::vector<T> items(count);
    const ssize_t size =
        ::pread(file_.get(), items.data(), count * sizeof(T), static_cast<off_t>(offset));
    items.resize(size < 0 ? 0 : static_cast<std::size_t>(size) / sizeof(T));
    return items;
  }

  Descriptor file_;
  Elf64_Shdr table_{};
  std::uint64_t names_offset_ = 0;
};

}  // namespace

Profile by_function(std::span<const protocol::Sites> sites) {
  Profile out;
  for (const protocol::Sites& group : sites) {
    const ElfFile file(group.object);
    const auto owners = file.owners(group.addresses);
    std::map<Elf64_Word, std::pair<std::int64_t, std::int64_t>> by_owner;
    for (std::size_t i = 0; i < owners.size(); ++i) {
      by_owner[owners[i]].first += group.counts.at(i);
      by_owner[owners[i]].second += group.called.at(i);
    }
    for (const auto& [owner, counts] : by_owner) {
      out.add(owner == 0 ? unnamed_code(group.object) : readable_name(file.name_at(owner)),
              static_cast<double>(counts.first), static_cast<double>(counts.second));
    }
  }
  return out;
}

}  // namespace driftgate::profile
