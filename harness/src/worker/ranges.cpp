#include "worker/ranges.h"

#include <driftgate/range.h>

#include <mutex>

namespace driftgate::worker {
namespace {

constexpr double kSamplingNs = 20e6;
constexpr int kMaxCalls = 100;

/// Receives the ranges of all threads while `listen` runs.
class Recorder {
 public:
  /// Without a clock, ranges are only announced.
  Recorder(Gpu* gpu, const Clock* clock) : gpu_(gpu), clock_(clock) {}

  void listen(const Work& work) {
    struct Listening {
      ~Listening() { switch_to(nullptr); }
    } const listening;
    switch_to(this);
    work();
  }

  bool heard_any() const { return heard_any_; }

  /// Adds the ranges that have ended to the table. On a GPU, this waits for them.
  void settle() {
    for (const Entry& entry : entries_) {
      if (entry.ended) {
        add(entry.name, false, entry.nanoseconds);
      }
      if (entry.stop) {
        add(entry.name, true, entry.stop->nanoseconds_since(*entry.start));
      }
    }
    first_entry_ += entries_.size();
    entries_.clear();
  }

  std::vector<RangeUse> per_call(int calls) {
    for (RangeUse& use : table_) {
      use.count /= calls;
      use.total /= calls;
    }
    return table_;
  }

 private:
  struct Entry {
    std::string name;
    std::unique_ptr<Mark> start = {};
    std::unique_ptr<Mark> stop = {};
    double nanoseconds = 0;
    bool ended = false;
  };

  static void switch_to(Recorder* recorder) {
    static constexpr detail::RangeHooks kHooks{enter, leave};
    const std::scoped_lock lock(mutex);
    current = recorder;
    detail::driftgate_range_hooks = recorder == nullptr ? nullptr : &kHooks;
  }

  static std::size_t enter(const char* name) {
    const std::scoped_lock lock(mutex);
    if (current == nullptr) {
      return SIZE_MAX;
    }
    current->heard_any_ = true;
    if (current->gpu_ != nullptr) {
      current->gpu_->push_range(name);
    }
    if (current->clock_ == nullptr) {
      return SIZE_MAX;
    }
    Entry& entry = current->entries_.emplace_back(Entry{name});
    entry.start = current->mark();
    entry.nanoseconds = (*current->clock_)();
    return current->first_entry_ + current->entries_.size() - 1;
  }

  /// A range on another thread may end after the call in which it began. It is then left out.
  static void leave(std::size_t number) {
    const std::scoped_lock lock(mutex);
    if (current == nullptr) {
      return;
    }
    if (const std::size_t at = number - current->first_entry_; at < current->entries_.size()) {
      Entry& entry = current->entries_[at];
      entry.nanoseconds = (*current->clock_)() - entry.nanoseconds;
      entry.ended = true;
      entry.stop = current->mark();
    }
    if (current->gpu_ != nullptr) {
      current->gpu_->pop_range();
    }
  }

  std::unique_ptr<Mark> mark() { return gpu_ == nullptr ? nullptr : gpu_->mark(); }

  void add(const std::string& name, bool on_gpu, double nanoseconds) {
    const auto [row, fresh] = rows_.try_emplace({name, on_gpu}, table_.size());
    if (fresh) {
      table_.push_back({name, on_gpu, 0, 0, nanoseconds, nanoseconds});
    }
    RangeUse& use = table_[row->second];
    use.count += 1;
    use.total += nanoseconds;
    use.least = std::min(use.least, nanoseconds);
    use.most = std::max(use.most, nanoseconds);
  }

  static inline std::mutex mutex;
  static inline Recorder* current = nullptr;

  Gpu* gpu_;
  const Clock* clock_;
  bool heard_any_ = false;
  std::size_t first_entry_ = 0;
  std::vector<Entry> entries_;
  std::map<std::pair<std::string, bool>, std::size_t> rows_;
  std::vector<RangeUse> table_;
};

}  // namespace

bool announce_ranges(Gpu* gpu, const Work& work) {
  Recorder recorder(gpu, nullptr);
  recorder.listen(work);
  return recorder.heard_any();
}

std::vector<RangeUse> time_ranges(const Subject& subject, const Clock& clock) {
  Recorder recorder(subject.gpu, &clock);
  int calls = 0;
  for (const double end = clock() + kSamplingNs; calls == 0 || (calls < kMaxCalls && clock() < end);
       ++calls) {
    subject.prepare();
    recorder.listen([&] { subject.body(1); });
    subject.finish();
    recorder.settle();
    subject.alive();
  }
  return recorder.per_call(calls);
}

}  // namespace driftgate::worker
