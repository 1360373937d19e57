#pragma once

// The preloaded shim's interfaces, behind any that the caller's own file has.

#include <dlfcn.h>

#include "worker/engine/engine.h"
#include "worker/shim/shim.h"

namespace driftgate::test {

inline const engine::Interface& real_engine() {
  return *static_cast<const engine::Interface*>(::dlsym(RTLD_NEXT, engine::kInterfaceSymbol));
}

inline const shim::Interface& real_shim() {
  return *static_cast<const shim::Interface*>(::dlsym(RTLD_NEXT, shim::kInterfaceSymbol));
}

}  // namespace driftgate::test
