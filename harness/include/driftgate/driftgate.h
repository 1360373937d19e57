#pragma once

#include <driftgate/bench.h>
#include <driftgate/keep.h>
#include <driftgate/options.h>
#include <driftgate/range.h>

#include <string>

namespace driftgate::detail {

struct Declaration {
  std::string name;
  Options options = {};
};

/// One use of DRIFTGATE_CASE. The declaration is evaluated after `main` starts, so it may use
/// other files' globals.
struct Registration {
  Declaration (*declare)();
  void (*function)(Bench&);
  const char* file;
  int line;
  bool optimised;
};

bool register_case(const Registration& registration) noexcept;

}  // namespace driftgate::detail

#ifdef __OPTIMIZE__
#define DRIFTGATE_DETAIL_OPTIMISED true
#else
#define DRIFTGATE_DETAIL_OPTIMISED false
#endif

#define DRIFTGATE_DETAIL_CASE(id, ...)                                                        \
  static void driftgate_case_##id(::driftgate::Bench& bench);                                 \
  [[maybe_unused]] static const bool driftgate_registered_##id =                              \
      ::driftgate::detail::register_case(                                                     \
          {[] { return ::driftgate::detail::Declaration{__VA_ARGS__}; }, driftgate_case_##id, \
           __FILE__, __LINE__, DRIFTGATE_DETAIL_OPTIMISED});                                  \
  static void driftgate_case_##id([[maybe_unused]] ::driftgate::Bench& bench)
#define DRIFTGATE_DETAIL_EXPAND(id, ...) DRIFTGATE_DETAIL_CASE(id, __VA_ARGS__)

/// DRIFTGATE_CASE(name) or DRIFTGATE_CASE(name, options), followed by a block that sets the case
/// up and calls `bench.run`.
#define DRIFTGATE_CASE(...) DRIFTGATE_DETAIL_EXPAND(__COUNTER__, __VA_ARGS__)
