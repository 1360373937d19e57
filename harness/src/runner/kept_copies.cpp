#include "runner/kept_copies.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/error.h"
#include "core/file.h"
#include "core/hash.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

/// A larger library in the build folder is a download, such as libtorch, and is not copied.
constexpr std::uintmax_t kMaxKeptBytes = std::uintmax_t{256} << 20U;

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

}  // namespace

KeptCopies::KeptCopies(const Settings& settings)
    : settings_(&settings), fingerprints_(settings.copies() / "fingerprints.json") {}

fs::path KeptCopies::recipe_file(const std::string& case_name, const Measurement& baseline) const {
  const std::string identity = dump({case_name, baseline.metric, baseline.samples}, -1);
  return settings_->copies() / "baselines" / fmt::format("{:016x}.json", stable_hash(identity));
}

std::string KeptCopies::portable(const fs::path& file) const {
  if (is_within(file, settings_->build)) {
    return "build" / file.lexically_relative(settings_->build);
  }
  return is_within(file, settings_->source) ? "source" / file.lexically_relative(settings_->source)
                                            : file;
}

fs::path KeptCopies::located(const std::string& portable) const {
  const std::string rest = portable.substr(portable.find('/') + 1);
  if (portable.starts_with("build/")) {
    return settings_->build / rest;
  }
  return portable.starts_with("source/") ? settings_->source / rest : fs::path(portable);
}

std::string KeptCopies::store(const fs::path& file) {
  std::string hash = fingerprints_.of(file);
  const fs::path object = settings_->copies() / "objects" / hash;
  if (hash.empty()) {
    throw Error("cannot read " + file.string());
  }
  if (fingerprints_.of(object) != hash) {
    const fs::path draft = fmt::format("{}.{}", object.string(), ::getpid());
    fs::create_directories(object.parent_path());
    fs::copy_file(file, draft, fs::copy_options::overwrite_existing);
    fs::rename(draft, object);
  }
  return hash;
}

Json KeptCopies::keep(const Target& target, const Survey& survey) {
  if (const fs::path ignore = settings_->copies() / ".gitignore"; !fs::exists(ignore)) {
    write_file(ignore, "*\n");
  }
  Json recipe{{"executable", store(target.executable)}, {"files", Json::array()}};
  const auto add = [&](const fs::path& file, const char* role, const std::string& hash) {
    recipe["files"].push_back({{"path", portable(file)}, {"role", role}, {"hash", hash}});
  };
  for (const fs::path& library : survey.libraries) {
    if (is_within(library, settings_->build) && fs::file_size(library) <= kMaxKeptBytes) {
      add(library, "kept", store(library));
    } else {
      add(library, "library", fingerprints_.of(library));
    }
  }
  for (const fs::path& file : survey.scratch) {
    add(file, "scratch", "");
  }
  for (const fs::path& input : survey.inputs) {
    add(input, "input", fingerprints_.of(input));
  }
  return recipe;
}

void KeptCopies::assign(Json recipe, const std::string& case_name, const std::string& machine,
                        const Measurement& baseline) const {
  recipe["baseline"] = {{"case", case_name},
                        {"machine", machine},
                        {"metric", baseline.metric},
                        {"folder", portable(fs::weakly_canonical(settings_->baselines))}};
  write_file(recipe_file(case_name, baseline), dump(recipe, -1));
}

fs::path KeptCopies::checked_object(const std::string& hash) {
  fs::path object = settings_->copies() / "objects" / fs::path(hash).filename();
  if (fs::exists(object) && ::access(object.c_str(), X_OK) != 0) {
    fs::permissions(object, fs::perms::owner_exec, fs::perm_options::add);
  }
  if (fingerprints_.of(object) != hash) {
    throw Error("a file of it is missing or damaged");
  }
  return object;
}

void KeptCopies::follow(const Json& recipe, Partner& partner) {
  partner.target.executable = checked_object(recipe.at("executable"));
  std::vector<Substitute> libraries;
  for (const Json& entry : recipe.at("files")) {
    const fs::path file = located(entry.at("path"));
    if (entry.at("role") == "scratch") {
      throw Error("each side would read what the other writes to " + file.string());
    }
    const bool kept = entry.at("role") == "kept";
    if (entry.at("hash") == fingerprints_.of(file)) {
      partner.may_share.insert(file);
    } else if (!kept) {
      throw Error(file.string() + " has changed since");
    }
    if (entry.at("role") != "input") {
      partner.known_names.insert(file.filename());
      libraries.push_back({file, kept ? checked_object(entry.at("hash")) : file});
    }
  }
  partner.target.preload = preload_for(libraries);
}

std::optional<Partner> KeptCopies::find(const Target& target, const std::string& case_name,
                                        std::span<const gate::Expectation> expected) {
  std::optional<Partner> partner;
  Json chosen;
  for (const gate::Expectation& one : expected) {
    if (!one.baseline || !fs::exists(recipe_file(case_name, *one.baseline))) {
      continue;
    }
    if (!partner) {
      partner.emplace().target = target;
      partner->pairing.with = "the copy kept at the last refresh";
      partner->pairing.is_baseline = true;
      partner->metrics.clear();
      partner->home = fs::canonical(settings_->copies());
    }
    try {
      Json recipe = read_json(recipe_file(case_name, *one.baseline));
      recipe.erase("baseline");
      if (chosen.is_null()) {
        follow(chosen = recipe, *partner);
      }
      if (recipe == chosen) {
        partner->metrics.insert(one.metric->name);
      }
    } catch (const std::exception& error) {
      partner->metrics.insert(one.metric->name);
      partner->problem = error.what();
    }
  }
  return partner;
}

bool KeptCopies::has_baseline(const fs::path& file, const Json& recipe) const {
  const Json& owner = recipe.at("baseline");
  const std::string metric = owner.at("metric");
  try {
    const auto stored =
        baseline::Folder(located(owner.at("folder"))).load(owner.at("machine"), owner.at("case"));
    return stored && stored->metrics.contains(metric) &&
           file == recipe_file(stored->case_name, stored->metrics.at(metric));
  } catch (const Error&) {
    return true;  // It may be in the middle of a merge.
  }
}

void KeptCopies::prune() const {
  std::set<std::string> used;
  for (const fs::path& file : files_in(settings_->copies() / "baselines")) {
    try {
      const Json recipe = read_json(file);
      if (!has_baseline(file, recipe)) {
        fs::remove(file);
        continue;
      }
      used.insert(recipe.at("executable").get<std::string>());
      for (const Json& entry : recipe.at("files")) {
        used.insert(entry.at("hash").get<std::string>());
      }
    } catch (const std::exception&) {
      fs::remove(file);  // A damaged recipe.
    }
  }
  for (const fs::path& object : files_in(settings_->copies() / "objects")) {
    if (!used.contains(object.filename())) {
      fs::remove(object);
    }
  }
}

}  // namespace driftgate::runner
