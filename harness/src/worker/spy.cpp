// Preloaded into one untimed run of a case, to list the files that the case reads. Each entry is
// 'r' or 'w', an absolute path, and a zero. No header here may declare the functions that it
// replaces.

#include <asm/fcntl.h>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

#define DRIFTGATE_SPY_EXPORT extern "C" [[gnu::visibility("default")]]

namespace {

constexpr int kCurrentFolder = -100;  // AT_FDCWD
constexpr std::size_t kMaxPath = 4096;

/// The path is noted as it was asked for: a link in it may point elsewhere later.
void note(int folder, const char* path, bool writes) {
  const char* list = std::getenv("DRIFTGATE_WORKER_OPENED");
  if (list == nullptr) {
    return;
  }
  std::array<char, 2 * (kMaxPath + 1) + 1> entry{writes ? 'w' : 'r'};
  char* end = &entry[1];
  if (path[0] != '/') {
    std::array<char, 32> link{"/proc/self/cwd"};
    if (folder != kCurrentFolder) {
      link = {"/proc/self/fd/"};
      std::to_chars(link.data() + std::strlen(link.data()), &link.back(), folder);
    }
    end += std::max<ssize_t>(::readlink(link.data(), end, kMaxPath), 0);
    *end++ = '/';
  }
  end = std::copy_n(path, ::strnlen(path, kMaxPath), end);
  const long out = ::syscall(SYS_openat, kCurrentFolder, list, O_WRONLY | O_APPEND | O_CLOEXEC);
  ::syscall(SYS_write, out, entry.data(), end + 1 - entry.data());
  ::syscall(SYS_close, out);
}

int open_noted(int folder, const char* path, int flags, unsigned mode) {
  const auto fd = static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
  if (fd >= 0) {
    note(folder, path, (flags & O_ACCMODE) != O_RDONLY);
  }
  return fd;
}

unsigned mode_in(int flags, std::va_list more) {
  return (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(more, unsigned) : 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names.

DRIFTGATE_SPY_EXPORT int openat(int folder, const char* path, int flags, ...) {
  std::va_list more;
  va_start(more, flags);
  const unsigned mode = mode_in(flags, more);
  va_end(more);
  return open_noted(folder, path, flags, mode);
}

DRIFTGATE_SPY_EXPORT int open(const char* path, int flags, ...) {
  std::va_list more;
  va_start(more, flags);
  const unsigned mode = mode_in(flags, more);
  va_end(more);
  return open_noted(kCurrentFolder, path, flags, mode);
}

DRIFTGATE_SPY_EXPORT int __open_2(const char* path, int flags) {
  return open_noted(kCurrentFolder, path, flags, 0);
}

DRIFTGATE_SPY_EXPORT void* fopen(const char* path, const char* mode) {
  static const auto real = reinterpret_cast<decltype(&fopen)>(::dlsym(RTLD_NEXT, "fopen"));
  void* stream = real(path, mode);
  if (stream != nullptr) {
    note(kCurrentFolder, path, mode[0] != 'r');
  }
  return stream;
}

DRIFTGATE_SPY_EXPORT [[gnu::alias("openat")]] int openat64(int, const char*, int, ...);
DRIFTGATE_SPY_EXPORT [[gnu::alias("open")]] int open64(const char*, int, ...);
DRIFTGATE_SPY_EXPORT [[gnu::alias("__open_2")]] int __open64_2(const char*, int);
DRIFTGATE_SPY_EXPORT [[gnu::alias("fopen")]] void* fopen64(const char*, const char*);

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
