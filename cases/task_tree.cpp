// How libtorch's two thread pools scale, alone and together.

#include <driftgate/driftgate.h>
#include <driftgate/torch/task_tree.h>

namespace {

driftgate::Options tree(const char* task, int depth, int items, int size) {
  // The pool's queue allocates now and then, as the threads happen to meet.
  return driftgate::Options()
      .axis("task", {task})
      .axis("depth", {depth})
      .axis("items", {items})
      .axis("size", {size})
      .interop_threads({1, 2})
      .threads({1, 2})
      .threshold("allocations", "2%")
      .threshold("allocated_bytes", "2%");
}

void measure(driftgate::Bench& bench) {
  const driftgate::TaskTree tree(bench.axis<int>("depth"), bench.axis("items"),
                                 bench.axis<std::string>("task"), bench.axis("size"));
  bench.items(tree.all_items());
  bench.run([&] { tree.run(); });
}

}  // namespace

DRIFTGATE_CASE("task_tree", tree("add", 4, 64, 50)) { measure(bench); }
DRIFTGATE_CASE("task_tree", tree("mm", 3, 16, 50)) { measure(bench); }
