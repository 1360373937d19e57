#pragma once

// What a worker says to the judge in the course of a pass.

#include <array>
#include <cstdint>
#include <string>

#include "core/channel.h"
#include "core/protocol.h"

namespace driftgate::worker {

/// Tells the judge how far the case has come. The lines are encoded beforehand, because an
/// allocation that depended on the clock would disturb the counts.
class Stages {
 public:
  enum Stage : std::uint8_t { Setup, Body, Teardown };

  explicit Stages(const Channel& channel);

  void enter(Stage stage);

  /// Repeats the stage, unless that was done just now.
  void alive();

  std::string name() const { return kNames.at(stage_); }

 private:
  static constexpr std::array kNames{"setup", "body", "teardown"};
  const Channel* channel_;
  std::array<std::string, kNames.size()> lines_;
  Stage stage_ = Setup;
  double last_sent_ = 0;
};

/// Waits for the next turn, and starts it on the core that the other build has just left. The
/// process is not pinned there: threads that the body starts would inherit that.
bool await_turn(Channel& channel, protocol::Phase phase, bool enough);

}  // namespace driftgate::worker
