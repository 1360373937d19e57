#pragma once

// Child processes that all start from one state, and the memory in which they answer.

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <memory>
#include <new>

#include "core/descriptor.h"
#include "worker/engine/kernel.h"

namespace driftgate::test {

struct Unmap {
  std::size_t bytes;
  void operator()(void* memory) const { ::munmap(memory, bytes); }
};

template <class T>
using Mapped = std::unique_ptr<T, Unmap>;

/// Starts as all zeros.
template <class T>
Mapped<T> map(int flags, engine::Address hint = 0, bool as_file = false) {
  const Descriptor file(as_file ? ::memfd_create("code", MFD_CLOEXEC) : -1);
  if (as_file && ::ftruncate(file.get(), sizeof(T)) != 0) {
    throw std::bad_alloc();
  }
  void* memory = ::mmap(engine::pointer_to<void>(hint), sizeof(T), PROT_READ | PROT_WRITE,
                        flags | (as_file ? 0 : MAP_ANONYMOUS) | MAP_NORESERVE, file.get(), 0);
  if (memory == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return {static_cast<T*>(memory), {sizeof(T)}};
}

/// Returns true in a new child, and false in the parent once that has ended. As with _Fork, no
/// fork handlers run: OpenMP's would make the child start its runtime again.
inline bool in_child() {
  const long child = engine::system_call(SYS_fork);
  if (child != 0) {
    ::waitpid(static_cast<pid_t>(child), nullptr, 0);
    return false;
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : {SIGSEGV, SIGILL, SIGFPE, SIGBUS, SIGABRT}) {
    static_cast<void>(std::signal(signal, SIG_DFL));  // Catch2 would report a crash twice.
  }
  return true;
}

}  // namespace driftgate::test
