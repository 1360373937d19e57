#include "e2e/project.h"
#include "support/check.h"

namespace driftgate::test {

TEST_CASE(
    "bisect builds with CMake as the user did, and sees a commit change an option's default") {
  OutsideProject project("options");
  project.install();
  // Only the user's own build folder knows where driftgate is.
  project.must("cmake -S project -B build");
  project.environment = Shell().environment;
  project.environment["DRIFTGATE_LOCK_DIR"] = project.path();
  project.environment["DRIFTGATE_METRICS"] = "instructions";
  project.must(
      "cd project && git init -q && git add . && git commit -qm first && "
      "git commit -q --allow-empty -m second && sed -i 's/OFF/ON/' CMakeLists.txt && "
      "git commit -qam 'Check by default' && git commit -q --allow-empty -m last");
  CHECK_THAT(project.must("driftgate bisect sum HEAD~3 HEAD --build build"),
             has(" Check by default\n  instructions: ") && has("sum_again"));
}

}  // namespace driftgate::test
