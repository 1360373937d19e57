#include "cli/completion.h"

#include <fmt/format.h>

#include <span>

#include "cli/flags/completion.h"
#include "core/metric.h"
#include "core/text.h"
#include "report/format.h"

namespace driftgate::cli::flags {

namespace {

/// A word that may come next, and what it means.
using Candidates = std::vector<std::pair<std::string, std::string>>;

/// Where the words so far have led in the command tree.
struct Place {
  const CLI::App* command;
  const CLI::Option* awaiting = nullptr;  ///< The option whose value comes next.
  std::size_t positionals = 0;
  CommonOptions common = {};
};

std::vector<const CLI::App*> listed_commands(const CLI::App& parent) {
  return parent.get_subcommands([](const CLI::App* one) { return !one->get_group().empty(); });
}

Place follow(const CLI::App& app, std::span<const std::string> words) {
  Place place{&app};
  for (const std::string& word : words) {
    const auto commands = listed_commands(*place.command);
    const auto named = std::ranges::find(commands, word, &CLI::App::get_name);
    if (const CLI::Option* option = std::exchange(place.awaiting, nullptr)) {
      place.common.db = option->check_lname("db") ? word : place.common.db;
      place.common.build = option->check_lname("build") ? word : place.common.build;
    } else if (word.starts_with('-')) {
      option = place.command->get_option_no_throw(word);
      place.awaiting = option != nullptr && option->get_items_expected_max() > 0 ? option : nullptr;
    } else if (named != commands.end()) {
      place.command = *named;
    } else {
      ++place.positionals;
    }
  }
  return place;
}

Candidates values_for(const CLI::Option& option, const CommonOptions& common) {
  std::vector<std::string> values;
  const std::string type = option.get_type_name();
  if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
    values = split(type.substr(brace + 1, type.rfind('}') - brace - 1), ',');  // IsMember's.
  } else if (option.get_single_name() == "case") {
    values = known_cases(common);
  } else if (option.get_single_name().starts_with("metric")) {
    std::ranges::transform(standard_metrics(), std::back_inserter(values), &Metric::name);
  }
  Candidates out;
  for (std::string& value : values) {
    out.emplace_back(std::move(value), "");
  }
  return out;
}

Candidates candidates_at(const Place& place, const std::string& begun) {
  if (place.awaiting != nullptr) {
    return values_for(*place.awaiting, place.common);
  }
  Candidates out;
  std::size_t positional = 0;
  for (const CLI::Option* option : place.command->get_options()) {
    if (begun.starts_with('-') && !option->get_group().empty()) {
      for (const std::string& name : option->get_lnames()) {
        out.emplace_back("--" + name, option->get_description());
      }
    } else if (option->get_positional() && positional++ == place.positionals) {
      out = values_for(*option, place.common);
    }
  }
  for (const CLI::App* command : listed_commands(*place.command)) {
    out.emplace_back(command->get_name(), command->get_description());
  }
  return out;
}

/// Prints what the last word of a command line may become. Fails if nothing fits, and the shell
/// then offers files.
int complete(const CLI::App& app, std::vector<std::string> line) {
  line.resize(std::max<std::size_t>(line.size(), 2));
  const std::string& begun = line.back();
  const auto words = std::span(line).subspan(1, line.size() - 2);
  int status = kFailedStatus;
  for (const auto& [word, meaning] : candidates_at(follow(app, words), begun)) {
    if (word.starts_with(begun) && report::printable(word) == word) {
      fmt::print("{}{}{}\n", word, meaning.empty() ? "" : "\t", meaning);
      status = 0;
    }
  }
  return status;
}

}  // namespace

void add_completion_commands(CLI::App& app, Invocation& call) {
  const auto shell = std::make_shared<std::string>();
  CLI::App& script = *app.add_subcommand("completion", "Print a shell's completion script");
  script.add_option("shell", *shell, "The shell")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  script.footer(
      "Example: driftgate completion bash > ~/.local/share/bash-completion/completions/driftgate");
  script.callback([&call, shell] {
    call.action = [shell] {
      fmt::print("{}", completion_script(*shell));
      return 0;
    };
  });

  // The words are left over, not an option's, which would split one such as "[a,b]".
  CLI::App& asking = *app.add_subcommand("complete")->group("")->prefix_command();
  asking.callback([&] { call.action = [&] { return complete(app, asking.remaining()); }; });
}

}  // namespace driftgate::cli::flags
