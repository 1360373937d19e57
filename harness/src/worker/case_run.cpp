#include "worker/case_run.h"

#include <cmath>

#include "core/error.h"

namespace driftgate {
namespace {

const AxisValue& axis_of(const worker::Case& test, const std::string& name) {
  const auto found = test.axes.find(name);
  if (found == test.axes.end()) {
    throw Error("bench.axis(\"" + name + "\"): the case declares no such axis");
  }
  return found->second;
}

template <class T>
T typed_axis(const worker::Case& test, const std::string& name, const char* type) {
  const AxisValue& value = axis_of(test, name);
  if (const T* typed = std::get_if<T>(&value.storage())) {
    return *typed;
  }
  throw Error("bench.axis(\"" + name + "\"): '" + value.text() + "' is not " + type);
}

}  // namespace

std::map<std::string, double> detail::CaseRun::execute() {
  if (test_->reset != nullptr) {
    reset_ = test_->reset;
  }
  Bench bench(*this);
  test_->function(bench);
  if (started_ == 0) {
    throw Error("the case never called bench.run, so there is nothing to measure");
  }
  if (started_ > 1) {
    throw Error("the case called bench.run twice; give each body a case or an axis value");
  }
  if (!finished_) {
    throw Error("the body threw, and the case caught it, so nothing was measured");
  }
  return work_;
}

void Bench::measure(detail::Loop body, detail::Loop empty) {
  if (++run_->started_ == 1) {
    run_->pass_(body, empty, run_->reset_);
    run_->finished_ = true;
  }
}

void Bench::reset(std::function<void()> step) {
  if (run_->started_ != 0) {
    throw Error("bench.reset must come before bench.run");
  }
  run_->reset_ = std::move(step);
}

void Bench::work(const std::string& kind, double count) {
  if (!std::isfinite(count) || count < 0) {
    throw Error("bench." + kind + " needs a finite amount that is not negative");
  }
  run_->work_[kind] = count;
}

const std::string& Bench::device() const { return run_->test_->spec.device; }

int Bench::threads() const { return run_->test_->spec.threads; }

CUstream_st* Bench::stream() const {
  if (run_->gpu_ == nullptr) {
    throw Error("bench.stream() is for cases on the device \"cuda\"");
  }
  return run_->gpu_->stream();
}

bool Bench::bool_axis(const std::string& name) const {
  return typed_axis<bool>(*run_->test_, name, "a bool");
}

std::int64_t Bench::integer_axis(const std::string& name) const {
  return typed_axis<std::int64_t>(*run_->test_, name, "an integer");
}

double Bench::number_axis(const std::string& name) const {
  if (const auto* whole = std::get_if<std::int64_t>(&axis_of(*run_->test_, name).storage())) {
    return static_cast<double>(*whole);
  }
  return typed_axis<double>(*run_->test_, name, "a number");
}

std::string Bench::text_axis(const std::string& name) const {
  return axis_of(*run_->test_, name).text();
}

}  // namespace driftgate
