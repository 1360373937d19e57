#include "report/terminal.h"

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace driftgate::report {

bool takes_escapes(std::FILE* stream) {
  const char* refused = std::getenv("NO_COLOR");
  const char* kind = std::getenv("TERM");
  return ::isatty(::fileno(stream)) != 0 && (refused == nullptr || *refused == '\0') &&
         (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace driftgate::report
