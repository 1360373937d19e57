#pragma once

// Counts the program's system calls, and follows those that start a thread, a process or a program,
// that change code, or that install a signal handler.

#include "worker/engine/dispatcher.h"

namespace driftgate::engine {

// Both return where to go on.

Address before_system_call(const Exit& exit, Registers& registers);
Address after_system_call(const Exit& exit, Registers& registers);

/// Lets the ledger know that an exec has not let this process slip away.
void forget_awaited_program();

}  // namespace driftgate::engine
