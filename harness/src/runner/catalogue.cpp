#include "runner/catalogue.h"

#include <fmt/format.h>

#include <unordered_map>

#include "core/file.h"
#include "core/text.h"
#include "runner/launcher.h"

namespace driftgate::runner {
namespace {

std::vector<CaseSpec> cases_of(const Target& target, const Manifest& manifest,
                               const Settings& settings, MachineLock& lock) {
  const auto cache = manifest.scratch() / (target.name + ".cases");
  const std::string stamp =
      fmt::format("{} {}\n", protocol::kVersion, file_stamp(target.executable));
  if (std::filesystem::exists(cache)) {
    if (const std::string text = read_file(cache); text.starts_with(stamp)) {
      return std::get<protocol::Listing>(protocol::decode_reply(text.substr(stamp.size()))).cases;
    }
  }
  lock.hold(MachineLock::Mode::Shared);
  Launcher launcher(target, settings);
  protocol::Listing listing;
  try {
    listing.cases = launcher.list();
  } catch (const Error& error) {
    throw Error(std::string(trim(fmt::format("{}\n{}", error.what(), launcher.output()))));
  }
  if (listing.cases.empty()) {
    throw Error(target.executable.string() + " has no DRIFTGATE_CASE");
  }
  write_file(cache, stamp + protocol::encode(listing));
  return listing.cases;
}

void mark_shared_names(std::vector<Listed>& all) {
  std::unordered_map<std::string, std::pair<std::size_t, std::size_t>> first_use;
  for (std::size_t owner = 0; owner < all.size(); ++owner) {
    std::vector<CaseSpec> unique;
    for (CaseSpec& spec : all[owner].cases) {
      const auto [entry, fresh] = first_use.try_emplace(spec.name, owner, unique.size());
      if (fresh) {
        unique.push_back(std::move(spec));
      } else {
        Listed& other = all[entry->second.first];
        other.cases[entry->second.second].problem = fmt::format(
            "{} and {} both have a test of this name, which would share one baseline; "
            "rename one",
            other.target->name, all[owner].target->name);
      }
    }
    all[owner].cases = std::move(unique);
  }
}

}  // namespace

std::vector<Listed> list_cases(const Manifest& manifest, const Settings& settings,
                               MachineLock& lock) {
  std::vector<Listed> all;
  for (const Target& target : manifest.targets) {
    Listed& listed = all.emplace_back();
    listed.target = &target;
    try {
      listed.cases = cases_of(target, manifest, settings, lock);
    } catch (const Error& error) {
      listed.failure = error.what();
    }
    for (CaseSpec& spec : listed.cases) {
      spec.labels.insert(spec.labels.end(), target.labels.begin(), target.labels.end());
      spec.labels.emplace_back("driftgate");
      if (spec.on_gpu()) {
        spec.labels.emplace_back("gpu");
      }
    }
  }
  mark_shared_names(all);
  return all;
}

}  // namespace driftgate::runner
