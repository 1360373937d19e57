#pragma once

// Named counters, which prove that a code path ran and how often. This header needs C++17 and
// nothing else from driftgate, so product code can use it. Define DRIFTGATE_DISABLE to compile the
// three macros out.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace driftgate {

/// A count that only ever rises. DRIFTGATE_DEFINE_TRIGGER makes one.
class Trigger {
 public:
  /// Which way is better. With `Unchanged`, any change of the count fails the gate.
  enum Better : std::uint8_t { Unchanged, Lower, Higher };

  constexpr explicit Trigger(const char* name, Better better = Unchanged) noexcept
      : name_(name), better_(better) {}

  void bump(std::uint64_t amount = 1) noexcept {
    count_.fetch_add(amount, std::memory_order_relaxed);
  }

  std::uint64_t count() const noexcept { return count_.load(std::memory_order_relaxed); }
  const char* name() const noexcept { return name_; }
  Better better() const noexcept { return better_; }

 private:
  const char* name_;
  Better better_;
  std::atomic<std::uint64_t> count_{0};
};

namespace detail {

class TriggerEntry;

struct TriggerList {
  std::mutex mutex;
  TriggerEntry* first = nullptr;
};

extern "C" {
/// The dynamic linker gives every library of the process the same list.
[[gnu::visibility("default")]] inline TriggerList driftgate_triggers;
}

/// Keeps a trigger in the list for as long as its library is loaded.
class TriggerEntry {
 public:
  explicit TriggerEntry(const Trigger& trigger) noexcept : trigger_(&trigger) {
    const std::lock_guard<std::mutex> lock(driftgate_triggers.mutex);
    next_ = driftgate_triggers.first;
    driftgate_triggers.first = this;
  }
  TriggerEntry(const TriggerEntry&) = delete;
  TriggerEntry& operator=(const TriggerEntry&) = delete;
  ~TriggerEntry() {
    const std::lock_guard<std::mutex> lock(driftgate_triggers.mutex);
    TriggerEntry** link = &driftgate_triggers.first;
    while (*link != this) {
      link = &(*link)->next_;
    }
    *link = next_;
  }

  static std::vector<const Trigger*> all() {
    std::vector<const Trigger*> found;
    const std::lock_guard<std::mutex> lock(driftgate_triggers.mutex);
    for (const TriggerEntry* entry = driftgate_triggers.first; entry != nullptr;
         entry = entry->next_) {
      found.push_back(entry->trigger_);
    }
    return found;
  }

 private:
  const Trigger* trigger_;
  TriggerEntry* next_ = nullptr;
};

}  // namespace detail

/// Every trigger in the process, sorted by name. Throws std::logic_error if two share a name.
inline std::vector<const Trigger*> triggers() {
  std::vector<const Trigger*> all = detail::TriggerEntry::all();
  const auto before = [](const Trigger* left, const Trigger* right) {
    return std::string_view(left->name()) < right->name();
  };
  std::sort(all.begin(), all.end(), before);
  for (std::size_t i = 1; i < all.size(); ++i) {
    if (!before(all[i - 1], all[i])) {
      throw std::logic_error(std::string("the trigger '") + all[i]->name() + "' is defined twice");
    }
  }
  return all;
}

/// Throws std::out_of_range for an unknown name, and as `triggers` does.
inline const Trigger& find_trigger(std::string_view name) {
  for (const Trigger* trigger : triggers()) {
    if (trigger->name() == name) {
      return *trigger;
    }
  }
  throw std::out_of_range("there is no trigger '" + std::string(name) + "'");
}

/// Reads how far a trigger has risen since this object was made. Nothing is ever reset, so these
/// can nest and overlap.
class ScopedCounter {
 public:
  explicit ScopedCounter(const Trigger& trigger) : trigger_(&trigger), start_(trigger.count()) {}
  explicit ScopedCounter(std::string_view name) : ScopedCounter(find_trigger(name)) {}

  std::uint64_t increase() const { return trigger_->count() - start_; }

 private:
  const Trigger* trigger_;
  std::uint64_t start_;
};

}  // namespace driftgate

#ifdef DRIFTGATE_DISABLE

#define DRIFTGATE_DEFINE_TRIGGER(...) static_assert(true, "")
#define DRIFTGATE_DECLARE_TRIGGER(name) static_assert(true, "")
#define DRIFTGATE_TRIGGER(name) static_cast<void>(0)
#define DRIFTGATE_TRIGGER_BY(name, amount) static_cast<void>(sizeof(amount))

#else

// For other languages. Every library that includes this header exports both.
extern "C" {

/// Stores a trigger's count. Returns 0, or 1 for an unknown name, or 2 if two triggers share one.
[[gnu::used, gnu::visibility("default")]] inline int driftgate_counter_read(
    const char* name, std::uint64_t* count) noexcept {
  try {
    *count = driftgate::find_trigger(name).count();
    return 0;
  } catch (const std::out_of_range&) {
    return 1;
  } catch (const std::exception&) {
    return 2;
  }
}

/// The name of the trigger at `index` in sorted order. Null past the end, or if two share a name.
[[gnu::used, gnu::visibility("default")]] inline const char* driftgate_counter_name(
    std::size_t index) noexcept {
  try {
    return driftgate::triggers().at(index)->name();
  } catch (const std::exception&) {
    return nullptr;
  }
}
}

#define DRIFTGATE_DETAIL_TRIGGER(name, better, ...)                             \
  extern "C" {                                                                  \
  [[gnu::visibility("default")]] ::driftgate::Trigger driftgate_trigger_##name{ \
      #name, ::driftgate::Trigger::better};                                     \
  }                                                                             \
  static const ::driftgate::detail::TriggerEntry driftgate_entry_##name(driftgate_trigger_##name)

/// At namespace scope, in one source file: DRIFTGATE_DEFINE_TRIGGER(name), or with a second
/// argument, Lower or Higher, that says which way is better.
#define DRIFTGATE_DEFINE_TRIGGER(...) DRIFTGATE_DETAIL_TRIGGER(__VA_ARGS__, Unchanged, )

/// At namespace scope, wherever else the trigger is bumped, in any library.
#define DRIFTGATE_DECLARE_TRIGGER(name) \
  extern "C" [[gnu::visibility("default")]] ::driftgate::Trigger driftgate_trigger_##name

#define DRIFTGATE_TRIGGER(name) driftgate_trigger_##name.bump()
#define DRIFTGATE_TRIGGER_BY(name, amount) driftgate_trigger_##name.bump(amount)

#endif
