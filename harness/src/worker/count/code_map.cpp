#include "worker/count/code_map.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <utility>

namespace driftgate::worker {
namespace {

std::string exported_symbol_at(std::uintptr_t address) {
  Dl_info info{};
  ::dladdr(reinterpret_cast<void*>(address), &info);  // NOLINT(performance-no-int-to-ptr)
  return info.dli_sname == nullptr ? "" : info.dli_sname;
}

}  // namespace

CodeMap::CodeMap() {
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* objects) {
        Object object{info->dlpi_name, info->dlpi_addr, {UINTPTR_MAX, 0}};
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type == PT_LOAD) {
            const std::uintptr_t begin = object.bias + segment.p_vaddr;
            object.extent.begin = std::min(object.extent.begin, begin);
            object.extent.end = std::max(object.extent.end, begin + segment.p_memsz);
          }
        }
        static_cast<std::vector<Object>*>(objects)->push_back(std::move(object));
        return 0;
      },
      &objects_);
  objects_.front().path = std::filesystem::read_symlink("/proc/self/exe");
}

const CodeMap::Object* CodeMap::object_at(std::uintptr_t address) const {
  const auto found = std::ranges::find_if(
      objects_, [&](const Object& object) { return object.extent.contains(address); });
  return found == objects_.end() ? nullptr : &*found;
}

std::vector<std::string> CodeMap::libraries() const {
  std::vector<std::string> paths;
  for (const Object& object : std::span(objects_).subspan(1)) {
    if (object.path.contains('/')) {  // The vDSO is no file.
      const std::filesystem::path path = object.path;
      paths.push_back(std::filesystem::weakly_canonical(path.parent_path()) / path.filename());
    }
  }
  return paths;
}

std::vector<protocol::Sites> CodeMap::locate(
    const std::map<std::uintptr_t, std::int64_t>& counts) const {
  std::vector<protocol::Sites> located;
  const Object* current = nullptr;
  for (const auto& [address, count] : counts) {
    if (current == nullptr || !current->extent.contains(address)) {
      const Object* previous = std::exchange(current, object_at(address));
      if (located.empty() || current != previous) {
        protocol::Sites& sites = located.emplace_back();
        if (current != nullptr) {
          sites.object = std::filesystem::absolute(current->path);
          sites.bias = current->bias;
        }
      }
    }
    located.back().addresses.push_back(address);
    located.back().counts.push_back(count);
  }
  for (protocol::Sites& sites : located) {
    if (!sites.object.empty() && ::access(sites.object.c_str(), F_OK) != 0) {
      std::ranges::transform(sites.addresses, std::back_inserter(sites.symbols),
                             exported_symbol_at);
    }
  }
  return located;
}

}  // namespace driftgate::worker
