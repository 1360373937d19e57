#include "cli/selection.h"

#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/error.h"

namespace driftgate::cli {
namespace {

/// A POSIX extended expression, which is what ctest's are closest to.
class Pattern {
 public:
  explicit Pattern(const std::string& text) : given_(!text.empty()) {
    if (const int code = ::regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
      std::array<char, 200> message{};
      ::regerror(code, &compiled_, message.data(), message.size());
      throw Error(fmt::format("'{}' is no regular expression: {}", text, message.data()));
    }
  }
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern() { ::regfree(&compiled_); }

  /// Whether any of `texts` holds a match, or `otherwise` if no pattern was given.
  bool finds(const std::vector<std::string>& texts, bool otherwise) const {
    const auto matches = [&](const std::string& text) {
      return ::regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
    };
    return given_ ? std::ranges::any_of(texts, matches) : otherwise;
  }

 private:
  bool given_;
  regex_t compiled_{};
};

}  // namespace

std::vector<runner::Listed> select(std::vector<runner::Listed> listed, const Selection& selection) {
  const Pattern include(selection.include);
  const Pattern exclude(selection.exclude);
  const Pattern label(selection.label);
  const Pattern exclude_label(selection.exclude_label);
  const std::set<std::string> names(selection.names.begin(), selection.names.end());
  std::set<std::string> unknown = names;
  std::string failure;
  for (runner::Listed& one : listed) {
    failure = one.failure.empty() ? failure : one.failure;
    std::erase_if(one.cases, [&](const CaseSpec& spec) {
      unknown.erase(spec.name);
      return (!names.empty() && !names.contains(spec.name)) || !include.finds({spec.name}, true) ||
             exclude.finds({spec.name}, false) || !label.finds(spec.labels, true) ||
             exclude_label.finds(spec.labels, false);
    });
  }
  // An executable that is not built cannot matter when every test was named and found.
  if (!failure.empty() && (names.empty() || !unknown.empty())) {
    throw Error(failure);
  }
  if (!unknown.empty()) {
    throw Error(
        fmt::format("there is no test '{}'; `driftgate run --list` shows them", *unknown.begin()));
  }
  std::erase_if(listed, [](const runner::Listed& one) { return one.cases.empty(); });
  if (listed.empty()) {
    throw Error("no test matches the selection; `driftgate run --list` shows them");
  }
  return listed;
}

std::size_t count_tests(const std::vector<runner::Listed>& listed) {
  std::size_t total = 0;
  for (const runner::Listed& one : listed) {
    total += one.cases.size();
  }
  return total;
}

}  // namespace driftgate::cli
