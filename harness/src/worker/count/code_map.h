#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/protocol.h"

namespace driftgate::worker {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  bool contains(std::uintptr_t address) const { return address >= begin && address < end; }
};

/// The instructions executed at one address, and inside the calls made from it.
struct SiteCount {
  std::int64_t own = 0;
  std::int64_t called = 0;
};

/// Where the process's executable and libraries lie in memory.
class CodeMap {
 public:
  CodeMap();

  /// The extent of the file that is loaded at `address`. Empty if there is none.
  AddressRange extent_at(std::uintptr_t address) const;

  /// The extents of the files whose name starts with `prefix`.
  std::vector<AddressRange> extents_of(std::string_view prefix) const;

  /// The paths of the shared libraries, in the order of loading, with links to folders resolved.
  std::vector<std::string> libraries() const;

  /// Groups counts by file, with addresses as that file's symbol table has them.
  std::vector<protocol::Sites> locate(const std::map<std::uintptr_t, SiteCount>& counts) const;

 private:
  struct Object {
    std::string path;
    std::uintptr_t bias = 0;
    AddressRange extent;
  };

  const Object* object_at(std::uintptr_t address) const;

  std::vector<Object> objects_;
};

}  // namespace driftgate::worker
