#include <dlfcn.h>
#include <driftgate/counters.h>

#include <thread>

#include "support/check.h"

DRIFTGATE_DEFINE_TRIGGER(own);

namespace driftgate::test {

TEST_CASE("scoped counters nest, and miss nothing that other threads add") {
  const ScopedCounter outer("own");
  DRIFTGATE_TRIGGER_BY(own, std::uint64_t{1} << 40U);
  const ScopedCounter inner(find_trigger("own"));
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int i = 0; i < 100'000; ++i) {
          DRIFTGATE_TRIGGER(own);
        }
      });
    }
  }
  CHECK(inner.increase() == 400'000);
  CHECK(outer.increase() == (std::uint64_t{1} << 40U) + 400'000);
}

TEST_CASE("an unknown or a duplicate trigger is an error") {
  std::uint64_t count = 0;
  CHECK_THROWS_WITH(find_trigger("nope"), has("no trigger 'nope'"));
  CHECK(driftgate_counter_read("nope", &count) == 1);
  const Trigger twin("own");
  const detail::TriggerEntry entry(twin);
  CHECK_THROWS_WITH(triggers(), has("'own' is defined twice"));
  CHECK(driftgate_counter_read("own", &count) == 2);
}

TEST_CASE("a loaded library's C functions see every trigger of the process") {
  void* plugin = ::dlopen(COUNTED_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  REQUIRE(plugin != nullptr);
  const auto function = [&]<class Function>(Function* /*like*/, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(plugin, name));
  };
  const auto name_at = function(driftgate_counter_name, "driftgate_counter_name");
  CHECK(std::string(name_at(0)) == "own");
  CHECK(std::string(name_at(1)) == "plugin_calls");
  CHECK(name_at(2) == nullptr);

  reinterpret_cast<void (*)()>(::dlsym(plugin, "call_plugin"))();
  std::uint64_t count = 0;
  CHECK(function(driftgate_counter_read, "driftgate_counter_read")("plugin_calls", &count) == 0);
  CHECK(count == 1);
}

}  // namespace driftgate::test
