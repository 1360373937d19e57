#include "profile/names.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <cstdlib>
#include <memory>

namespace driftgate::profile {
namespace {

constexpr std::size_t kMaxNameBytes = 120;
constexpr std::size_t kMaxKernelNameBytes = 200;

std::string demangle(const std::string& symbol) {
  if (symbol.find_first_of(" (") != std::string::npos) {
    return symbol;
  }
  // Symbol versions and clone suffixes: "memcpy@GLIBC_2.14", "f.isra.0". The name of a coroutine's
  // frame has a dot too, so a suffix is cut only as far as it must be.
  std::string bare = symbol.substr(0, symbol.find('@', 1));
  for (std::size_t end = bare.find('.', 1); bare.starts_with("_Z"); end = bare.find('.', end + 1)) {
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(bare.substr(0, end).c_str(), nullptr, nullptr, nullptr), std::free);
    if (text) {
      return text.get();
    }
    if (end == std::string::npos) {
      break;
    }
  }
  return bare.substr(0, bare.find('.', 1));
}

/// The length of the bracketed group that `text` starts with.
std::size_t group_length(std::string_view text) {
  const char open = text.front();
  const char close = std::string_view(">)]}")[std::string_view("<([{").find(open)];
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("operator")) {
      at = std::min(text.find_first_not_of("<>-=", at + 8), text.size()) - 1;
    } else if (text[at] == open) {
      ++depth;
    } else if (text[at] == close && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

/// The length of the operator's own spelling, at the start of what follows the word "operator".
std::size_t operator_length(std::string_view text) {
  if (text.starts_with("()") || text.starts_with("[]")) {
    return 2;
  }
  return std::min(
      text.starts_with(' ') ? text.find_first_of("(<") : text.find_first_not_of("<>=!+-*/%&|^~,"),
      text.size());
}

/// Takes the first piece off `rest`, and adds what is worth keeping of it to `out`.
void take_piece(std::string_view& rest, std::string& out) {
  std::size_t length = 1;
  const auto skips = [&](std::string_view word) {
    length = rest.starts_with(word) ? word.size() : length;
    return rest.starts_with(word);
  };
  if (skips("(anonymous namespace)::") || skips(" const") || skips(" volatile") || skips(" &&") ||
      skips(" &") || skips("__cxx11::")) {
  } else if (rest.starts_with("operator") && (out.empty() || out.ends_with("::"))) {
    length = 8 + operator_length(rest.substr(8));
    out += rest.substr(0, length);
  } else if (std::string_view("<([{").contains(rest.front())) {
    length = group_length(rest);
    out += rest.starts_with("{lambda") ? "lambda" : "";
  } else if (rest.front() != ' ') {
    out += rest.front();
  } else if (!rest.starts_with(" [") && !rest.starts_with(" <")) {
    out.clear();  // What came before was the return type.
  }
  rest.remove_prefix(length);
}

}  // namespace

std::string readable_name(const std::string& symbol) {
  const std::string full = demangle(symbol);
  std::string out;
  for (std::string_view rest = full; !rest.empty();) {
    take_piece(rest, out);
  }
  constexpr std::string_view kLambda = "lambda";
  if (const std::size_t at = out.find("lambda::operator()"); at != std::string::npos) {
    out.resize(at + kLambda.size());
  }
  return (out.empty() ? full : out).substr(0, kMaxNameBytes);
}

std::string kernel_name(const std::string& symbol) {
  std::string name = demangle(symbol);
  for (const std::string_view noise : {"void ", "(anonymous namespace)::", "at::native::"}) {
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise, at)) {
      name.erase(at, noise.size());
    }
  }
  std::size_t end = 0;
  while (end < name.size() && name[end] != '(') {
    end += name[end] == '<' ? group_length(std::string_view(name).substr(end)) : 1;
  }
  return name.substr(0, std::min(end, kMaxKernelNameBytes));
}

std::string unnamed_code(std::string_view object) {
  object.remove_prefix(object.rfind('/') + 1);
  object = object.substr(0, object.find(".so"));
  return object.empty() ? "(generated code)" : fmt::format("(unnamed code in {})", object);
}

}  // namespace driftgate::profile
