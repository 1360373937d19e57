#include "runner/commit_order.h"

#include <algorithm>
#include <charconv>

#include "core/text.h"

namespace driftgate::runner {
namespace {

/// An imported "hash" may be any text, and must not reach git as an option or a branch's name.
bool is_hash(const std::string& text) {
  const auto is_digit = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); };
  return text.size() >= 7 && text.size() <= 64 && std::ranges::all_of(text, is_digit);
}

/// Takes the text up to a separator, and the separator, off the front.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// `lines` are "date commit parent...", parents first.
std::map<std::string_view, std::int64_t> positions_in(std::string_view lines) {
  std::map<std::string_view, std::int64_t> positions;
  while (!lines.empty()) {
    std::string_view line = take(lines, '\n');
    const std::string_view date = take(line, ' ');
    const std::string_view commit = take(line, ' ');
    std::uint32_t seconds = 0;
    std::from_chars(date.data(), date.data() + date.size(), seconds);
    std::int64_t position = std::int64_t{1000} * seconds;
    while (!line.empty()) {
      position = std::max(position, positions[take(line, ' ')] + 1);
    }
    positions[commit] = position;
  }
  return positions;
}

}  // namespace

CommitOrder::CommitOrder(const std::filesystem::path& source)
    : git_(source, {{"GIT_NO_LAZY_FETCH", "1"}}) {}

bool CommitOrder::is_complete() const {
  return git_.line({"rev-parse", "--is-shallow-repository"}) == "false";
}

std::string CommitOrder::list(Git::Arguments words) const {
  // Git would otherwise look for a ref named like each hash, and a partial clone would ask its
  // remote for the commits that it lacks.
  words.insert(words.begin(), {"-c", "core.warnAmbiguousRefs=false", "rev-list", "--ignore-missing",
                               "--missing=allow-any"});
  words.emplace_back("--");
  return git_.ask(words).value_or("");
}

std::map<std::string, std::int64_t> CommitOrder::positions(
    const std::vector<std::string>& hashes) const {
  // Git searches its packs anew for each hash that it lacks. For many, it is quicker to walk all
  // that a ref or a reflog reaches, which leaves out only commits that git is about to delete.
  constexpr std::size_t kMostNamed = 500;
  Git::Arguments words;
  std::ranges::copy_if(hashes, std::back_inserter(words), is_hash);
  if (words.empty()) {
    return {};
  }
  if (words.size() > kMostNamed) {
    words = {"--all", "--reflog"};
  }
  words.insert(words.begin(), {"--timestamp", "--parents", "--topo-order", "--reverse"});
  const std::string lines = list(words);
  const auto walked = positions_in(lines);
  std::map<std::string, std::int64_t> found;
  for (const std::string& hash : hashes) {
    const auto whole = walked.lower_bound(hash);
    if (is_hash(hash) && whole != walked.end() && whole->first.starts_with(hash)) {
      found[hash] = whole->second;
    }
  }
  return found;
}

std::optional<std::string> CommitOrder::resolve(const std::string& name) const {
  std::string hash =
      git_.line({"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  return is_hash(hash) ? std::optional(std::move(hash)) : std::nullopt;
}

std::vector<std::string> CommitOrder::ancestors(const std::string& hash) const {
  return is_complete() ? split(list({hash}), '\n') : std::vector<std::string>();
}

}  // namespace driftgate::runner
