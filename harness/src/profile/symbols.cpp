#include "profile/symbols.h"

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <unordered_map>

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
    for (const Elf64_Shdr& section : sections) {
      if (header[0].e_shstrndx < sections.size() && (section.sh_flags & SHF_EXECINSTR) != 0 &&
          text_at(sections[header[0].e_shstrndx].sh_offset + section.sh_name).starts_with(".plt")) {
        plt_.push_back(section);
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

  std::string name_at(Elf64_Word offset) const { return text_at(names_offset_ + offset); }

  bool is_in_plt(std::uint64_t address) const {
    return std::ranges::any_of(plt_, [&](const Elf64_Shdr& section) {
      return address - section.sh_addr < section.sh_size;
    });
  }

 private:
  std::string text_at(std::uint64_t offset) const {
    const auto bytes = read<char>(offset, kMaxSymbolBytes);
    return {bytes.begin(), std::ranges::find(bytes, '\0')};
  }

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
  std::vector<Elf64_Shdr> plt_;
};

/// The name of the function at each address.
std::vector<std::string> names_in(const protocol::Sites& sites) {
  const ElfFile file(sites.object);
  std::vector<std::uint64_t> addresses = sites.addresses;
  std::ranges::for_each(addresses, [&](std::uint64_t& address) { address -= sites.bias; });
  const auto owners = file.owners(addresses);
  std::vector<std::string> names;
  names.reserve(owners.size());
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (!sites.symbols.empty()) {
      // Such a file's name is apt to be a hash, which would differ from build to build.
      names.push_back(sites.symbols.at(i).empty() ? unnamed_code("")
                                                  : readable_name(sites.symbols[i]));
    } else if (owners[i] == 0) {
      names.push_back(file.is_in_plt(addresses[i]) ? kPltStubs : unnamed_code(sites.object));
    } else {
      names.push_back(i > 0 && owners[i] == owners[i - 1] ? names.back()
                                                          : readable_name(file.name_at(owners[i])));
    }
  }
  return names;
}

}  // namespace

Profile by_function(const protocol::Reading& instructions) {
  Profile out;
  std::unordered_map<std::uint64_t, std::string> name_at;
  for (const protocol::Sites& sites : instructions.sites) {
    std::vector<std::string> names = names_in(sites);
    for (std::size_t i = 0; i < names.size(); ++i) {
      out.add(names[i], static_cast<double>(sites.counts.at(i)), 0);
      name_at[sites.addresses[i]] = std::move(names[i]);
    }
  }
  const protocol::Calls& graph = instructions.call_graph;
  for (std::size_t i = 0; i < graph.callers.size(); ++i) {
    const std::string& caller = name_at.at(graph.callers[i]);
    const auto inside = static_cast<double>(graph.instructions.at(i));
    CallCost& cost = out.calls[{caller, name_at.at(graph.callees.at(i))}];
    cost.times += static_cast<double>(graph.times.at(i));
    cost.instructions += inside;
    out.add(caller, 0, inside);
  }
  return out;
}

}  // namespace driftgate::profile
