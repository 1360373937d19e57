#pragma once

#include <string>

#include "history/suite_changes.h"
#include "report/history_words.h"

namespace driftgate::report {

/// The largest `most` groups, each with its largest members. 0 shows everything.
std::string changes_text(const history::SuiteChanges& all, std::size_t most);

/// An object for each change in the largest `most` groups, largest first.
void add_changes_json(JsonArray& out, const history::SuiteChanges& all, std::size_t most);

}  // namespace driftgate::report
