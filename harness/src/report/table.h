#pragma once

#include <string>
#include <vector>

namespace driftgate::report {

/// Columns of plain text.
class Table {
 public:
  /// A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings);

  void add(std::vector<std::string> cells);

  bool empty() const { return rows_.size() == 1; }

  /// Indented by two spaces.
  std::string text() const;

  /// Every cell goes through `markdown_text`.
  std::string markdown() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<bool> right_;
};

}  // namespace driftgate::report
