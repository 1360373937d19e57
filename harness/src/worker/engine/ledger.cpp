#include "worker/engine/ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace driftgate::engine {
namespace {

constinit std::atomic<bool> lost_here = false;

bool map_ledger(long file) {
  const long memory =
      system_call(SYS_mmap, 0, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory < 0) {
    return false;
  }
  ledger = pointer_to<Ledger>(address_of(memory));
  shim::heap_counts = &ledger->heap;
  return true;
}

/// The shim comes first in LD_PRELOAD. It may be named there by a descriptor of this process, which
/// a child need not have.
bool pass_shim_on() {
  constexpr std::string_view kName = "LD_PRELOAD=";
  constexpr std::string_view kOwnFolder = "/proc/self/";
  const char* given = std::getenv("LD_PRELOAD");
  std::string list = given == nullptr ? "" : given;
  if (list.starts_with(kOwnFolder)) {
    list.replace(0, kOwnFolder.size(), "/proc/" + std::to_string(::getpid()) + "/");
  }
  const std::string setting = std::string(kName) + list.substr(0, list.find(' '));
  auto& room = ledger->preload_setting;
  return setting.copy(room.data(), room.size() - 1) == setting.size() &&
         ::setenv("LD_PRELOAD", list.c_str(), 1) == 0;
}

}  // namespace

bool exists(int process) { return process < 0 || system_call(SYS_kill, process, 0) != -ESRCH; }

Slot* Ledger::claim_slot(int process) {
  for (int index = 0; index < kSlots; ++index) {
    Slot& slot = slots[index];
    int owner = slot.process;
    const bool is_free = owner == 0 || (owner != process && !slot.awaits_program && !exists(owner));
    if (is_free && slot.process.compare_exchange_strong(owner, process)) {
      slot.thread = 0;
      slot.spins = false;
      for (int used = slots_used; used <= index;) {
        slots_used.compare_exchange_strong(used, index + 1);
      }
      return &slot;
    }
  }
  return nullptr;
}

bool create_ledger() {
  const long file = system_call(SYS_memfd_create, "driftgate-ledger", MFD_CLOEXEC);
  if (file < 0 || system_call(SYS_ftruncate, file, sizeof(Ledger)) < 0 || !map_ledger(file)) {
    return false;
  }
  static_cast<void>(std::snprintf(ledger->ledger_setting.data(), ledger->ledger_setting.size(),
                                  "%s=/proc/%d/fd/%ld", kLedgerVariable, ::getpid(), file));
  return pass_shim_on() && ::putenv(ledger->ledger_setting.data()) == 0;
}

bool join_ledger(const char* const* environment) {
  const std::string_view name = kLedgerVariable;
  for (; *environment != nullptr; ++environment) {
    const std::string_view setting = *environment;
    if (setting.starts_with(name) && setting.size() > name.size() && setting[name.size()] == '=') {
      const long file = system_call(SYS_open, *environment + name.size() + 1, O_RDWR | O_CLOEXEC);
      const bool joined = file >= 0 && map_ledger(file);
      system_call(SYS_close, file);
      return joined;
    }
  }
  return false;
}

void note_loss(int process, const char* cause) {
  const int earlier = ledger->lost_by;
  if (earlier == 0 || (!exists(earlier) && exists(process))) {
    auto& text = ledger->lost_because;
    text[std::string_view(cause).copy(text.data(), text.size() - 1)] = '\0';
    ledger->lost_by = process;
  } else if (earlier != process && exists(process)) {
    ledger->lost_by = Ledger::kSeveral;
  }
}

void lose_track(const char* cause) {
  lost_here = true;
  note_loss(own_process_id(), cause);
}

bool has_lost_track() { return lost_here.load(std::memory_order_relaxed); }

}  // namespace driftgate::engine
