// Preloaded into one untimed run of a case, to list the files that the case reads. Each entry is
// 'r' or 'w', an absolute path, and a zero. No header here may declare the functions that it
// replaces.

#include <asm/fcntl.h>
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

#define DRIFTGATE_SPY_EXPORT extern "C" [[gnu::visibility("default")]]

extern "C" int fileno(void* stream);

namespace {

constexpr int kCurrentFolder = -100;  // AT_FDCWD

void note(int fd, bool writes) {
  const char* list = std::getenv("DRIFTGATE_WORKER_OPENED");
  if (fd < 0 || list == nullptr) {
    return;
  }
  const int saved = errno;
  std::array<char, 32> link{"/proc/self/fd/"};
  std::to_chars(link.data() + std::strlen(link.data()), &link.back(), fd);
  std::array<char, 4098> entry{writes ? 'w' : 'r'};
  const ssize_t length = ::readlink(link.data(), &entry[1], entry.size() - 2);
  const long out = ::syscall(SYS_openat, kCurrentFolder, list, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (length > 0) {
    ::syscall(SYS_write, out, entry.data(), length + 2);
  }
  ::syscall(SYS_close, out);
  errno = saved;
}

int open_noted(int folder, const char* path, int flags, unsigned mode) {
  const auto fd = static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
  note(fd, (flags & O_ACCMODE) != O_RDONLY);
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
  note(stream == nullptr ? -1 : fileno(stream), mode[0] != 'r');
  return stream;
}

DRIFTGATE_SPY_EXPORT [[gnu::alias("openat")]] int openat64(int, const char*, int, ...);
DRIFTGATE_SPY_EXPORT [[gnu::alias("open")]] int open64(const char*, int, ...);
DRIFTGATE_SPY_EXPORT [[gnu::alias("__open_2")]] int __open64_2(const char*, int);
DRIFTGATE_SPY_EXPORT [[gnu::alias("fopen")]] void* fopen64(const char*, const char*);

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
