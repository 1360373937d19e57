#pragma once

#include <optional>
#include <string>

namespace driftgate {

struct Revision {
  std::optional<std::string> commit;
  std::optional<std::string> branch;  ///< Unknown on a detached head.
  bool dirty = false;                 ///< A tracked file, not a baseline, differs from it.
  /// A fingerprint of the source that was measured. Empty if unknown.
  std::string code = {};
};

}  // namespace driftgate
