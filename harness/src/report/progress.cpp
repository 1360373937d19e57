#include "report/progress.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/stopwatch.h"
#include "report/format.h"
#include "report/terminal.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kBarWidth = 20;
/// The silences after which a log gets a line: one that names another phase, and any other.
constexpr double kNewPhaseSilenceSeconds = 5;
constexpr double kLongestSilenceSeconds = 15;

std::string phase_text(const Activity& activity) {
  constexpr std::array kNames{"building", "setup", "timing", "counting", "inspecting"};
  const char* name = kNames.at(std::to_underlying(activity.phase));
  return activity.process == 0
             ? name
             : fmt::format("{}, process {} of {}", name, activity.process, activity.processes);
}

std::string rough_duration(double seconds) {
  const auto whole = static_cast<long>(std::ceil(seconds));
  const long minutes = std::lround(seconds / 60);
  if (whole < 100) {
    return fmt::format("{} s", std::max(whole, 1L));
  }
  return minutes < 100 ? fmt::format("{} min", minutes)
                       : fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

/// `text` in at most `bytes`. Its end is kept, as that tells the tests of one case apart.
std::string shortened(const std::string& text, std::size_t bytes) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= std::max(bytes, kEllipsis.size())) {
    return text;
  }
  std::size_t from = text.size() - (std::max(bytes, kEllipsis.size()) - kEllipsis.size());
  while (from < text.size() && (static_cast<unsigned char>(text[from]) & 0xc0U) == 0x80) {
    ++from;  // Within a character.
  }
  return fmt::format("{}{}", kEllipsis, text.substr(from));
}

}  // namespace

ProgressStyle progress_style(bool json, Results results) {
  if (takes_escapes(stderr)) {
    // What goes through `tee` reaches the terminal late, in the middle of the next line drawn.
    const bool delayed = !json && results == Results::AsTheyCome && is_pipe(stdout);
    return delayed ? ProgressStyle::Log : ProgressStyle::Line;
  }
  return json && is_same_file(stdout, stderr) ? ProgressStyle::None : ProgressStyle::Log;
}

ProgressDevice ProgressDevice::standard_error() {
  // A write that fails is ignored: no result is worth losing for it.
  return {.write =
              [](std::string_view text) {
                static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
              },
          .columns = [] { return columns_of(stderr); },
          .seconds = [clock = Stopwatch()] { return clock.seconds(); }};
}

Progress::Progress(Options options, ProgressDevice device)
    : options_(options), device_(std::move(device)), last_output_(device_.seconds()) {}

Progress::~Progress() { make_room(); }

void Progress::start(std::string_view label) {
  step_began_ = device_.seconds();
  if (started_ == 0) {
    began_ = step_began_;
  }
  label_ = printable(label);
  options_.steps = std::max(options_.steps, ++started_);
  logged_phase_.reset();
  if (options_.style == ProgressStyle::Line ||
      (options_.style == ProgressStyle::Log && options_.logs_every_step)) {
    write({}, {});
  }
}

void Progress::show(const Activity& activity) {
  // The first build is a full one, and says nothing about the later ones.
  if (std::exchange(phase_, activity.phase) == Activity::Phase::Building && started_ == 1) {
    began_ = step_began_ = device_.seconds();
  }
  if (options_.style == ProgressStyle::Line ||
      (options_.style == ProgressStyle::Log && is_worth_logging(activity))) {
    logged_phase_ = activity.phase;
    write(": " + phase_text(activity), activity.seconds_left);
  }
}

ActivityObserver Progress::observer() {
  if (options_.style == ProgressStyle::None) {
    return {};
  }
  return [this](const Activity& activity) { show(activity); };
}

void Progress::tell(std::string_view lines) {
  if (options_.style != ProgressStyle::None) {
    make_room();
    device_.write(lines);
  }
}

void Progress::make_room() {
  if (std::exchange(line_is_drawn_, false)) {
    device_.write(kEraseLine);
  }
  last_output_ = device_.seconds();
}

bool Progress::is_worth_logging(const Activity& activity) const {
  // Nothing can be said during the process, so it counts as part of the silence.
  const double silence = device_.seconds() - last_output_ + activity.process_seconds.value_or(0);
  return silence >=
         (logged_phase_ == activity.phase ? kLongestSilenceSeconds : kNewPhaseSilenceSeconds);
}

std::optional<double> Progress::seconds_left(std::optional<double> of_step) const {
  const double spent = device_.seconds() - step_began_;
  const auto further = static_cast<double>(options_.steps - started_);
  if (started_ == 1) {
    return of_step.transform([&](double left) { return left + (further * (spent + left)); });
  }
  const double usual = (step_began_ - began_) / static_cast<double>(started_ - 1);
  if (!of_step && further == 0 && spent >= usual) {
    return std::nullopt;
  }
  return of_step.value_or(std::max(usual - spent, 0.0)) + (further * usual);
}

void Progress::write(std::string detail, std::optional<double> seconds_left_of_step) {
  if (const auto left = seconds_left(seconds_left_of_step)) {
    detail += fmt::format(" (about {} left)", rough_duration(*left));
  }
  const std::string bar = fmt::format(
      "[{:.<{}}] ", std::string(kBarWidth * (started_ - 1) / options_.steps, '#'), kBarWidth);
  const std::string count = fmt::format("{}/{} ", started_, options_.steps);
  last_output_ = device_.seconds();
  if (options_.style == ProgressStyle::Log) {
    device_.write(bar + count + label_ + detail + "\n");
    return;
  }
  // In a narrow terminal the bar gives way first, and then the label. With wrapping off, what is
  // still too long cannot spill onto a second line.
  const std::size_t columns = device_.columns();
  const std::size_t room = columns - std::min(columns, count.size() + detail.size() + 1);
  device_.write(fmt::format("{}\033[?7l{}{}{}{}\033[?7h", kEraseLine,
                            bar.size() + label_.size() <= room ? bar : "", count,
                            shortened(label_, room), detail));
  line_is_drawn_ = true;
}

}  // namespace driftgate::report
