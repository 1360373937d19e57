#include "cli/selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/shard.h"
#include "core/error.h"

namespace driftgate::cli {

Selector::Pattern::Pattern(const std::string& text) : given_(!text.empty()) {
  if (const int code = ::regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB); code != 0) {
    std::array<char, 200> message{};
    ::regerror(code, &compiled_, message.data(), message.size());
    throw Error(fmt::format("'{}' is no regular expression: {}", text, message.data()));
  }
}

bool Selector::Pattern::finds(const std::vector<std::string>& texts, bool otherwise) const {
  const auto matches = [&](const std::string& text) {
    return ::regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  };
  return given_ ? std::ranges::any_of(texts, matches) : otherwise;
}

Selector::Selector(const Selection& selection)
    : names_(selection.names.begin(), selection.names.end()),
      include_(selection.include),
      exclude_(selection.exclude),
      label_(selection.label),
      exclude_label_(selection.exclude_label) {}

bool Selector::selects(const std::string& name, const std::vector<std::string>& labels) const {
  return (names_.empty() || names_.contains(name)) && include_.finds({name}, true) &&
         !exclude_.finds({name}, false) && label_.finds(labels, true) &&
         !exclude_label_.finds(labels, false);
}

std::vector<runner::Listed> select(std::vector<runner::Listed> listed, const Selection& selection) {
  const Selector selector(selection);
  const Shard shard(selection.shard);
  const std::vector<std::string>& names = selection.names;
  std::set<std::string> unknown(names.begin(), names.end());
  bool matched = false;
  std::string failure;
  std::string hint = "`driftgate run --list` shows them";
  for (runner::Listed& one : listed) {
    failure = one.failure.empty() ? failure : one.failure;
    std::erase_if(one.cases, [&](const CaseSpec& spec) {
      unknown.erase(spec.name);
      if (!unknown.empty() && spec.name.starts_with(*unknown.begin() + "/")) {
        hint = fmt::format("name one such as '{}', or choose several with -R", spec.name);
      }
      const bool selected = selector.selects(spec.name, spec.labels);
      matched = matched || selected;
      // A test that is asked for by name runs, whatever shard the environment has.
      return !selected || (names.empty() && !shard.holds(spec.name));
    });
  }
  // An executable that is not built cannot matter when every test was named and found.
  if (!failure.empty() && (names.empty() || !unknown.empty())) {
    throw Error(failure);
  }
  if (!unknown.empty()) {
    throw Error(fmt::format("there is no test '{}'; {}", *unknown.begin(), hint));
  }
  std::erase_if(listed, [](const runner::Listed& one) { return one.cases.empty(); });
  if (!matched) {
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

std::set<std::string> names_of(const std::vector<runner::Listed>& listed) {
  std::set<std::string> names;
  for (const runner::Listed& one : listed) {
    for (const CaseSpec& spec : one.cases) {
      names.insert(spec.name);
    }
  }
  return names;
}

}  // namespace driftgate::cli
