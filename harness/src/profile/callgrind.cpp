#include "profile/callgrind.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "profile/names.h"

namespace driftgate::profile {
namespace {

/// The format names a thing once, as "(7) name", and after that as "(7)".
class NameTable {
 public:
  std::string_view resolve(std::string_view text) {
    const std::size_t close = text.find(')');
    if (!text.starts_with('(') || close == std::string_view::npos ||
        text.substr(1, close - 1).find_first_not_of("0123456789") != std::string_view::npos) {
      return text;
    }
    std::string_view& name = names_[text.substr(0, close)];
    if (const auto given = trim(text.substr(close + 1)); !given.empty()) {
      name = given;
    }
    return name;
  }

 private:
  std::unordered_map<std::string_view, std::string_view> names_;
};

std::int64_t first_number(std::string_view text) {
  text = trim(text);
  std::int64_t value = 0;
  if (!text.empty() &&
      std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
    throw Error(fmt::format("'{}' in a Callgrind dump is no count", text));
  }
  return value;
}

class Parser {
 public:
  void read(std::string_view line) {
    const std::size_t mark = std::min(line.find_first_of("=: "), line.size());
    const std::string_view key = line.substr(0, mark);
    const std::string_view value = line.substr(std::min(mark + 1, line.size()));
    if (key.find_first_of("0123456789+-*") == 0) {
      // The line after "calls=" holds the callee's inclusive cost.
      Costs& costs = costs_[{object_, function_}];
      (std::exchange(after_call_, false) ? costs.called : costs.own) += first_number(value);
    } else if (key == "calls") {
      after_call_ = true;
    } else if (key == "fn") {
      function_ = functions_.resolve(value);
    } else if (key == "ob") {
      object_ = objects_.resolve(value);
    } else if (key == "cfn") {
      functions_.resolve(value);
    } else if (key == "cob") {
      objects_.resolve(value);
    } else if (key == "totals") {
      total_ = first_number(value);
    }
  }

  Profile finish(std::string_view excluded_object) const {
    Profile out;
    std::int64_t sum = 0;
    for (const auto& [place, costs] : costs_) {
      const auto& [object, function] = place;
      sum += costs.own;
      if (!object.contains(excluded_object)) {
        out.add(function.starts_with("0x") ? unnamed_code(object == "???" ? "" : object)
                                           : readable_name(std::string(function)),
                static_cast<double>(costs.own), static_cast<double>(costs.called));
      }
    }
    if (total_ != sum) {
      throw Error(
          "a Callgrind dump is incomplete: its rows do not add up to its total. Is the temporary "
          "folder's disk full?");
    }
    return out;
  }

 private:
  struct Costs {
    std::int64_t own = 0;
    std::int64_t called = 0;
  };

  NameTable functions_;
  NameTable objects_;
  std::string_view function_;
  std::string_view object_;
  bool after_call_ = false;
  std::map<std::pair<std::string_view, std::string_view>, Costs> costs_;
  std::optional<std::int64_t> total_;
};

}  // namespace

Profile parse_callgrind(std::string_view dump, std::string_view excluded_object) {
  Parser parser;
  while (!dump.empty()) {
    const std::size_t end = std::min(dump.find('\n'), dump.size());
    parser.read(dump.substr(0, end));
    dump.remove_prefix(std::min(end + 1, dump.size()));
  }
  return parser.finish(excluded_object);
}

std::string callgrind_text(const Profile& totals, int calls) {
  // Each name has a number, as one that starts with a parenthesis would be taken for one.
  std::map<std::string_view, std::size_t> numbers;
  const auto named = [&](std::string_view function) {
    const auto [entry, is_new] = numbers.try_emplace(function, numbers.size() + 1);
    return fmt::format("({}){}{}", entry->second, is_new ? " " : "", is_new ? function : "");
  };
  const auto per_call = [&](double total) { return std::max(std::llround(total / calls), 0LL); };
  std::string out =
      "# callgrind format\nversion: 1\ncreator: driftgate\npositions: line\nevents: Ir\n\nfl=???\n";
  long long sum = 0;
  for (const auto& [function, own] : totals.own) {
    if (own <= 0) {
      continue;
    }
    sum += per_call(own);
    out += fmt::format("\nfn={}\n0 {}\n", named(function), per_call(own));
    for (auto call = totals.calls.lower_bound({function, ""});
         call != totals.calls.end() && call->first.first == function; ++call) {
      out += fmt::format("cfn={}\ncalls={} 0\n0 {}\n", named(call->first.second),
                         std::max(per_call(call->second.times), 1LL),
                         per_call(call->second.instructions));
    }
  }
  return out + fmt::format("\ntotals: {}\n", sum);
}

}  // namespace driftgate::profile
