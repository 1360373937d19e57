#include "exchange/loose_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::exchange {
namespace {

constexpr int kMaxDepth = 32;

/// The length of the non-finite number at the start of `text`, or 0.
std::size_t non_finite_length(std::string_view text) {
  // "nan(ind)" is from Microsoft's C library.
  constexpr std::array<std::string_view, 5> kWords{"NaN", "nan(ind)", "nan", "Infinity", "inf"};
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : kWords) {
    if (text.substr(sign).starts_with(word)) {
      return sign + word.size();
    }
  }
  return 0;
}

/// The length of the string at the start of `text`, with its quotes.
std::size_t string_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return end + 1;
}

/// Also bounds the depth, since the library copies and prints by recursion. Its parser's callback
/// could do that too, but takes quadratic time over a long array.
std::string with_nulls(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  int depth = 0;
  while (!text.empty()) {
    const char c = text.front();
    depth += (c == '{' || c == '[' ? 1 : 0) - (c == '}' || c == ']' ? 1 : 0);
    if (depth > kMaxDepth) {
      throw Error(fmt::format("it is nested more than {} deep", kMaxDepth));
    }
    const bool may_be_word = c == '-' || c == 'N' || c == 'n' || c == 'I' || c == 'i';
    if (const std::size_t word = may_be_word ? non_finite_length(text) : 0; word != 0) {
      out += "null";
      text.remove_prefix(word);
    } else {
      const std::string_view piece = text.substr(0, c == '"' ? string_length(text) : 1);
      out += piece;
      text.remove_prefix(piece.size());
    }
  }
  return out;
}

Error wrong(const char* key, const Json& value, std::string_view wanted) {
  return Error{fmt::format(R"("{}" is {:.60}, not {})", key, dump(value, -1), wanted)};
}

}  // namespace

Json parse_loosely(std::string_view text) {
  const std::string strict = with_nulls(text);
  try {
    return Json::parse(strict);
  } catch (const Json::parse_error& error) {
    if (error.byte > strict.size()) {
      throw Error("the JSON is cut short; the program that wrote it may have crashed");
    }
    const std::string_view message = error.what();
    throw Error(fmt::format("{:.240}", message.substr(message.find("] ") + 2)));
  } catch (const Json::exception& error) {
    throw Error(error.what());
  }
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string text_at(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (!value.is_string() && !value.is_null()) {
    throw wrong(key, value, "text");
  }
  return value.is_null() ? "" : value.get<std::string>();
}

std::optional<double> number_at(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_number() || value.is_null()) {
    return value.is_null() ? std::nullopt : std::optional(value.get<double>());
  }
  const std::string text(trim(value.is_string() ? value.get<std::string>() : ""));
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) {
    throw wrong(key, value, "a number");
  }
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

bool flag_at(const Json& object, const char* key) {
  const Json& value = member(object, key);
  if (value.is_boolean()) {
    return value.get<bool>();
  }
  if (!value.is_null() && value != 0 && value != 1) {
    throw wrong(key, value, "true or false");
  }
  return value == 1;
}

}  // namespace driftgate::exchange
