#include "worker/case_run.h"

#include <cmath>

#include "core/error.h"

namespace driftgate {
namespace {

void run_passes(void* erased, std::uint64_t passes) {
  // Few enough for a sign of life every few seconds, and enough that it costs a sample nothing.
  constexpr std::uint64_t kStretch = 16;
  const auto& subject = *static_cast<const worker::Subject*>(erased);
  std::uint64_t left = passes * subject.samples;
  for (; left > kStretch; left -= kStretch) {
    subject.sample(kStretch);
    subject.between_samples();
  }
  subject.sample(left);
}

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
    worker::Subject& subject = *run_->subject_;
    if (subject.samples > 1 && run_->reset_) {
      throw Error(
          "a case with a reset step cannot use bench.run_each; give each sample an axis value");
    }
    subject.sample = body;
    subject.body = subject.samples == 1 ? body : detail::Loop{&subject, run_passes};
    subject.empty = empty;
    subject.reset = run_->reset_ ? worker::Work(std::cref(run_->reset_)) : worker::Work{};
    run_->pass_();
    run_->finished_ = true;
  }
}

void Bench::cover(std::size_t samples) {
  if (samples == 0) {
    throw Error("bench.run_each has no samples, so there is nothing to measure");
  }
  run_->subject_->samples = samples;
}

void Bench::alive() const { run_->subject_->alive(); }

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

int Bench::interop_threads() const { return run_->test_->spec.interop_threads; }

CUstream_st* Bench::stream() const {
  if (run_->subject_->gpu == nullptr) {
    throw Error("bench.stream() is for cases on the device \"cuda\"");
  }
  return run_->subject_->gpu->stream();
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
