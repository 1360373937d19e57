#include "baseline/renaming.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::baseline {

namespace fs = std::filesystem;

std::optional<std::string> Renaming::of(const std::string& name) const {
  if (name != from && !name.starts_with(from + "/")) {
    return std::nullopt;
  }
  const std::string axes = name.substr(from.size());
  const auto is_axis = [](const std::string& part) { return part.contains('='); };
  return std::ranges::all_of(split(axes, '/'), is_axis) ? std::optional(to + axes) : std::nullopt;
}

std::vector<Move> plan_moves(const Folder& folder, const Renaming& renaming) {
  std::vector<Move> moves;
  for (const std::string& machine : folder.machines()) {
    const fs::path own = folder.path_of(machine, renaming.from);
    const fs::path below = fs::path(own).replace_extension();
    for (const fs::path& file : folder.files(machine)) {
      if (file != own && !file.native().starts_with(below.native() + "/")) {
        continue;
      }
      Baseline baseline = read_baseline(file);
      const auto name = renaming.of(baseline.case_name);
      if (!name) {
        continue;
      }
      if (fs::exists(folder.path_of(machine, *name))) {
        throw Error(fmt::format(
            "'{}' already has the baseline {}; remove either that or the old one, and rename again",
            *name, folder.path_of(machine, *name).string()));
      }
      const std::string old_name = std::exchange(baseline.case_name, *name);
      baseline.former_names.insert(old_name);
      baseline.former_names.erase(*name);
      moves.push_back({machine, old_name, std::move(baseline)});
    }
  }
  return moves;
}

void carry_out(const Folder& folder, const std::vector<Move>& moves) {
  std::vector<std::pair<std::string, Baseline>> files(moves.size());
  std::ranges::transform(moves, files.begin(),
                         [](const Move& move) { return std::pair(move.machine, move.baseline); });
  folder.save(files);
  for (const Move& move : moves) {
    folder.remove(folder.path_of(move.machine, move.old_name));
  }
}

std::vector<Renaming> past_renamings(const Folder& folder) {
  std::set<std::string> in_use;
  std::map<std::string, std::string> new_names;
  folder.for_each([&](const std::string& /*machine*/, const Baseline& baseline) {
    in_use.insert(baseline.case_name);
    for (const std::string& name : baseline.former_names) {
      new_names[name] = baseline.case_name;
    }
  });
  std::vector<Renaming> all;
  for (const auto& [from, to] : new_names) {
    if (!in_use.contains(from)) {
      all.push_back({from, to});
    }
  }
  return all;
}

}  // namespace driftgate::baseline
