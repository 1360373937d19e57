#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "exchange/intake.h"
#include "history/series.h"

namespace driftgate::cli {

struct ImportOptions {
  std::vector<std::string> files;  ///< "-" is standard input.
  exchange::Origin origin;
};
int import_results(const CommonOptions& common, const ImportOptions& options);

struct ExportOptions {
  history::Filter filter;
  std::string format;  ///< Empty: by the output's name.
  std::string output = "-";
};
int export_results(const CommonOptions& common, const ExportOptions& options);

struct ReportOptions {
  history::Filter filter;
  std::size_t last = 300;
  bool markdown = false;
  std::string output;  ///< Empty: a usual name for the page, and standard output for the rest.
};
int write_report(const CommonOptions& common, const ReportOptions& options);

}  // namespace driftgate::cli
