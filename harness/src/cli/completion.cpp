#include "cli/completion.h"

#include <set>

#include "cli/embedded.h"
#include "cli/project.h"
#include "history/series.h"

namespace driftgate::cli {

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") {
    return embedded::bash_sh;
  }
  return shell == "zsh" ? embedded::zsh_zsh : embedded::fish_fish;
}

std::vector<std::string> known_cases(const CommonOptions& common) {
  std::set<std::string> names;
  try {
    const auto store = db::Store::open_existing(open_project_or_folder(common).settings.database);
    for (const history::SeriesName& series : history::find_series(store, "*", "*", "*")) {
      names.insert(series.case_name);
    }
  } catch (const std::exception&) {
    return {};  // A message would land in the middle of what the user is typing.
  }
  return {names.begin(), names.end()};
}

}  // namespace driftgate::cli
