#include "worker/count/engine_counter.h"

#include <dlfcn.h>

#include <cstring>
#include <exception>
#include <numeric>
#include <span>

#include "core/error.h"
#include "core/measurement.h"
#include "worker/count/code_map.h"
#include "worker/count/loaded_shim.h"
#include "worker/count/system_call_names.h"

namespace driftgate::worker {
namespace {

const engine::Interface& loaded_engine() {
  loaded_shim();
  const void* found = ::dlsym(RTLD_DEFAULT, engine::kInterfaceSymbol);
  if (found == nullptr) {
    throw Error("the counting engine is for x86-64 only");
  }
  return *static_cast<const engine::Interface*>(found);
}

/// Not inlined or cloned, so that the body and the empty loop get the very same instructions.
// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes)
[[gnu::noipa]] void run_window(const engine::Interface& engine, engine::Scope scope,
                               detail::Loop loop, int calls, int weight) {
  engine.open(scope);
  for (; calls > 0; --calls) {
    loop(1);
  }
  engine.close(weight);
  keep(calls);  // The engine checks where `close` returns to, so that is no tail call.
}

/// Passes a lambda through one of the engine's plain function pointers.
template <class Item, class Visit>
void for_each(void (*iterate)(void (*)(void*, const Item&), void*), Visit visit) {
  iterate([](void* erased, const Item& item) { (*static_cast<Visit*>(erased))(item); }, &visit);
}

/// A PLT entry only jumps on, through a pointer that the loader has filled in.
std::uintptr_t behind_plt_entry(std::uintptr_t callee, const CodeMap& code) {
  constexpr std::string_view kLandingPad = "\xf3\x0f\x1e\xfa";  // endbr64
  constexpr std::string_view kJumpThroughPointer = "\xff\x25";  // jmp [rip + offset]
  if (!code.is_loaded(callee)) {
    return callee;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* at = reinterpret_cast<const char*>(callee);
  for (const std::string_view optional : {kLandingPad, std::string_view("\xf2")}) {
    at += std::ranges::equal(optional, std::span(at, optional.size())) ? optional.size() : 0;
  }
  if (!std::ranges::equal(kJumpThroughPointer, std::span(at, kJumpThroughPointer.size()))) {
    return callee;
  }
  std::int32_t offset = 0;
  std::memcpy(&offset, at += kJumpThroughPointer.size(), sizeof offset);
  std::memcpy(&callee, at + sizeof offset + offset, sizeof callee);
  return callee;
}

}  // namespace

void EngineCounter::follow_children() {
  if (!loaded_engine().follow_children()) {
    throw Error("the counting engine cannot get the shared memory that it needs");
  }
}

EngineCounter::EngineCounter(const Subject& subject, bool explain)
    : subject_(&subject), engine_(&loaded_engine()) {
  if (!engine_->start(explain)) {
    throw Error("the counting engine cannot get the memory that it needs");
  }
}

void EngineCounter::count(int calls) const {
  run_window(*engine_, engine::Scope::Everything, subject_->body, calls, 1);
}

void EngineCounter::subtract_overhead(int calls, int times) const {
  run_window(*engine_, engine::Scope::OwnInstructions, subject_->empty, calls, -times);
}

protocol::Reading EngineCounter::reading_of(const std::string& metric, std::int64_t total,
                                            int calls) const {
  if (const char* cause = totals().lost) {
    return unmeasured(metric, protocol::ReadingStatus::Failed,
                      std::string("the counter lost track: ") + cause);
  }
  return measured(metric, static_cast<double>(std::max<std::int64_t>(total, 0)) / calls,
                  protocol::kTranslation, calls);
}

protocol::Reading EngineCounter::instructions(const std::string& metric, int calls) const {
  protocol::Reading reading = reading_of(metric, totals().instructions, calls);
  reading.in_children = static_cast<double>(totals().in_children) / calls;
  return reading;
}

protocol::Reading EngineCounter::system_calls(int calls) const {
  const auto made = totals().system_calls;
  protocol::Reading reading = reading_of("syscalls", std::reduce(made.begin(), made.end()), calls);
  Breakdown& kinds = reading.breakdowns[kBySystemCall];
  for (std::size_t number = 0; number < made.size(); ++number) {
    if (made.at(number) != 0) {
      kinds[system_call_name(number)] = static_cast<double>(made.at(number)) / calls;
    }
  }
  return reading;
}

void EngineCounter::add_sites(protocol::Reading& reading, bool with_calls) const {
  if (reading.status != protocol::ReadingStatus::Measured) {
    return;
  }
  const CodeMap code;
  std::map<std::uintptr_t, std::int64_t> counts;
  std::int64_t charged = 0;
  for_each(engine_->for_each_block, [&](const engine::CountedBlock& block) {
    (block.bytes == 0 ? charged : counts[block.address]) += block.executions * block.instructions;
  });
  reading.charged = static_cast<double>(charged) / reading.calls;
  protocol::Calls& graph = reading.call_graph;
  if (with_calls) {
    for_each(engine_->for_each_call, [&](const engine::CountedCall& call) {
      counts.try_emplace(graph.callers.emplace_back(call.caller));
      counts.try_emplace(graph.callees.emplace_back(behind_plt_entry(call.callee, code)));
      graph.times.push_back(call.times);
      graph.instructions.push_back(call.instructions);
    });
  }
  reading.sites = code.locate(counts);
}

void EngineCounter::run_natively(const Work& work) const {
  std::exception_ptr thrown;
  auto guarded = [&] {
    try {
      work();
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  engine_->run_natively([](void* erased) { (*static_cast<decltype(guarded)*>(erased))(); },
                        &guarded);
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

}  // namespace driftgate::worker
