#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/measurement.h"

namespace driftgate::baseline {

/// One file: the metrics of one test for one class of machine.
struct Baseline {
  std::string case_name;
  Toolchain toolchain;
  std::map<std::string, Measurement> metrics;
  std::string reason = {};  ///< Why its last change was accepted.
  std::set<std::string> former_names = {};
  /// It began as a time that a pair had found to be slower, so no earlier figure shows the rise.
  bool accepts_slowdown = false;
};

/// `<root>/<machine class>/<case>.json`.
class Folder {
 public:
  explicit Folder(std::filesystem::path root) : root_(std::move(root)) {}

  const std::filesystem::path& root() const { return root_; }

  std::filesystem::path path_of(const std::string& machine, const std::string& case_name) const;

  /// Nothing if there is no such file. Throws if there is one that cannot be used.
  std::optional<Baseline> load(const std::string& machine, const std::string& case_name) const;

  /// Each comes with its machine class. A full disk changes none of them. Only the largest parts of
  /// each breakdown are kept, so that a file stays small. A baseline with no metrics is removed.
  void save(const std::vector<std::pair<std::string, Baseline>>& baselines) const;

  /// Removes a file, and the folders that this leaves empty.
  void remove(const std::filesystem::path& file) const;

  /// The machine classes that have at least one baseline, sorted.
  std::vector<std::string> machines() const;

  /// Every baseline file of a machine class, sorted.
  std::vector<std::filesystem::path> files(const std::string& machine) const;

  /// Visits every baseline that can be read. The test of any other reports it.
  void for_each(const std::function<void(const std::string&, const Baseline&)>& visit) const;

 private:
  std::filesystem::path root_;
};

Baseline read_baseline(const std::filesystem::path& file);

/// Whether `name` has the form of a machine class.
bool is_class_name(const std::string& name);

/// Whether a path is that of a baseline or of `driftgate.json`, whatever their folder is called.
bool is_baseline_path(const std::string& path);

}  // namespace driftgate::baseline
