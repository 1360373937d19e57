#include <ATen/ATen.h>
#include <driftgate/keep.h>

#include "bodies.h"

using driftgate::keep;

std::map<std::string, Unit (*)()> setups() {
  return {
      {"dispatch_add",
       []() -> Unit { return [x = at::randn({4, 4})](int /*number*/) { keep(x + 1); }; }},
      {"compute_mm",
       []() -> Unit { return [a = at::randn({64, 64})](int /*number*/) { keep(at::mm(a, a)); }; }},
      {"memory_sum",
       []() -> Unit {
         return [rows = at::ones({100, 60'000}).unbind()](int number) { keep(rows[number].sum()); };
       }},
      {"threaded_tanh",
       []() -> Unit {
         return [x = at::randn({80'000}), out = at::empty({80'000})](int /*number*/) mutable {
           at::tanh_out(out, x);
         };
       }},
      // The rule was tuned on recordings of the bodies above, and not on these.
      {"dispatch_views",
       []() -> Unit {
         return [x = at::randn({4, 4})](int number) {
           keep(x.t().unsqueeze(0).select(1, number % 4));
         };
       }},
      {"compute_softmax",
       []() -> Unit { return [x = at::randn({16, 256})](int /*number*/) { keep(x.softmax(1)); }; }},
      {"threaded_gemm",
       []() -> Unit {
         return [a = at::randn({160, 160})](int /*number*/) { keep(at::mm(a, a)); };
       }},
  };
}
