#pragma once

#include <optional>
#include <string>

#include "core/json.h"

namespace driftgate::exchange {

/// JSON as other programs write it: a bare `NaN`, `Infinity`, `nan` or `inf` is read as null.
/// Throws an Error that says what is wrong and where, without a file's name.
Json parse_loosely(std::string_view text);

/// An object's member, or null if it has none or is no object.
const Json& member(const Json& object, const char* key);

/// "" if the member is absent or null. Throws if it is not text.
std::string text_at(const Json& object, const char* key);

/// A number, which may be written as text. Nothing if it is absent, null or not finite. Throws if
/// it is anything else.
std::optional<double> number_at(const Json& object, const char* key);

/// `true` or 1; `false`, 0, null or absent. Throws if it is anything else.
bool flag_at(const Json& object, const char* key);

}  // namespace driftgate::exchange
