#pragma once

#include <vector>

#include "core/outcome.h"
#include "runner/evidence_book.h"

namespace driftgate::runner {

/// Adds the series that follow from a timing: `throughput.<kind>`, `range.<name>` and
/// `gpu.range.<name>`. They are stored and shown, and the time is what is gated.
void add_derived_metrics(const EvidenceBook& book, std::vector<MetricOutcome>& metrics);

}  // namespace driftgate::runner
