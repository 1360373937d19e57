#include "cli/new_machine.h"

#include <utility>

#include "cli/descriptions.h"
#include "core/error.h"
#include "runner/expectations.h"

namespace driftgate::cli {
namespace {

std::set<std::string> new_classes_of(const protocol::Description& test,
                                     const runner::Expectations& expectations) {
  if (!test.device_absent.empty()) {
    return {};
  }
  std::set<std::string> classes;
  try {
    for (const gate::Expectation& expected : expectations.outline(test)) {
      if (expectations.is_first_of_its_class(expected)) {
        classes.insert(expected.machine);
      }
    }
  } catch (const Error&) {
    return {};  // Its options are wrong.
  }
  return classes;
}

}  // namespace

NewMachine find_new_machine(std::vector<runner::Listed> tests, const runner::Settings& settings) {
  const runner::Expectations expectations(settings);
  NewMachine found;
  for (runner::Listed& listed : tests) {
    Descriptions descriptions(*listed.target, settings);
    for (CaseSpec& spec : std::exchange(listed.cases, {})) {
      if (!spec.problem.empty()) {
        continue;
      }
      if (auto classes = new_classes_of(descriptions.of(spec), expectations); !classes.empty()) {
        found.classes.merge(classes);
        listed.cases.push_back(std::move(spec));
      }
    }
    found.tests.push_back(std::move(listed));
  }
  return found;
}

}  // namespace driftgate::cli
