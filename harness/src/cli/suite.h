#pragma once

#include <functional>
#include <span>

#include "cli/project.h"
#include "report/progress.h"
#include "runner/case_runner.h"
#include "runner/catalogue.h"

namespace driftgate::cli {

using TestFinished = std::function<void(const runner::Target&, const CaseSpec&, CaseOutcome)>;

/// Runs the tests one after another, and stores each run in the history. The gate never depends on
/// the history: a run that cannot be stored keeps its verdict, with a warning.
void run_suite(const Project& project, std::span<const runner::Listed> tests,
               runner::Purpose purpose, runner::MachineLock& lock, report::Progress& progress,
               const TestFinished& finished);

}  // namespace driftgate::cli
