#pragma once

namespace driftgate::runner {

/// Unwinds the program after Ctrl-C or a termination request, so that workers are killed and
/// temporary files removed. It is no std::exception, so that nothing takes it for a case's error.
struct Interrupted {
  int signal;
};

/// From now on, SIGINT, SIGTERM and SIGHUP only interrupt waits and are remembered.
void defer_interrupts();

/// From now on, the end of that process counts as SIGHUP.
void interrupt_after(int process);

/// Throws Interrupted if one of those signals has come.
void check_interrupt();

}  // namespace driftgate::runner
