#include "runner/layouts.h"

#include <algorithm>
#include <array>

#include "core/file.h"
#include "runner/evidence_book.h"
#include "runner/shifted_binary.h"

namespace driftgate::runner {
namespace {

namespace fs = std::filesystem;

/// Between them, these change every bit of an address within its page. Nearly every count is the
/// same after the first two, and gets no more.
constexpr std::array<std::uint64_t, 12> kSteps{171, 86, 1, 2, 7, 12, 21, 29, 52, 67, 104, 121};
constexpr std::size_t kFirstSteps = 2;
/// A body that takes one of two paths at random passes for one that follows the layout once in 64.
constexpr int kConfirmations = 3;

class Layouts {
 public:
  Layouts(const Launcher& launcher, const CaseSpec& spec, const protocol::RunPass& pass,
          const std::vector<std::string>& libraries)
      : launcher_(&launcher), spec_(&spec), pass_(&pass) {
    const Settings& settings = launcher.settings();
    for (const fs::path library : libraries) {
      if (is_within(library, settings.build) && library.filename() != settings.shim.filename()) {
        libraries_.push_back(library);
      }
    }
  }

  /// Throws if the copies do not run.
  double count(std::uint64_t steps) const {
    const TemporaryFolder folder;
    const auto shifted = [&](const fs::path& file) {
      const auto bytes = shifted_binary(read_file(file), steps);
      if (!bytes) {
        return file;
      }
      fs::path copy = folder.path() / file.filename();
      write_file(copy, *bytes);
      fs::permissions(copy, fs::perms::owner_all);
      return copy;
    };
    Target target = launcher_->target();
    target.executable = shifted(target.executable);
    std::ranges::transform(libraries_, std::back_inserter(target.preload), shifted);
    EvidenceBook book;
    book.add(Launcher(target, launcher_->settings()).run(*spec_, *pass_));
    const gate::Evidence& evidence = book["instructions"];
    if (!evidence.measurement) {
      throw Error(evidence.failure);
    }
    return evidence.measurement->value();
  }

 private:
  const Launcher* launcher_;
  const CaseSpec* spec_;
  const protocol::RunPass* pass_;
  std::vector<fs::path> libraries_;
};

}  // namespace

std::vector<double> counts_in_other_layouts(const Launcher& launcher, const CaseSpec& spec,
                                            const protocol::RunPass& pass,
                                            const std::vector<std::string>& libraries,
                                            double usual) try {
  const Layouts layouts(launcher, spec, pass, libraries);
  std::vector<double> counts;
  bool follows_layout = false;
  for (const std::uint64_t steps : kSteps) {
    if (!follows_layout && counts.size() == kFirstSteps) {
      return {};
    }
    const double count = counts.emplace_back(layouts.count(steps));
    for (int i = 0; i < kConfirmations && !follows_layout && count != usual; ++i) {
      if (layouts.count(0) != usual || layouts.count(steps) != count) {
        return {};
      }
    }
    follows_layout = follows_layout || count != usual;
  }
  return counts;
} catch (const Error&) {
  return {};  // A program that cannot be moved has no excuse.
}

}  // namespace driftgate::runner
