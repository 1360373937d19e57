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
      {"threaded_gemm",
       []() -> Unit {
         return [a = at::randn({160, 160})](int /*number*/) { keep(at::mm(a, a)); };
       }},
      {"dispatch_cat",
       []() -> Unit {
         return [x = at::randn({2, 3})](int number) { keep(at::cat({x, x}, number % 2)); };
       }},
      {"compute_norm",
       []() -> Unit {
         return [x = at::randn({32, 384})](int /*number*/) { keep(at::layer_norm(x, {384})); };
       }},
      {"compute_erf",
       []() -> Unit { return [x = at::randn({6'000})](int /*number*/) { keep(x.erf()); }; }},
      {"threaded_rows",
       []() -> Unit {
         return [x = at::randn({192, 512})](int /*number*/) { keep(x.log_softmax(1)); };
       }},
      // The rule was fixed before these were written.
      {"dispatch_view",
       []() -> Unit {
         return [x = at::randn({6, 8})](int number) { keep(x.t().select(0, number % 8).clone()); };
       }},
      {"compute_variance",
       []() -> Unit { return [x = at::randn({16, 256})](int /*number*/) { keep(x.var(1)); }; }},
  };
}
