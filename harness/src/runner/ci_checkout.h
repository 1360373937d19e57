#pragma once

#include "runner/git.h"

namespace driftgate::runner {

/// CI systems check out a detached head, and for a pull request often a merge that exists on no
/// branch. This gives such a checkout the branch and the head commit that GitHub Actions or GitLab
/// CI names. A checkout of any other commit, such as a merge base, is left as it is.
Revision as_named_by_ci(Revision revision, const Git& git);

}  // namespace driftgate::runner
