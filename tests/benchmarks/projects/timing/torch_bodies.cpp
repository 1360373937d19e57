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
  };
}
