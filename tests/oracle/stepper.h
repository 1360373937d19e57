#pragma once

#include "oracle/trace.h"

namespace driftgate::test {

/// The oracle: the processor traps after each instruction of one thread. It shares no code with the
/// engine. It steps over the shim, the vDSO and the C library's string routines, but not over the
/// loader's look-up of a symbol, so all that are used must have been bound.
Method stepping();

}  // namespace driftgate::test
