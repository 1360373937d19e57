#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/version.h>

#include "worker/backends.h"

namespace driftgate::worker {

Framework torch_framework() {
  return {DRIFTGATE_TORCH_FLAVOUR, TORCH_VERSION, [](int threads) {
            at::set_num_threads(threads);
            at::manual_seed(0);
          }};
}

}  // namespace driftgate::worker
