#pragma once

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/ones.h>
#include <driftgate/keep.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <latch>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#if AT_PARALLEL_OPENMP && !defined(_OPENMP)
#error "at::parallel_for runs on one thread unless OpenMP is on; link OpenMP::OpenMP_CXX"
#endif

namespace driftgate {

/// Work for both of libtorch's pools. Each inner node of a binary tree launches its two children on
/// the inter-op pool, and each leaf spreads its items over the intra-op pool.
class TaskTree {
 public:
  static constexpr int kMaxDepth = 24;

  /// It has 2 to the `depth` leaves, each of which calls `item` so many times.
  TaskTree(int depth, std::int64_t items, std::function<void()> item)
      : depth_(depth), items_(items), item_(std::move(item)) {
    if (depth < 0 || depth > kMaxDepth || items < 1) {
      throw std::invalid_argument("a task tree needs a depth from 0 to " +
                                  std::to_string(kMaxDepth) + ", and one or more items");
    }
  }

  /// An item is one "add" or "mm" of two square tensors of `size` rows, which all tasks share.
  TaskTree(int depth, std::int64_t items, const std::string& task, std::int64_t size)
      : TaskTree(depth, items,
                 [multiplies = task == "mm", a = at::ones({size, size}),
                  b = at::ones({size, size})] { keep(multiplies ? a.mm(b) : a.add(b)); }) {
    if (task != "add" && task != "mm") {
      throw std::invalid_argument("a task tree's task is add or mm, not " + task);
    }
  }

  std::int64_t all_items() const { return items_ << depth_; }

  /// Returns when every leaf has ended. If any threw, so does this.
  void run() const {
    // Shared, because the last task is still inside the latch when the wait ends.
    const auto round = std::make_shared<Round>(std::ptrdiff_t{1} << depth_);
    launch(round, depth_);
    round->leaves.wait();
    if (round->failure) {
      std::rethrow_exception(round->failure);
    }
  }

 private:
  struct Round {
    explicit Round(std::ptrdiff_t count) : leaves(count) {}

    void fail() {
      std::call_once(failed, [this, error = std::current_exception()] { failure = error; });
    }

    std::latch leaves;
    std::once_flag failed;
    std::exception_ptr failure;
  };

  void launch(const std::shared_ptr<Round>& round, int levels) const {
    try {
      at::launch([this, round, levels] {
        if (levels == 0) {
          run_leaf(*round);
        } else {
          launch(round, levels - 1);
          launch(round, levels - 1);
        }
      });
    } catch (...) {
      round->fail();
      round->leaves.count_down(std::ptrdiff_t{1} << levels);
    }
  }

  void run_leaf(Round& round) const {
    try {
      at::parallel_for(0, items_, 1, [this](std::int64_t begin, std::int64_t end) {
        for (; begin < end; ++begin) {
          item_();
        }
      });
    } catch (...) {
      round.fail();
    }
    round.leaves.count_down();
  }

  int depth_;
  std::int64_t items_;
  std::function<void()> item_;
};

}  // namespace driftgate
