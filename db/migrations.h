#pragma once

#include <span>
#include <string_view>

namespace driftgate::db {

/// The SQL of `migrations/`, in order. A database's `user_version` is the number that it has had.
std::span<const std::string_view> migrations();

}  // namespace driftgate::db
