#include "worker/registry.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <set>

#include "core/error.h"

namespace driftgate {
namespace {

constexpr std::size_t kMaxNameBytes = 1000;
constexpr std::size_t kMaxCombinations = 100'000;
constexpr std::size_t kMaxTests = 200'000;
constexpr int kMaxThreads = 4096;

std::vector<detail::Registration>& registry() {
  static std::vector<detail::Registration> all;
  return all;
}

/// UTF-8 without control characters, and of a length that CTest and a command line can carry.
bool is_usable_name(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at]);
    const auto length = static_cast<std::size_t>(std::max(std::countl_one(lead), 1));
    const std::string_view tail = text.substr(at + 1, length - 1);
    if (lead < 0x20 || (lead >= 0x7f && lead < 0xc2) || lead > 0xf4 || tail.size() != length - 1 ||
        !std::ranges::all_of(tail, [](unsigned char c) { return std::countl_one(c) == 1; })) {
      return false;
    }
    at += length;
  }
  return !text.empty() && text.size() <= kMaxNameBytes;
}

void check_axes(const std::vector<detail::Axis>& axes) {
  std::set<std::string> names;
  std::size_t combinations = 1;
  for (const detail::Axis& axis : axes) {
    if (axis.name.empty() || axis.values.empty()) {
      throw Error("the axis '" + axis.name + "' needs a name and at least one value");
    }
    if (!names.insert(axis.name).second) {
      throw Error("the axis '" + axis.name + "' is declared twice");
    }
    combinations *= axis.values.size();
    if (combinations > kMaxCombinations) {
      throw Error("its axes make more than " + std::to_string(kMaxCombinations) + " tests");
    }
  }
}

void check(const CaseSpec& spec) {
  if (!is_usable_name(spec.name)) {
    throw Error("a test's name must be 1 to " + std::to_string(kMaxNameBytes) +
                " bytes of UTF-8 without control characters");
  }
  if (spec.device != "cpu" && spec.device != "cuda") {
    throw Error("unknown device '" + spec.device + "'; the devices are cpu and cuda");
  }
  if (spec.cache != "warm" && spec.cache != "cold") {
    throw Error("unknown cache state '" + spec.cache + "'; the states are warm and cold");
  }
  if (!std::ranges::all_of(spec.expected, [](const auto& one) {
        return one.second >= 0 && std::isfinite(one.second);
      })) {
    throw Error("an expected count must be a number that is not negative");
  }
  if (spec.threads < 1 || spec.interop_threads < 0 ||
      std::max(spec.threads, spec.interop_threads) > kMaxThreads) {
    throw Error("threads must be a whole number from 1 to " + std::to_string(kMaxThreads));
  }
  if (!std::isfinite(spec.timeout_seconds) || spec.timeout_seconds < 0) {
    throw Error("the timeout must be a positive number of seconds");
  }
  for (const std::string& label : spec.labels) {
    // CTest keeps labels in a CMake list, which gives these characters a meaning.
    if (label.empty() || label.find_first_of(";[]\\") != std::string::npos) {
      throw Error("the label '" + label + "' must not be empty or hold any of ; [ ] \\");
    }
  }
}

bool leads_to(std::string_view name, std::string_view wanted) {
  return wanted.empty() || wanted.starts_with(name);
}

void choose(worker::Case& test, const std::string& axis, const AxisValue& value) {
  test.axes.emplace(axis, value);
  if (axis == "device") {
    test.spec.device = value.text();
  } else if (axis == "cache") {
    test.spec.cache = value.text();
  } else if (axis == "threads" || axis == "interop_threads") {
    const auto* count = std::get_if<std::int64_t>(&value.storage());
    (axis == "threads" ? test.spec.threads : test.spec.interop_threads) =
        count != nullptr && *count >= 1 && *count <= kMaxThreads ? static_cast<int>(*count) : -1;
  }
}

std::vector<worker::Case> combine(worker::Case base, const detail::OptionValues& options,
                                  std::string_view wanted) {
  base.reset = options.reset;
  base.spec.device = options.device;
  base.spec.threads = options.threads;
  base.spec.interop_threads = options.interop_threads;
  base.spec.labels = options.labels;
  base.spec.timeout_seconds = options.timeout_seconds;
  for (const auto& [metric, limit] : options.thresholds) {
    base.spec.thresholds[metric] = limit;
  }
  for (const auto& [metric, limit] : options.stale_limits) {
    base.spec.stale_limits[metric] = limit;
  }
  base.spec.cache = options.cache;
  for (const auto& [trigger, count] : options.expected_counters) {
    base.spec.expected["counter." + trigger] = count;
  }
  for (const std::string& name : options.gpu_metrics) {
    base.spec.extra_metrics.push_back("gpu." + name);
  }
  if (options.metrics) {
    base.spec.metrics = *options.metrics;
    if (base.spec.metrics.empty()) {
      throw Error("metrics() needs at least one metric; leave it out to have them all");
    }
  }
  check_axes(options.axes);
  std::vector<worker::Case> tests{std::move(base)};
  for (const detail::Axis& axis : options.axes) {
    std::vector<worker::Case> wider;
    for (const worker::Case& test : tests) {
      for (const AxisValue& value : axis.values) {
        if (std::string name = test.spec.name + "/" + axis.name + "=" + value.text();
            leads_to(name, wanted)) {
          choose(wider.emplace_back(test), axis.name, value);
          wider.back().spec.name = std::move(name);
        }
      }
    }
    tests = std::move(wider);
  }
  for (const worker::Case& test : tests) {
    check(test.spec);
  }
  return tests;
}

std::vector<worker::Case> expand_one(const detail::Registration& registration,
                                     std::string_view wanted) {
  const std::string line = ":" + std::to_string(registration.line);
  worker::Case base;
  base.function = registration.function;
  base.spec.location = registration.file + line;
  base.spec.unmeasurable = registration.optimised ? "" : "an unoptimised build";
  try {
    detail::Declaration declaration = registration.declare();
    base.spec.name = std::move(declaration.name);
    return leads_to(base.spec.name, wanted) ? combine(base, declaration.options.values(), wanted)
                                            : std::vector<worker::Case>();
  } catch (const std::exception& error) {
    base.spec.problem = base.spec.location + ": " + error.what();
    if (!is_usable_name(base.spec.name)) {
      base.spec.name = std::filesystem::path(registration.file).filename().string() + line;
    }
    return {base};
  }
}

}  // namespace

bool detail::register_case(const Registration& registration) noexcept {
  registry().push_back(registration);
  return true;
}

std::span<const detail::Registration> worker::registrations() { return registry(); }

std::vector<worker::Case> worker::expand(std::span<const detail::Registration> registered,
                                         std::string_view wanted) {
  std::vector<Case> tests;
  std::map<std::string, std::size_t> index_of;
  for (const detail::Registration& registration : registered) {
    for (Case& test : expand_one(registration, wanted)) {
      const auto [entry, fresh] = index_of.emplace(test.spec.name, tests.size());
      if (tests.size() == kMaxTests) {
        throw Error("an executable has at most " + std::to_string(kMaxTests) + " tests; split it");
      }
      if (fresh) {
        tests.push_back(std::move(test));
      } else {
        CaseSpec& first = tests[entry->second].spec;
        first.problem = "two tests have this name, at " + first.location + " and " +
                        test.spec.location + "; rename one";
      }
    }
  }
  return tests;
}

}  // namespace driftgate
