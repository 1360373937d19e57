#pragma once

#include <map>
#include <string>

#include "runner/launcher.h"

namespace driftgate::cli {

/// Describes any number of one executable's tests, and starts only one worker for each device.
class Descriptions {
 public:
  Descriptions(const runner::Target& target, const runner::Settings& settings)
      : launcher_(target, settings) {}

  /// `spec` must have no problem. Throws if the worker fails, or its build measures nothing.
  protocol::Description of(const CaseSpec& spec) {
    if (!by_device_.contains(spec.device)) {
      by_device_.emplace(spec.device, launcher_.describe_measurable(spec.name));
    }
    protocol::Description test = by_device_.at(spec.device);
    test.spec = spec;
    return test;
  }

 private:
  runner::Launcher launcher_;
  std::map<std::string, protocol::Description> by_device_;
};

}  // namespace driftgate::cli
