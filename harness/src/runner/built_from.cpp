#include "runner/built_from.h"

#include <algorithm>

#include "core/file.h"
#include "core/json.h"
#include "runner/git.h"
#include "runner/source_code.h"

namespace driftgate::runner {

namespace fs = std::filesystem;

namespace {

fs::path note_of(const Manifest& manifest, const Target& target) {
  return manifest.scratch() / (target.name + ".built-from");
}

void write_if_different(const fs::path& file, const std::string& content) {
  if (!fs::exists(file) || read_file(file) != content) {
    write_file(file, content);
  }
}

}  // namespace

void write_revision(const fs::path& file, const Revision& revision) {
  write_if_different(file, dump({{"commit", json_or_null(revision.commit)},
                                 {"branch", json_or_null(revision.branch)},
                                 {"dirty", revision.dirty},
                                 {"code", revision.code}}));
}

std::optional<Revision> read_revision(const fs::path& file) {
  if (!fs::exists(file)) {
    return std::nullopt;
  }
  const Json in = read_json(file);
  const auto text = [&](const char* key) {
    return in.at(key).is_null() ? std::nullopt : std::optional(in.at(key).get<std::string>());
  };
  return Revision{text("commit"), text("branch"), in.at("dirty").get<bool>(),
                  in.at("code").get<std::string>()};
}

void note_source(const Manifest& manifest) {
  const Revision checkout = current_revision(manifest.source);
  write_revision(manifest.scratch() / "source.json", checkout);
  write_if_different(manifest.scratch() / "source.code", checkout.code);
  for (const Target& target : manifest.targets) {
    // It will not be linked again, and is as much this commit's.
    if (const auto built = read_revision(note_of(manifest, target));
        built && !checkout.code.empty() && built->code == checkout.code) {
      write_revision(note_of(manifest, target), checkout);
    }
  }
}

bool is_behind(const Manifest& manifest, const Revision& checkout) {
  return std::ranges::any_of(manifest.targets, [&](const Target& target) {
    return read_revision(note_of(manifest, target)).value_or(checkout).code != checkout.code;
  });
}

Revision credited_revision(const Manifest& manifest, const Target& target, const Revision& checkout,
                           std::span<const std::string> libraries) {
  Revision built = read_revision(note_of(manifest, target)).value_or(checkout);
  if (built.code == checkout.code) {
    return checkout;
  }
  const auto is_newer = [&](const fs::path& library) {
    return is_within(library, manifest.build) &&
           fs::last_write_time(library) > fs::last_write_time(target.executable);
  };
  if (checkout.commit &&
      (!have_same_inputs(built.code, checkout.code) || std::ranges::any_of(libraries, is_newer))) {
    built.dirty = true;  // Part of one commit and part of another.
    built.code.clear();
  }
  return built;
}

}  // namespace driftgate::runner
