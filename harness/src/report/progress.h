#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/activity.h"

namespace driftgate::report {

enum class ProgressStyle : std::uint8_t {
  None,
  Log,   ///< A line now and then.
  Line,  ///< One line of a terminal, redrawn in place.
};

/// When a command prints its text. JSON always comes at the end.
enum class Results : std::uint8_t { AtTheEnd, AsTheyCome };

/// The style that suits standard error, and leaves intact what goes to standard output.
ProgressStyle progress_style(bool json, Results results = Results::AtTheEnd);

/// Where progress goes, and the clock that it goes by. Tests have their own.
struct ProgressDevice {
  std::function<void(std::string_view)> write;
  std::function<std::size_t()> columns;
  std::function<double()> seconds;

  static ProgressDevice standard_error();
};

/// Shows how far a command has come: the step, which is a test or a commit, what is being done for
/// it, and the time left. It writes only when it is called, so never while something is timed.
class Progress {
 public:
  struct Options {
    ProgressStyle style = ProgressStyle::None;
    std::size_t steps = 1;
    bool logs_every_step = false;  ///< Otherwise a log gets a line only after a silence.
  };

  explicit Progress(Options options, ProgressDevice device = ProgressDevice::standard_error());
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// The next step begins.
  void start(std::string_view label);

  /// The current step goes on with this.
  void show(const Activity& activity);

  /// Calls `show`, and must not outlive this object. Empty if nothing would be shown.
  ActivityObserver observer();

  /// Lines that stay, on a terminal as in a log.
  void tell(std::string_view lines);

  /// The caller is about to print lines of its own.
  void make_room();

  /// For a search, which learns its length as it goes: so many steps follow the current one.
  void expect_further_steps(std::size_t steps) { options_.steps = started_ + steps; }

 private:
  std::optional<double> seconds_left(std::optional<double> of_step) const;
  bool is_worth_logging(const Activity& activity) const;
  void write(std::string detail, std::optional<double> seconds_left_of_step);

  Options options_;
  ProgressDevice device_;
  std::size_t started_ = 0;
  std::string label_;
  double began_ = 0;  ///< When the work began whose pace later steps are expected to keep.
  double step_began_ = 0;
  Activity::Phase phase_ = Activity::Phase::Setup;
  double last_output_;
  std::optional<Activity::Phase> logged_phase_;
  bool line_is_drawn_ = false;
};

}  // namespace driftgate::report
