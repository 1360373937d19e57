#pragma once

#include <ATen/core/ivalue.h>

#include <string>
#include <vector>

namespace driftgate::model {

/// A tensor or a plain value, somewhere in nested lists, tuples and dicts.
struct Leaf {
  std::string path;  ///< `[0]["boxes"]`
  std::string name;  ///< `_0_boxes`
  c10::IValue value;
};

/// In order.
std::vector<Leaf> leaves_of(const c10::IValue& value);

bool is_sequence(const c10::IValue& value);
/// Of a list or a tuple.
std::vector<c10::IValue> elements_of(const c10::IValue& value);
c10::IValue list_of(const std::vector<c10::IValue>& elements);

/// `(float[1, 3], [int64[5], 0.5])`, cut short if it is long.
std::string outline(const c10::IValue& value);

/// The same value with its tensors on `device`, and its containers of the types that `type` has.
/// Python's carry none. What does not fit is left for the model to refuse.
c10::IValue fitted(const c10::IValue& value, const c10::TypePtr& type, c10::Device device);

}  // namespace driftgate::model
