#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/measurement.h"

namespace driftgate::baseline {

/// One file: the metrics of one test for one class of machine.
struct Baseline {
  std::string case_name;
  Toolchain toolchain;
  std::map<std::string, Measurement> metrics;
};

/// `<root>/<machine class>/<case>.json`.
class Folder {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path path_of(const std::string& machine, const std::string& case_name) const;

  /// Nothing if there is no such file. Throws if there is one that cannot be used.
  std::optional<Baseline> load(const std::string& machine, const std::string& case_name) const;

  /// Keeps only the largest parts of each breakdown, so that the file stays small. A baseline with
  /// no metrics is removed.
  void save(const std::string& machine, const Baseline& baseline) const;

  /// The machine classes that have at least one baseline, sorted.
  std::vector<std::string> machines() const;

  /// Every baseline file of a machine class, sorted.
  std::vector<std::filesystem::path> files(const std::string& machine) const;

 private:
  std::filesystem::path root_;
};

Baseline read_baseline(const std::filesystem::path& file);

}  // namespace driftgate::baseline
