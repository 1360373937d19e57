// mem* and str* functions that are charged by the bytes they touch, and a getenv whose cost does
// not depend on the environment. No header here may declare these names: C++ overloads several.

#include "worker/shim/bytes.h"
#include "worker/shim/charges.h"
#include "worker/shim/replacements.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): glibc's names.
extern "C" {
extern char** environ;
[[noreturn]] void __chk_fail();
}

namespace driftgate::shim {
namespace {

using std::size_t;

/// How many of the first `limit` bytes come before the first one that `stops` accepts.
template <class Stop>
size_t scan(const void* start, size_t limit, Stop stops) {
  const auto* bytes = static_cast<const unsigned char*>(start);
  size_t at = 0;
  while (at < limit && !stops(bytes[at], at)) {
    ++at;
  }
  charge(at);
  return at;
}

size_t length(const char* text, size_t limit = SIZE_MAX) {
  return scan(text, limit, [](unsigned char c, size_t /*at*/) { return c == 0; });
}

int compare(const void* left, const void* right, size_t limit, bool stop_at_zero) {
  const auto* other = static_cast<const unsigned char*>(right);
  const size_t at = scan(left, limit, [&](unsigned char c, size_t i) {
    return c != other[i] || (stop_at_zero && c == 0);
  });
  return at == limit ? 0 : static_cast<const unsigned char*>(left)[at] - other[at];
}

/// How many characters at the start of `text` are in `set`, or are not.
size_t span(const char* text, const char* set, bool inside) {
  std::uint64_t members[4] = {};  // NOLINT(modernize-avoid-c-arrays): <array> declares these names.
  scan(set, SIZE_MAX, [&](unsigned char c, size_t /*at*/) {
    members[c / 64] |= std::uint64_t{1} << (c % 64U);
    return c == 0;
  });
  return scan(text, SIZE_MAX, [&](unsigned char c, size_t /*at*/) {
    return c == 0 || (((members[c / 64] >> (c % 64U)) & 1U) != 0) != inside;
  });
}

/// Returns the end of the copy.
char* copy(void* to, const void* from, size_t size) {
  charge(size);
  move_bytes(to, from, size);
  return static_cast<char*>(to) + size;
}

size_t checked(size_t size, size_t room) {
  if (size > room) {
    __chk_fail();
  }
  return size;
}

char* byte_at(const void* start, size_t at) {
  return const_cast<char*>(static_cast<const char*>(start)) + at;
}

}  // namespace

DRIFTGATE_SHIM_EXPORT void* memmove(void* to, const void* from, size_t size) {
  copy(to, from, size);
  return to;
}

DRIFTGATE_SHIM_EXPORT void* memcpy(void* to, const void* from, size_t size) {
  return memmove(to, from, size);
}

DRIFTGATE_SHIM_EXPORT void* mempcpy(void* to, const void* from, size_t size) {
  return copy(to, from, size);
}

DRIFTGATE_SHIM_EXPORT void* memset(void* to, int value, size_t size) {
  charge(size);
  fill_bytes(to, static_cast<unsigned char>(value), size);
  return to;
}

DRIFTGATE_SHIM_EXPORT void* __memcpy_chk(void* to, const void* from, size_t size, size_t room) {
  return memmove(to, from, checked(size, room));
}

DRIFTGATE_SHIM_EXPORT void* __memmove_chk(void* to, const void* from, size_t size, size_t room) {
  return memmove(to, from, checked(size, room));
}

DRIFTGATE_SHIM_EXPORT void* __memset_chk(void* to, int value, size_t size, size_t room) {
  return memset(to, value, checked(size, room));
}

DRIFTGATE_SHIM_EXPORT int memcmp(const void* left, const void* right, size_t size) {
  return compare(left, right, size, false);
}

DRIFTGATE_SHIM_EXPORT int bcmp(const void* left, const void* right, size_t size) {
  return compare(left, right, size, false);
}

DRIFTGATE_SHIM_EXPORT int __memcmpeq(const void* left, const void* right, size_t size) {
  return compare(left, right, size, false);
}

DRIFTGATE_SHIM_EXPORT void* memchr(const void* start, int value, size_t size) {
  const auto wanted = static_cast<unsigned char>(value);
  const size_t at = scan(start, size, [&](unsigned char c, size_t /*at*/) { return c == wanted; });
  return at == size ? nullptr : byte_at(start, at);
}

DRIFTGATE_SHIM_EXPORT void* rawmemchr(const void* start, int value) {
  return memchr(start, value, SIZE_MAX);
}

DRIFTGATE_SHIM_EXPORT void* memrchr(const void* start, int value, size_t size) {
  size_t end = size;
  while (end > 0 && *byte_at(start, end - 1) != static_cast<char>(value)) {
    --end;
  }
  charge(size - end);
  return end == 0 ? nullptr : byte_at(start, end - 1);
}

DRIFTGATE_SHIM_EXPORT size_t strlen(const char* text) { return length(text); }

DRIFTGATE_SHIM_EXPORT size_t strnlen(const char* text, size_t limit) { return length(text, limit); }

DRIFTGATE_SHIM_EXPORT int strcmp(const char* left, const char* right) {
  return compare(left, right, SIZE_MAX, true);
}

DRIFTGATE_SHIM_EXPORT int strncmp(const char* left, const char* right, size_t limit) {
  return compare(left, right, limit, true);
}

DRIFTGATE_SHIM_EXPORT char* strchrnul(const char* text, int value) {
  const auto wanted = static_cast<unsigned char>(value);
  return byte_at(text, scan(text, SIZE_MAX,
                            [&](unsigned char c, size_t /*at*/) { return c == wanted || c == 0; }));
}

DRIFTGATE_SHIM_EXPORT char* strchr(const char* text, int value) {
  char* found = strchrnul(text, value);
  return *found == static_cast<char>(value) ? found : nullptr;
}

DRIFTGATE_SHIM_EXPORT char* strrchr(const char* text, int value) {
  return static_cast<char*>(memrchr(text, value, length(text) + 1));
}

DRIFTGATE_SHIM_EXPORT char* stpcpy(char* to, const char* from) {
  return copy(to, from, length(from) + 1) - 1;
}

DRIFTGATE_SHIM_EXPORT char* strcpy(char* to, const char* from) {
  stpcpy(to, from);
  return to;
}

DRIFTGATE_SHIM_EXPORT char* stpncpy(char* to, const char* from, size_t size) {
  const size_t used = length(from, size);
  return static_cast<char*>(memset(copy(to, from, used), 0, size - used));
}

DRIFTGATE_SHIM_EXPORT char* strncpy(char* to, const char* from, size_t size) {
  stpncpy(to, from, size);
  return to;
}

DRIFTGATE_SHIM_EXPORT char* strcat(char* to, const char* from) {
  stpcpy(to + length(to), from);
  return to;
}

DRIFTGATE_SHIM_EXPORT char* strncat(char* to, const char* from, size_t limit) {
  *copy(to + length(to), from, length(from, limit)) = 0;
  return to;
}

DRIFTGATE_SHIM_EXPORT size_t strspn(const char* text, const char* set) {
  return span(text, set, true);
}

DRIFTGATE_SHIM_EXPORT size_t strcspn(const char* text, const char* set) {
  return span(text, set, false);
}

DRIFTGATE_SHIM_EXPORT char* strpbrk(const char* text, const char* set) {
  char* found = byte_at(text, span(text, set, false));
  return *found == 0 ? nullptr : found;
}

DRIFTGATE_SHIM_EXPORT char* strstr(const char* text, const char* wanted) {
  bool matches = false;
  const size_t at = scan(text, SIZE_MAX, [&](unsigned char c, size_t start) {
    size_t same = 0;
    while (wanted[same] != 0 && text[start + same] == wanted[same]) {
      ++same;
    }
    matches = wanted[same] == 0;
    return matches || c == 0;
  });
  return matches ? byte_at(text, at) : nullptr;
}

DRIFTGATE_SHIM_EXPORT size_t wcslen(const wchar_t* text) {
  size_t size = 0;
  while (text[size] != 0) {
    ++size;
  }
  charge(size * sizeof(wchar_t));
  return size;
}

DRIFTGATE_SHIM_EXPORT char* getenv(const char* name) {
  const size_t size = length(name);
  for (char* const* entry = environ; size != 0 && entry != nullptr && *entry != nullptr; ++entry) {
    size_t same = 0;
    while (same < size && (*entry)[same] == name[same]) {
      ++same;
    }
    if (same == size && (*entry)[size] == '=') {
      return *entry + size + 1;
    }
  }
  return nullptr;
}

const Replacement kStringFunctions[] = {DRIFTGATE_REPLACEMENT(memmove),
                                        DRIFTGATE_REPLACEMENT(memcpy),
                                        DRIFTGATE_REPLACEMENT(mempcpy),
                                        DRIFTGATE_REPLACEMENT(memset),
                                        DRIFTGATE_REPLACEMENT(memcmp),
                                        DRIFTGATE_REPLACEMENT(__memcmpeq),
                                        DRIFTGATE_REPLACEMENT(memchr),
                                        DRIFTGATE_REPLACEMENT(rawmemchr),
                                        DRIFTGATE_REPLACEMENT(memrchr),
                                        DRIFTGATE_REPLACEMENT(strlen),
                                        DRIFTGATE_REPLACEMENT(strnlen),
                                        DRIFTGATE_REPLACEMENT(strcmp),
                                        DRIFTGATE_REPLACEMENT(strncmp),
                                        DRIFTGATE_REPLACEMENT(strchrnul),
                                        DRIFTGATE_REPLACEMENT(strchr),
                                        DRIFTGATE_REPLACEMENT(strrchr),
                                        DRIFTGATE_REPLACEMENT(stpcpy),
                                        DRIFTGATE_REPLACEMENT(strcpy),
                                        DRIFTGATE_REPLACEMENT(stpncpy),
                                        DRIFTGATE_REPLACEMENT(strncpy),
                                        DRIFTGATE_REPLACEMENT(strcat),
                                        DRIFTGATE_REPLACEMENT(strncat),
                                        DRIFTGATE_REPLACEMENT(strspn),
                                        DRIFTGATE_REPLACEMENT(strcspn),
                                        DRIFTGATE_REPLACEMENT(strpbrk),
                                        DRIFTGATE_REPLACEMENT(strstr),
                                        DRIFTGATE_REPLACEMENT(wcslen),
                                        DRIFTGATE_REPLACEMENT(getenv),
                                        {}};

}  // namespace driftgate::shim
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
