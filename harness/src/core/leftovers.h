#pragma once

#include <unistd.h>

#include <string>

namespace driftgate {

/// LLVM's and Intel's OpenMP register each process in a file, and remove it only on a normal exit,
/// which workers skip. A container's /dev/shm would be full after some 16,000 of them.
inline void remove_leftovers_of(pid_t ended) {
  const std::string name =
      "/__KMP_REGISTERED_LIB_" + std::to_string(ended) + "_" + std::to_string(::getuid());
  for (const char* folder : {"/dev/shm", "/tmp"}) {
    ::unlink((folder + name).c_str());
  }
}

}  // namespace driftgate
