#include "runner/machine_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "core/error.h"
#include "runner/interrupt.h"

namespace driftgate::runner {
namespace {

Descriptor open_lock(const std::filesystem::path& file) {
  // Linux refuses O_CREAT on another user's file in /tmp, so an existing file is opened without.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW;
  const mode_t mask = ::umask(0);
  Descriptor lock(::open(file.c_str(), kFlags | O_CREAT | O_EXCL, 0444));
  const bool exists = !lock && errno == EEXIST;
  ::umask(mask);
  if (exists) {
    lock = Descriptor(::open(file.c_str(), kFlags));
  }
  if (!lock) {
    throw system_failure("cannot open the lock " + file.string() + " (see DRIFTGATE_LOCK_DIR)");
  }
  return lock;
}

void lock(const Descriptor& file, int operation) {
  while (::flock(file.get(), operation) != 0) {
    if (errno != EINTR) {
      throw system_failure("cannot take the machine lock");
    }
    check_interrupt();
  }
}

}  // namespace

Descriptor lock_alone(const std::filesystem::path& file) {
  Descriptor held = open_lock(file);
  lock(held, LOCK_EX);
  return held;
}

MachineLock::MachineLock(const std::filesystem::path& folder)
    : folder_(folder),
      machine_(open_lock(folder / "driftgate.lock")),
      queue_(open_lock(folder / "driftgate.queue")) {}

Descriptor MachineLock::take_gpu(const std::string& id) {
  if (id.empty()) {
    return {};
  }
  hold(Mode::Free);
  return lock_alone(folder_ / ("driftgate.gpu-" + id));
}

void MachineLock::hold(Mode mode) {
  if (mode != mode_) {
    yield_then_hold(mode);
  }
}

void MachineLock::yield_then_hold(Mode mode) {
  lock(machine_, LOCK_UN);
  mode_ = Mode::Free;
  if (mode != Mode::Free) {
    lock(queue_, LOCK_EX);
    lock(machine_, mode == Mode::Alone ? LOCK_EX : LOCK_SH);
    lock(queue_, LOCK_UN);
    mode_ = mode;
  }
}

}  // namespace driftgate::runner
