#pragma once

#include <string>

#include "cli/baseline_commands.h"
#include "runner/ungated.h"
#include "standalone/model.h"
#include "standalone/snippet.h"

namespace driftgate::cli {

struct MeasureOptions {
  Selection selection;
  runner::MeasurePlan plan;
  bool observer_lines = false;
};
int measure(const CommonOptions& common, const MeasureOptions& options);

/// What `model` and `snippet` share.
struct StandaloneOptions {
  MeasureOptions measure;
  std::vector<std::string> include_folders;
  std::vector<std::string> libraries;
  bool gate = false;
  bool save = false;
  RefreshOptions saving;
  /// For CMake: only write the source, into this folder.
  std::string generate;
};

struct ModelOptions {
  standalone::ModelFlags flags;
  model::OutputRequest outputs;
  StandaloneOptions how;
};
int measure_model(const CommonOptions& common, const ModelOptions& options);

struct SnippetOptions {
  standalone::SnippetFlags flags;
  StandaloneOptions how;
};
int measure_snippet(const CommonOptions& common, const SnippetOptions& options);

struct ProfileOptions {
  std::string case_name;
  std::vector<std::string> profiler;  ///< The start of a command. Empty: driftgate's own count.
  std::string output = "callgrind.out";
};
int profile(const CommonOptions& common, const ProfileOptions& options);

struct CalibrateOptions {
  Selection selection;
  std::size_t processes = 40;
};
int calibrate(const CommonOptions& common, const CalibrateOptions& options);

int doctor(const CommonOptions& common);

}  // namespace driftgate::cli
