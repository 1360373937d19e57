#include "cli/flags/flags.h"

namespace driftgate::cli::flags {

void add_exchange_commands(CLI::App& /*app*/, Invocation& /*call*/) {}

}  // namespace driftgate::cli::flags
