#pragma once

#include <span>

#include "core/revision.h"
#include "runner/manifest.h"

// Which source an executable was built from. Every build starts by noting the checkout. Executables
// depend on the fingerprint of its code, so any change of that links them again, and a link that
// succeeds keeps a copy of the note. DriftgateAddCases.cmake has the other half.

namespace driftgate::runner {

/// The step that starts a build.
void note_source(const Manifest& manifest);

/// Whether any executable was last linked from other code than `checkout` has.
bool is_behind(const Manifest& manifest, const Revision& checkout);

/// What a result belongs to: the checkout if the executable has its code, and otherwise the one
/// that it was built from. `libraries` are those that it has loaded.
Revision credited_revision(const Manifest& manifest, const Target& target, const Revision& checkout,
                           std::span<const std::string> libraries);

void write_revision(const std::filesystem::path& file, const Revision& revision);

/// Nothing if there is no such file.
std::optional<Revision> read_revision(const std::filesystem::path& file);

}  // namespace driftgate::runner
