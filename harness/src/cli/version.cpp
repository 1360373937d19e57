#include "cli/version.h"

const char* driftgate::cli::version() { return "driftgate " DRIFTGATE_VERSION; }
