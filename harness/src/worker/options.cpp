#include <driftgate/options.h>

#include <array>
#include <charconv>

namespace driftgate {

std::string AxisValue::text() const {
  return std::visit(
      []<class T>(const T& value) -> std::string {
        if constexpr (std::same_as<T, std::string>) {
          return value;
        } else if constexpr (std::same_as<T, bool>) {
          return value ? "true" : "false";
        } else {
          std::array<char, 32> digits{};
          return {digits.data(),
                  std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
        }
      },
      storage_);
}

Options& Options::axis(std::string name, std::vector<AxisValue> values) {
  values_.axes.push_back({std::move(name), std::move(values)});
  return *this;
}

Options& Options::device(std::string name) {
  values_.device = std::move(name);
  return *this;
}

Options& Options::devices(std::initializer_list<const char*> names) {
  return axis("device", std::vector<AxisValue>(names.begin(), names.end()));
}

Options& Options::threads(int count) {
  values_.threads = count;
  return *this;
}

Options& Options::threads(std::initializer_list<int> counts) {
  return axis("threads", std::vector<AxisValue>(counts.begin(), counts.end()));
}

Options& Options::interop_threads(int count) {
  values_.interop_threads = count;
  return *this;
}

Options& Options::interop_threads(std::initializer_list<int> counts) {
  return axis("interop_threads", std::vector<AxisValue>(counts.begin(), counts.end()));
}

Options& Options::cache(std::string state) {
  values_.cache = std::move(state);
  return *this;
}

Options& Options::caches(std::initializer_list<const char*> states) {
  return axis("cache", std::vector<AxisValue>(states.begin(), states.end()));
}

Options& Options::expect_counter(std::string trigger, double count) {
  values_.expected_counters.emplace_back(std::move(trigger), count);
  return *this;
}

Options& Options::gpu_metrics(std::initializer_list<const char*> names) {
  values_.gpu_metrics.insert(values_.gpu_metrics.end(), names.begin(), names.end());
  return *this;
}

Options& Options::labels(std::initializer_list<const char*> names) {
  values_.labels.insert(values_.labels.end(), names.begin(), names.end());
  return *this;
}

Options& Options::metrics(std::initializer_list<const char*> names) {
  values_.metrics.emplace(names.begin(), names.end());
  return *this;
}

Options& Options::threshold(std::string metric, std::string limit) {
  values_.thresholds.emplace_back(std::move(metric), std::move(limit));
  return *this;
}

Options& Options::threshold(std::string limit) { return threshold("*", std::move(limit)); }

Options& Options::stale_limit(std::string metric, std::string limit) {
  values_.stale_limits.emplace_back(std::move(metric), std::move(limit));
  return *this;
}

Options& Options::stale_limit(std::string limit) { return stale_limit("*", std::move(limit)); }

Options& Options::timeout(double seconds) {
  values_.timeout_seconds = seconds;
  return *this;
}

Options& Options::reset(void (*step)()) {
  values_.reset = step;
  return *this;
}

}  // namespace driftgate
