#include "worker/torch/model/values.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/jit_type.h>

#include <sstream>

#include "core/error.h"

namespace driftgate::model {
namespace {

constexpr int kMaxNesting = 100;
constexpr std::size_t kOutlineBytes = 300;

template <class Value>
std::string text_of(const Value& value) {
  std::ostringstream out;
  out << value;
  return out.str();
}

void gather(const Leaf& at, int depth, std::vector<Leaf>& leaves) {
  if (depth > kMaxNesting) {
    throw Error("a value is nested more than " + std::to_string(kMaxNesting) + " deep");
  }
  if (is_sequence(at.value)) {
    std::size_t number = 0;
    for (const c10::IValue& element : elements_of(at.value)) {
      const std::string key = std::to_string(number++);
      gather({at.path + "[" + key + "]", at.name + "_" + key, element}, depth + 1, leaves);
    }
  } else if (at.value.isGenericDict()) {
    for (const auto& entry : at.value.toGenericDict()) {
      const std::string key = text_of(entry.key());
      const std::string quoted = entry.key().isString() ? '"' + key + '"' : key;
      gather({at.path + "[" + quoted + "]", at.name + "_" + key, entry.value()}, depth + 1, leaves);
    }
  } else {
    leaves.push_back(at);
  }
}

void add_outline(const c10::IValue& value, std::string& out) {
  const auto add_all = [&](const auto& elements, const char* brackets, const auto& add) {
    out += brackets[0];
    const char* separator = "";
    for (auto element = elements.begin(); element != elements.end() && out.size() < kOutlineBytes;
         ++element) {
      out += std::exchange(separator, ", ");
      add(*element);
    }
    out += brackets[1];
  };
  if (value.isTensor()) {
    out += c10::toString(value.toTensor().scalar_type()) + text_of(value.toTensor().sizes());
  } else if (is_sequence(value)) {
    add_all(elements_of(value), value.isTuple() ? "()" : "[]",
            [&](const c10::IValue& element) { add_outline(element, out); });
  } else if (value.isGenericDict()) {
    add_all(value.toGenericDict(), "{}", [&](const auto& entry) {
      out += text_of(entry.key()) + ": ";
      add_outline(entry.value(), out);
    });
  } else {
    out += text_of(value);
  }
}

c10::IValue fitted_sequence(const c10::IValue& value, const c10::TypePtr& type,
                            c10::Device device) {
  std::vector<c10::IValue> elements = elements_of(value);
  const auto list = type->cast<c10::ListType>();
  const auto tuple = type->cast<c10::TupleType>();
  const bool fits_tuple = tuple && tuple->elements().size() == elements.size();
  const c10::TypePtr common = list ? list->getElementType() : c10::AnyType::get();
  for (std::size_t i = 0; i < elements.size(); ++i) {
    elements[i] = fitted(elements[i], fits_tuple ? tuple->elements()[i] : common, device);
  }
  if (fits_tuple && tuple->name()) {
    return c10::ivalue::Tuple::createNamed(std::move(elements), tuple);
  }
  if (fits_tuple || (!list && value.isTuple())) {
    return c10::ivalue::Tuple::create(std::move(elements));
  }
  c10::impl::GenericList out(common);
  for (c10::IValue& element : elements) {
    if (!element.type()->isSubtypeOf(*common)) {
      return list_of(elements_of(value));
    }
    out.push_back(std::move(element));
  }
  return out;
}

c10::IValue fitted_dict(const c10::IValue& value, const c10::TypePtr& type, c10::Device device) {
  const auto dict = type->cast<c10::DictType>();
  c10::impl::GenericDict out(dict ? dict->getKeyType() : c10::AnyType::get(),
                             dict ? dict->getValueType() : c10::AnyType::get());
  for (const auto& entry : value.toGenericDict()) {
    c10::IValue element = fitted(entry.value(), out.valueType(), device);
    if (!entry.key().type()->isSubtypeOf(*out.keyType()) ||
        !element.type()->isSubtypeOf(*out.valueType())) {
      return value;
    }
    out.insert(entry.key(), std::move(element));
  }
  return out;
}

}  // namespace

std::vector<Leaf> leaves_of(const c10::IValue& value) {
  std::vector<Leaf> leaves;
  gather({"", "", value}, 0, leaves);
  return leaves;
}

bool is_sequence(const c10::IValue& value) { return value.isList() || value.isTuple(); }

std::vector<c10::IValue> elements_of(const c10::IValue& value) {
  return value.isList() ? value.toListRef().vec() : value.toTupleRef().elements().vec();
}

c10::IValue list_of(const std::vector<c10::IValue>& elements) {
  c10::impl::GenericList list(c10::AnyType::get());
  for (const c10::IValue& element : elements) {
    list.push_back(element);
  }
  return list;
}

std::string outline(const c10::IValue& value) {
  std::string out;
  add_outline(value, out);
  return out.size() < kOutlineBytes ? out : out.substr(0, kOutlineBytes) + "...";
}

c10::IValue fitted(const c10::IValue& value, const c10::TypePtr& type, c10::Device device) {
  if (const auto optional = type->cast<c10::OptionalType>()) {
    return fitted(value, optional->getElementType(), device);
  }
  if (value.isTensor()) {
    return value.toTensor().to(device);
  }
  if (value.isInt() && type->kind() == c10::FloatType::Kind) {
    return static_cast<double>(value.toInt());
  }
  if (is_sequence(value)) {
    return fitted_sequence(value, type, device);
  }
  return value.isGenericDict() ? fitted_dict(value, type, device) : value;
}

}  // namespace driftgate::model
