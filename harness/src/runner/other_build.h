#pragma once

#include "core/protocol.h"
#include "runner/partner.h"
#include "runner/settings.h"

namespace driftgate::runner {

/// Notes in the build folder what the baselines say now. A later build that is timed against this
/// one learns from that which changes have been accepted since.
void note_baselines(const Settings& settings);

/// The partner for the times in `expected`, in the build folder `settings.against`, which may have
/// been copied or moved. Throws if that is no build.
Partner partner_in_other_build(const Target& target, const protocol::Description& test,
                               std::span<const gate::Expectation> expected,
                               const Settings& settings);

}  // namespace driftgate::runner
