#include "runner/commit_order.h"

#include <algorithm>
#include <charconv>
#include <span>
#include <unordered_map>

#include "core/text.h"

namespace driftgate::runner {
namespace {

/// An imported "hash" may be any text, and must not reach git as an option or a branch's name.
bool is_hash(const std::string& text) {
  return text.size() >= 7 && text.size() <= 64 &&
         text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Takes the text up to a separator, and the separator, off the front.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view piece = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// `lines` are "date commit parent...", parents first.
std::unordered_map<std::string_view, std::int64_t> positions_in(std::string_view lines) {
  std::unordered_map<std::string_view, std::int64_t> positions;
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

std::string CommitOrder::list(Git::Arguments flags, const std::vector<std::string>& hashes) const {
  // With --missing, a partial clone does not ask its remote for the commits that it lacks.
  flags.insert(flags.begin(), {"rev-list", "--ignore-missing", "--missing=allow-any"});
  const std::size_t count = flags.size();
  std::ranges::copy_if(hashes, std::back_inserter(flags), is_hash);
  if (flags.size() == count) {
    return "";
  }
  flags.emplace_back("--");
  return git_.ask(flags).value_or("");
}

std::map<std::string, std::int64_t> CommitOrder::positions(
    const std::vector<std::string>& hashes) const {
  constexpr std::size_t kAtOnce = 10'000;  // Well within the usual 2 MiB of a command line.
  std::map<std::string, std::int64_t> found;
  for (std::size_t at = 0; at < hashes.size(); at += kAtOnce) {
    const auto part = std::span(hashes).subspan(at, std::min(kAtOnce, hashes.size() - at));
    const std::string lines =
        list({"--timestamp", "--parents", "--topo-order", "--reverse"}, {part.begin(), part.end()});
    const auto walked = positions_in(lines);
    std::vector<std::pair<std::string_view, std::int64_t>> sorted(walked.begin(), walked.end());
    std::ranges::sort(sorted);
    for (const std::string& hash : part) {
      const auto whole = std::ranges::lower_bound(sorted, std::string_view(hash), {},
                                                  [](const auto& one) { return one.first; });
      if (is_hash(hash) && whole != sorted.end() && whole->first.starts_with(hash)) {
        found[hash] = whole->second;
      }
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
  return is_complete() ? split(list({}, {hash}), '\n') : std::vector<std::string>();
}

}  // namespace driftgate::runner
