#pragma once

#include <optional>

#include "baseline/folder.h"
#include "core/json.h"
#include "runner/fingerprints.h"
#include "runner/launcher.h"
#include "runner/partner.h"

namespace driftgate::runner {

/// The executables and libraries that time baselines were measured with, beside the history.
/// `objects/` has each file once, named by its content. `baselines/` has a recipe for each
/// baseline: its objects, and the content of all else that it loaded. Nothing depends on file
/// modes, times, links or the folder's place, which CI caches lose.
class KeptCopies {
 public:
  explicit KeptCopies(const Settings& settings);

  /// Copies the executable and its libraries of this build, and returns their recipe.
  Json keep(const Target& target, const Survey& survey);

  /// Makes a recipe the one of a baseline.
  void assign(Json recipe, const std::string& case_name, const std::string& machine,
              const Measurement& baseline) const;

  /// The copy for the first of these times that has one. It has a `problem` if anything that it
  /// would share with the build has changed.
  std::optional<Partner> find(const Target& target, const std::string& case_name,
                              std::span<const gate::Expectation> expected);

  /// Removes the recipes of baselines that no longer exist, and the objects of no recipe.
  void prune() const;

 private:
  std::filesystem::path recipe_file(const std::string& case_name,
                                    const Measurement& baseline) const;
  std::string portable(const std::filesystem::path& file) const;
  std::filesystem::path located(const std::string& portable) const;
  std::string store(const std::filesystem::path& file);
  std::filesystem::path checked_object(const std::string& hash);
  bool has_baseline(const std::filesystem::path& file, const Json& recipe) const;
  void follow(const Json& recipe, Partner& partner);

  const Settings* settings_;
  Fingerprints fingerprints_;
};

}  // namespace driftgate::runner
