#pragma once

#include <string>
#include <vector>

#include "core/case_spec.h"
#include "runner/machine_lock.h"
#include "runner/manifest.h"
#include "runner/settings.h"

namespace driftgate::runner {

/// The tests of one executable.
struct Listed {
  const Target* target = nullptr;
  std::vector<CaseSpec> cases;  ///< With all their CTest labels.
  std::string failure;          ///< Why it could not be listed.
};

/// Lists every executable of a build, and runs no setup. A list is kept until its executable
/// changes. A name that two executables have is given once, with a `problem`.
std::vector<Listed> list_cases(const Manifest& manifest, const Settings& settings,
                               MachineLock& lock);

}  // namespace driftgate::runner
