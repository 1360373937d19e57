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

/// Where the process's executable and libraries lie in memory.
class CodeMap {
 public:
  CodeMap();

  /// Whether `address` lies in one of them.
  bool is_loaded(std::uintptr_t address) const { return object_at(address) != nullptr; }

  /// The paths of the shared libraries, in the order of loading, with links to folders resolved.
  std::vector<std::string> libraries() const;

  /// Groups counts, which are by address, by file.
  std::vector<protocol::Sites> locate(const std::map<std::uintptr_t, std::int64_t>& counts) const;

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
