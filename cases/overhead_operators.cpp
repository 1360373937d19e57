// What libtorch itself costs for one operator. The tensors are tiny, so that the kernel hardly
// counts.

#include <ATen/ATen.h>
#include <driftgate/driftgate.h>

using at::indexing::Ellipsis;
using at::indexing::None;
using at::indexing::Slice;

namespace {

/// Ones, so that in-place products never sink into slow denormals.
struct Tensors {
  at::Tensor x = at::ones({4, 4});
  at::Tensor y = at::ones({4, 4});
  at::Tensor out = at::empty({4, 4});
  at::Tensor column = at::ones({4, 1});
  at::Tensor integers = at::ones({4, 4}, at::kInt);
  at::Tensor transposed = at::ones({4, 4}).t();
  at::Tensor random = at::randn({4, 4});
  at::Tensor cell = at::ones({1, 1, 1});
  at::Tensor other_cell = at::ones({1, 1, 1});
  at::Tensor rows = at::arange(2);
  at::TensorOptions full = at::dtype(at::kFloat).device(at::kCPU).layout(at::kStrided);
};

}  // namespace

/// A case whose body is one expression over the Tensors `t`.
#define OPERATOR(name, ...)                                         \
  DRIFTGATE_CASE(name, driftgate::Options().labels({"overhead"})) { \
    [[maybe_unused]] Tensors t;                                     \
    bench.run([&]() -> decltype(auto) { return __VA_ARGS__; });     \
  }

OPERATOR("empty/no_elements", at::empty({0}))
OPERATOR("empty/one_element", at::empty({1}))
OPERATOR("empty/blank_options", at::empty({0}, at::TensorOptions()))
OPERATOR("empty/full_options", at::empty({0}, t.full))
OPERATOR("empty/dtype_as_options", at::empty({0}, at::kFloat))
OPERATOR("empty/unpacked_blank", at::empty({0}, {}, {}, {}, {}, {}))
OPERATOR("empty/unpacked_dtype", at::empty({0}, at::kFloat, {}, {}, {}, {}))
OPERATOR("empty/unpacked_full", at::empty({0}, at::kFloat, at::kStrided, at::kCPU, false, {}))

OPERATOR("pointwise/add", t.x + 1)
OPERATOR("pointwise/add_function", at::add(t.x, t.y))
OPERATOR("pointwise/add_out", at::add_out(t.out, t.x, t.y))
OPERATOR("pointwise/add_scalar_in_place", t.x += 1)
OPERATOR("pointwise/add_in_place", t.x += t.y)
OPERATOR("pointwise/add_broadcast_in_place", t.x += t.column)
OPERATOR("pointwise/add_promoted_in_place", t.x += t.integers)
OPERATOR("pointwise/mul", t.x* t.y)
OPERATOR("pointwise/mul_function", at::mul(t.x, t.y))
OPERATOR("pointwise/mul_out", at::mul_out(t.out, t.x, t.y))
OPERATOR("pointwise/mul_scalar_in_place", t.x *= 1)
OPERATOR("pointwise/mul_in_place", t.x *= t.y)
OPERATOR("pointwise/mul_broadcast_in_place", t.x *= t.column)
OPERATOR("pointwise/mul_promoted_in_place", t.x *= t.integers)
OPERATOR("pointwise/equal_tensor", t.random == t.y)
OPERATOR("pointwise/equal_scalar", t.random == 1)

OPERATOR("movement/contiguous_already", t.x.contiguous())
OPERATOR("movement/contiguous_transposed", t.transposed.contiguous())
OPERATOR("movement/clone", t.x.clone())
OPERATOR("movement/copy", t.x.copy_(t.y))
OPERATOR("movement/zero", t.x.zero_())
OPERATOR("movement/uniform", t.x.uniform_())

OPERATOR("reduction/max", t.random.max())
OPERATOR("reduction/sum", t.random.sum())
OPERATOR("reduction/variance_of_columns", t.random.var(0))

OPERATOR("index/scalar_by_one_integer", t.cell.index_put_({0}, 1))
OPERATOR("index/scalar_by_two_integers", t.cell.index_put_({0, 0}, 1))
OPERATOR("index/scalar_by_three_integers", t.cell.index_put_({0, 0, 0}, 1))
OPERATOR("index/scalar_by_ellipsis", t.cell.index_put_({Ellipsis}, 1))
OPERATOR("index/scalar_by_slice", t.cell.index_put_({Slice()}, 1))
OPERATOR("index/scalar_by_none", t.cell.index_put_({None}, 1))
OPERATOR("index/scalar_by_false", t.cell.index_put_({false}, 1))
OPERATOR("index/scalar_by_true", t.cell.index_put_({true}, 1))

/// Assigns to a part of one tensor from the same part of another.
#define ASSIGNMENT(name, ...) \
  OPERATOR(name, t.cell.index_put_({__VA_ARGS__}, t.other_cell.index({__VA_ARGS__})))

ASSIGNMENT("index/tensor_by_one_integer", 0)
ASSIGNMENT("index/tensor_by_two_integers", 0, 0)
ASSIGNMENT("index/tensor_by_three_integers", 0, 0, 0)
ASSIGNMENT("index/tensor_by_ellipsis", Ellipsis)
ASSIGNMENT("index/tensor_by_slice", Slice())
ASSIGNMENT("index/tensor_by_none", None)
ASSIGNMENT("index/tensor_by_false", false)
ASSIGNMENT("index/tensor_by_true", true)
OPERATOR("index/rows_by_tensor", t.x.index({t.rows}))

OPERATOR("metadata/size", t.x.size(0))
OPERATOR("metadata/stride", t.x.stride(0))
OPERATOR("view/as_strided", t.x.as_strided({2, 3}, {4, 1}, 2))
OPERATOR("view/select", t.x.select(1, 1))
OPERATOR("view/unsqueeze", t.x.unsqueeze(0))
OPERATOR("view/flat", t.x.view({-1, 1}))
OPERATOR("view/transpose", t.x.t())
OPERATOR("view/reshape", t.x.reshape({16, 1}))

namespace {

/// `body` gets a tensor that was made in inference mode, and one that was not.
template <class Body>
void in_inference_mode(driftgate::Bench& bench, Body body) {
  const auto normal = at::ones({3, 3});
  const c10::InferenceMode mode;
  const auto inference = at::ones({3, 3});
  bench.run([&] { return body(inference, normal); });
}

}  // namespace

DRIFTGATE_CASE("inference_mode/view", driftgate::Options().labels({"overhead"})) {
  in_inference_mode(bench, [](const auto& x, const auto& /*normal*/) { return x.view({9}); });
}

DRIFTGATE_CASE("inference_mode/mul_in_place", driftgate::Options().labels({"overhead"})) {
  in_inference_mode(bench, [](const auto& x, const auto& /*normal*/) { return x.mul_(x); });
}

DRIFTGATE_CASE("inference_mode/add_normal_tensor", driftgate::Options().labels({"overhead"})) {
  in_inference_mode(bench, [](const auto& x, const auto& normal) { return x + normal; });
}
