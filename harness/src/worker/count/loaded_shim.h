#pragma once

#include <dlfcn.h>

#include "core/error.h"
#include "worker/shim/shim.h"

namespace driftgate::worker {

inline const shim::Interface& loaded_shim() {
  static const void* const found = ::dlsym(RTLD_DEFAULT, shim::kInterfaceSymbol);
  if (found == nullptr) {
    throw Error("the counting shim was not preloaded; is the executable linked statically?");
  }
  return *static_cast<const shim::Interface*>(found);
}

/// Keeps the harness's own allocations out of the case's heap. Their sizes depend on paths and on
/// what was asked for, and would shift the addresses that the case gets.
class HarnessHeap {
 public:
  HarnessHeap() { shim_->use_case_heap(false); }
  HarnessHeap(const HarnessHeap&) = delete;
  HarnessHeap& operator=(const HarnessHeap&) = delete;
  ~HarnessHeap() { shim_->use_case_heap(true); }

 private:
  const shim::Interface* shim_ = &loaded_shim();
};

}  // namespace driftgate::worker
