#pragma once

#include <regex.h>

#include <set>
#include <vector>

#include "cli/options.h"
#include "runner/catalogue.h"

namespace driftgate::cli {

/// Tells whether a test meets a selection's names and expressions.
class Selector {
 public:
  /// Throws for an expression that cannot be read.
  explicit Selector(const Selection& selection);

  bool selects(const std::string& name, const std::vector<std::string>& labels = {}) const;

 private:
  /// A POSIX extended expression, which is what ctest's are closest to.
  class Pattern {
   public:
    explicit Pattern(const std::string& text);
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;
    ~Pattern() { ::regfree(&compiled_); }

    /// Whether any of `texts` holds a match, or `otherwise` if no pattern was given.
    bool finds(const std::vector<std::string>& texts, bool otherwise) const;

   private:
    bool given_;
    regex_t compiled_{};
  };

  std::set<std::string> names_;
  Pattern include_;
  Pattern exclude_;
  Pattern label_;
  Pattern exclude_label_;
};

/// `listed` with only the chosen tests. Throws if an executable could not be listed, if a name is
/// unknown, or if nothing is left: a command that silently did nothing would look like success.
/// Only a shard may be empty.
std::vector<runner::Listed> select(std::vector<runner::Listed> listed, const Selection& selection);

std::size_t count_tests(const std::vector<runner::Listed>& listed);

std::set<std::string> names_of(const std::vector<runner::Listed>& listed);

}  // namespace driftgate::cli
