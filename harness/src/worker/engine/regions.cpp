#include "worker/engine/regions.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "worker/engine/ledger.h"

namespace driftgate::engine {
namespace {

/// Linux allows a process about this many mappings.
constinit std::array<Region, 1U << 16U> regions{};
constinit std::size_t region_count = 0;
constinit bool is_current = false;
constinit std::array<char, 1U << 16U> text{};

/// A line is "begin-end rwxp offset device inode path".
void add_if_executable(std::string_view line) {
  Region region{};
  const char* end = line.end();
  const char* dash = std::from_chars(line.begin(), end, region.begin, 16).ptr;
  const char* space = std::from_chars(dash + 1, end, region.end, 16).ptr;
  const std::string_view access(space + 1, 4);
  if (access[2] != 'x' || region_count == regions.size()) {
    return;
  }
  std::string_view file = line;
  file.remove_prefix(line.rfind('/') + 1);
  const Address in_shim = address_of(&code_kind_at);
  if (region.begin <= in_shim && in_shim < region.end) {
    region.kind = CodeKind::Shim;
  } else if (line.ends_with("[vdso]")) {
    region.kind = CodeKind::Clock;
  } else if (file.starts_with("libcuda.so") || file.starts_with("libnvidia-")) {
    region.kind = CodeKind::Driver;
  } else if (access[0] != 'r') {
    region.kind = CodeKind::Unreadable;
  } else if (access[1] == 'w' || access[3] == 's') {
    region.kind = CodeKind::Writable;  // If it is shared, then through another mapping.
  } else {
    region.kind = line.contains('/') ? CodeKind::Fixed : CodeKind::Generated;
  }
  regions[region_count++] = region;
}

void read_mappings() {
  const long file = system_call(SYS_open, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    lose_track("a process cannot open /proc/thread-self/maps");
    return;
  }
  region_count = 0;
  std::size_t kept = 0;
  for (long size = 0;
       (size = system_call(SYS_read, file, text.data() + kept, text.size() - kept)) > 0;) {
    std::string_view rest(text.data(), kept + static_cast<std::size_t>(size));
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;) {
      add_if_executable({rest.begin(), end});
      rest.remove_prefix(end + 1);
    }
    kept = rest.size();
    std::ranges::copy(rest, text.begin());
  }
  system_call(SYS_close, file);
  is_current = true;
}

CodeKind known_kind_at(Address address) {
  const auto all = known_regions();
  const auto found = std::ranges::upper_bound(all, address, {}, &Region::end);
  return found != all.end() && found->begin <= address ? found->kind : CodeKind::None;
}

}  // namespace

CodeKind code_kind_at(Address address) {
  if (!is_current || known_kind_at(address) == CodeKind::None) {
    read_mappings();
  }
  return known_kind_at(address);
}

std::span<const Region> known_regions() { return std::span(regions).first(region_count); }

void note_changed_mappings() { is_current = false; }

}  // namespace driftgate::engine
