#include "oracle/comparison.h"

#include <cstdlib>
#include <format>
#include <map>
#include <span>

#include "oracle/preloaded.h"
#include "worker/engine/decoder.h"

namespace driftgate::test {
namespace {

template <bool Attribute>
void start_engine(Trace& /*trace*/) {
  if (!real_engine().follow_children() || !real_engine().start(Attribute)) {
    std::abort();
  }
}

void add_block(void* erased, const engine::CountedBlock& block) {
  Trace& trace = *static_cast<Trace*>(erased);
  if (block.bytes == 0) {
    trace.add(Trace::kCharges, block.executions);
    return;
  }
  Address address = block.address;
  for (std::uint32_t done = 0; done < block.instructions; ++done) {
    trace.add(address, block.executions);
    if (!trace.rewritten.contains(address)) {
      address += engine::decode(engine::pointer_to<const std::uint8_t>(address)).length;
    }
  }
}

void read_engine(Trace& trace) {
  const engine::Totals& totals = real_engine().totals();
  trace.total = totals.instructions;
  if (totals.lost != nullptr) {
    std::string_view(totals.lost).copy(trace.lost.data(), trace.lost.size() - 1);
  }
  real_engine().for_each_block(add_block, &trace);
}

std::string name_of(Address address) {
  Dl_info found{};
  if (::dladdr(engine::pointer_to<void>(address), &found) == 0) {
    return address == Trace::kCharges ? "the shim's charges" : std::format("{:#x}", address);
  }
  return std::format("{}+{:#x}", found.dli_fname, address - engine::address_of(found.dli_fbase));
}

std::string describe(const std::string& what, std::int64_t stepped, std::int64_t translated) {
  return stepped == translated
             ? ""
             : std::format("{}: {} stepped, {} translated\n", what, stepped, translated);
}

}  // namespace

Method translation(bool attribute) {
  return {attribute ? start_engine<true> : start_engine<false>, real_engine().open,
          real_engine().close, read_engine};
}

Method native() {
  return {[](Trace&) {}, [](engine::Scope) {}, [](std::int64_t) {}, [](Trace&) {}};
}

bool in_child_for(const Method& method, Trace& trace) {
  if (!in_child()) {
    return false;
  }
  const shim::Interface& shim = real_shim();
  shim.use_case_heap(false);
  method.prepare(trace);
  shim.use_case_heap(true);
  return true;
}

void end_child(const Method& method, Trace& trace) {
  method.close(1);
  method.finish(trace);
  trace.has_finished = true;
  ::_exit(0);
}

std::string differences(const Trace& stepped, const Trace& translated) {
  if (!stepped.has_finished || !translated.has_finished) {
    return translated.has_finished ? "the stepped child has died" : "the translated child has died";
  }
  if (translated.lost.front() != '\0') {
    return translated.lost.data();
  }
  std::string text = describe("in all", stepped.total, translated.total);
  if (translated.site_count == 0) {
    return text;
  }
  std::map<Address, std::array<std::int64_t, 2>> both;
  for (const Trace* trace : {&stepped, &translated}) {
    for (const Trace::Site& site : std::span(trace->sites).first(trace->site_count)) {
      both[site.address].at(trace == &stepped ? 0 : 1) = site.executions;
    }
  }
  constexpr std::size_t kEnoughText = 2000;
  for (const auto& [address, counts] : both) {
    if (counts[0] != counts[1] && text.size() < kEnoughText) {
      text += describe(name_of(address), counts[0], counts[1]);
    }
  }
  return text;
}

}  // namespace driftgate::test
