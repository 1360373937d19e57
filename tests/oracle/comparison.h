#pragma once

// Runs the same code by several methods, each in a child of one state, and compares the traces.

#include <string>

#include "oracle/child.h"
#include "oracle/trace.h"

namespace driftgate::test {

/// The engine. Without `attribute`, its trace has only a total.
Method translation(bool attribute);

/// Counts nothing.
Method native();

/// As `in_child`. The child is ready for `method.open`, with the heap as the parent has it.
bool in_child_for(const Method& method, Trace& trace);

/// Closes the window, fills in the trace and ends the child.
[[noreturn]] void end_child(const Method& method, Trace& trace);

/// Empty if there are none.
std::string differences(const Trace& stepped, const Trace& translated);

}  // namespace driftgate::test
