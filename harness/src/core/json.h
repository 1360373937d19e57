#pragma once

#include <filesystem>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>

#include "core/details.h"
#include "core/error.h"
#include "core/measurement.h"

namespace driftgate {

using Json = nlohmann::json;

/// Throws an Error with the file's name, and the line for a syntax error or a repeated key.
Json read_json(const std::filesystem::path& file);

/// `error`, which is about the content of a JSON file, with the file's name and, if known, the
/// line.
Error in_json_file(const std::filesystem::path& file, const std::exception& error);

/// Throws unless `object` is an object with no key but these. `where` names it in the message.
void allow_keys(const Json& object, std::initializer_list<std::string_view> keys,
                std::string_view where);

/// Text that is not UTF-8 is replaced, never refused. An indent of -1 gives one line.
std::string dump(const Json& value, int indent = 2);

/// A whole number is written without a fraction.
Json json_number(double value);

template <class T>
Json json_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// A measurement's value, or null.
inline Json json_value(const std::optional<Measurement>& measurement) {
  return measurement ? json_number(measurement->value()) : Json();
}

Json details_to_json(const Details& details);

/// Everything but the metric's name, which is the key or column that it is stored under.
Json measurement_to_json(const Measurement& measurement);
Measurement measurement_from_json(const std::string& metric, const Json& in);

}  // namespace driftgate
