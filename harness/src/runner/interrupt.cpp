#include "runner/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace driftgate::runner {
namespace {

volatile std::sig_atomic_t received = 0;
int owner = 0;

}  // namespace

void defer_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) {  // As under nohup.
      action.sa_handler = [](int number) { received = number; };
      action.sa_flags = 0;
      ::sigaction(signal, &action, nullptr);
    }
  }
}

void interrupt_after(int process) { owner = process; }

void check_interrupt() {
  if (owner != 0 && ::kill(owner, 0) != 0) {
    received = SIGHUP;
  }
  if (received != 0) {
    throw Interrupted{received};
  }
}

}  // namespace driftgate::runner
