#pragma once

#include <fmt/format.h>

#include "core/text.h"
#include "support/shell.h"

namespace driftgate::test {

/// A copy of one of the projects here, outside the checkout, in `project/`.
class OutsideProject : public Shell {
 public:
  explicit OutsideProject(const std::string& name) : OutsideProject() {
    must(fmt::format("cp -r {}/tests/e2e/{} project", shell_quote(SOURCE_DIR), name));
  }

  OutsideProject() {
    // Counts only: no test here may depend on elapsed time.
    environment["DRIFTGATE_METRICS"] = "instructions,allocations,allocated_bytes";
    environment["CMAKE_BUILD_TYPE"] = "Release";
    environment["CMAKE_BUILD_PARALLEL_LEVEL"] = "2";
  }

  /// Installs driftgate, then moves the installation.
  void install() {
    must(fmt::format("cmake --install {} --prefix first && mv first installed",
                     shell_quote(BUILD_DIR)));
    use_installation("installed");
  }

  void use_installation(const std::string& folder) {
    environment["driftgate_ROOT"] = path(folder);
    environment["PATH"] = path(folder + "/bin").string() + ":" + environment["PATH"];
  }

  void build(const std::string& flags = "") const {
    must("cmake -S project -B build " + flags + " && cmake --build build");
  }

  Ran ctest(const std::string& flags = "") const { return run("ctest --test-dir build " + flags); }
};

}  // namespace driftgate::test
