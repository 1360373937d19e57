#pragma once

#include <functional>
#include <map>
#include <string>

#include "worker/pass.h"
#include "worker/registry.h"

namespace driftgate::detail {

/// One execution of a case's function: the state behind `bench`.
class CaseRun {
 public:
  /// Runs when the case calls `bench.run`, which has then filled the subject in.
  using Pass = std::function<void()>;

  CaseRun(const worker::Case& test, worker::Subject& subject, Pass pass)
      : test_(&test), subject_(&subject), pass_(std::move(pass)) {}

  /// Runs the case, and returns the work that it declared for each call. Throws if the case does,
  /// or if it does not complete `bench.run` exactly once.
  std::map<std::string, double> execute();

 private:
  friend class driftgate::Bench;

  const worker::Case* test_;
  worker::Subject* subject_;
  Pass pass_;
  std::function<void()> reset_;
  std::map<std::string, double> work_;
  int started_ = 0;
  bool finished_ = false;
};

}  // namespace driftgate::detail
