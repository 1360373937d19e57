#include "standalone/statements.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <span>

namespace driftgate::standalone {
namespace {

/// A word, a literal, an operator, or all between two matching brackets.
struct Token {
  std::string_view text;
  std::size_t at = 0;

  bool is_word() const {
    return std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_';
  }
  bool is_group() const { return text[0] == '(' || text[0] == '[' || text[0] == '{'; }
};

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c < 0;
}

/// Where the comment, space or token at `at` ends, with a bracket counting as one token.
std::size_t end_of(std::string_view code, std::size_t at) {
  const std::string_view rest = code.substr(at);
  const auto past = [&](std::string_view closer, std::size_t from) {
    return std::min(code.find(closer, from), code.size() - closer.size()) + closer.size();
  };
  if (rest.starts_with("//") || rest.starts_with("/*")) {
    return past(rest[1] == '/' ? "\n" : "*/", at + 2);
  }
  std::size_t end = at + 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < code.size() && code[end] != rest[0]) {
      end += code[end] == '\\' ? 2 : 1;
    }
    return std::min(end + 1, code.size());
  }
  if (is_in_word(rest[0])) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
    while (end < code.size() && (is_in_word(code[end]) || (is_number && code[end] == '\''))) {
      ++end;
    }
    if (const std::size_t open = code.find('(', end);
        code.substr(end - 1).starts_with("R\"") && open != std::string_view::npos) {
      return past(std::string(")").append(code.substr(end + 1, open - end - 1)) + '"', open);
    }
    return end;
  }
  constexpr std::array kPairs{
      "::", "->", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  return std::ranges::any_of(kPairs, [&](const char* pair) { return rest.starts_with(pair); })
             ? at + 2
             : end;
}

std::vector<Token> outer_tokens(std::string_view code) {
  std::vector<Token> tokens;
  int depth = 0;
  for (std::size_t at = 0, end = 0; at < code.size(); at = end) {
    end = end_of(code, at);
    const Token token{code.substr(at, end - at), at};
    if (std::isspace(static_cast<unsigned char>(token.text[0])) != 0 ||
        token.text.starts_with("//") || token.text.starts_with("/*")) {
      continue;
    }
    if (depth == 0) {
      tokens.push_back(token);
    } else {
      tokens.back().text = code.substr(tokens.back().at, end - tokens.back().at);
    }
    const bool closes = token.text == ")" || token.text == "]" || token.text == "}";
    depth += token.is_group() ? 1 : -static_cast<int>(closes && depth > 0);
  }
  return tokens;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) != 0;
}

/// Whether it starts as no expression and no plain declaration does. A macro may be anything.
bool is_special(std::span<const Token> tokens) {
  const std::string_view first = tokens[0].text;
  const bool is_macro =
      first.size() > 1 && tokens[0].is_word() &&
      std::ranges::none_of(first, [](unsigned char c) { return std::islower(c); });
  return (is_macro && (tokens.size() == 1 || tokens[1].is_group())) || first[0] == '{' ||
         first.starts_with("[[") || (tokens.size() > 1 && tokens[1].text == ":") ||
         is_one_of(first,
                   {"if",        "else",          "for",    "while",    "do",      "switch",
                    "try",       "return",        "break",  "continue", "goto",    "throw",
                    "using",     "typedef",       "struct", "class",    "enum",    "union",
                    "namespace", "static_assert", "asm",    "__asm__",  "_Pragma", "extern"});
}

bool may_declare(std::span<const Token> tokens) {
  if (is_one_of(tokens[0].text, {"auto", "const", "bool", "char", "short", "int", "long", "float",
                                 "double", "void", "signed", "unsigned", "decltype"})) {
    return true;
  }
  if (tokens[0].text[0] == '(' || is_one_of(tokens[0].text, {"new", "not", "sizeof"})) {
    return false;
  }
  bool in_angles = false;
  for (std::size_t i = 1; i < tokens.size(); ++i) {
    const Token& before = tokens[i - 1];
    if (is_one_of(tokens[i].text, {"and", "or", "xor"})) {
      return false;
    }
    in_angles = in_angles || before.text == "<";
    const bool after_type =
        before.is_word() || before.is_group() || (in_angles && before.text == ">");
    // `Type* name`, as against `x * y` and `A * B`.
    const bool after_pointer =
        i >= 2 && std::isupper(static_cast<unsigned char>(tokens[i].text[0])) == 0 &&
        is_one_of(before.text, {"*", "&"}) &&
        (std::isupper(static_cast<unsigned char>(tokens[i - 2].text[0])) != 0 ||
         tokens[i - 2].text == ">" || tokens[i - 2].text.ends_with("_t"));
    if ((tokens[i].is_word() && (after_type || after_pointer)) ||
        (tokens[i].text[0] == '{' && before.text[0] == '(' && tokens[0].text[0] != '[')) {
      return true;
    }
  }
  return false;
}

/// The variable's name, "" for an expression, or nothing.
std::optional<std::string_view> result_of(std::span<const Token> tokens) {
  if (tokens.empty() || is_special(tokens)) {
    return std::nullopt;
  }
  const auto sign = std::ranges::find(tokens, "=", &Token::text);
  if (sign == tokens.end()) {
    return may_declare(tokens) ? std::nullopt : std::optional<std::string_view>("");
  }
  const bool declares = sign - tokens.begin() >= 2 && sign[-1].is_word() &&
                        (sign[-2].is_word() || is_one_of(sign[-2].text, {">", "*", "&"}));
  return declares ? std::optional(sign[-1].text) : std::nullopt;
}

}  // namespace

std::vector<LooseResult> loose_results(std::string_view code) {
  const std::vector<Token> tokens = outer_tokens(code);
  std::vector<LooseResult> results;
  if (std::ranges::count(tokens, "#", &Token::text) != 0) {
    return results;
  }
  for (auto first = tokens.begin(); first != tokens.end();) {
    const auto last = std::ranges::find(first, tokens.end(), ";", &Token::text);
    if (const auto variable = result_of({first, last})) {
      results.push_back(
          {first->at, last == tokens.end() ? code.size() : last->at + 1, std::string(*variable)});
    }
    first = last == tokens.end() ? last : last + 1;
  }
  return results;
}

}  // namespace driftgate::standalone
