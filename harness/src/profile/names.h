#pragma once

#include <string>
#include <string_view>

namespace driftgate::profile {

/// The part of an instruction count that the shim charges by length.
inline constexpr const char* kChargedPart = "(mem* and str*, by length)";
inline constexpr const char* kChildProcesses = "(child processes)";
inline constexpr const char* kPltStubs = "(PLT stubs)";

/// A function's name, mangled or not, without its return type, template arguments, parameters and
/// compiler suffixes: `at::native::clone`. A lambda is `f::lambda`, however deep it lies
/// in `f`. Overloads and instantiations share a name, which keeps
/// it the same from build to build.
std::string readable_name(const std::string& symbol);

/// A GPU kernel's name. It keeps its template arguments, which are often all that tells two apart.
std::string kernel_name(const std::string& symbol);

/// One name for all the code without a symbol in `object`, which is empty for generated code.
std::string unnamed_code(std::string_view object);

}  // namespace driftgate::profile
