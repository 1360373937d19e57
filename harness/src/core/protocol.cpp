#include "core/protocol.h"

#include <array>
#include <nlohmann/json.hpp>

#include "core/error.h"

namespace driftgate {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CaseSpec, name, location, device, threads,
                                                interop_threads, cache, labels, thresholds,
                                                stale_limits, expected, metrics, extra_metrics,
                                                timeout_seconds, unmeasurable, problem)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelUse, name, launches, nanoseconds, grid, block, registers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RangeUse, name, on_gpu, count, total, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OperatorUse, name, calls, own, total)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Details, kernels, ranges, operators, memory, threads_used,
                                   iterations)

namespace protocol {

using nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by argument lookup.
void to_json(json& out, const List& /*message*/) { out = json::object(); }
void from_json(const json& /*in*/, List& /*message*/) {}
// NOLINTEND(misc-use-internal-linkage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Describe, case_name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, iterations, warm_up, sleep_before, sleep_between)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunPass, case_name, kind, metrics, explain, eager, layout_seed,
                                   takes_turns, planted, schedule, method, calls, preferred_calls,
                                   ceilings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Go, more, cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hello, version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Turn, phase, enough, cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, stage)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Listing, cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Description, spec, config, flavour, toolchain, gpu_model, gpu_id,
                                   counters, device_absent, libraries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sites, object, bias, addresses, counts, symbols)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calls, callers, callees, times, instructions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, metric, value, status, method, calls, samples, note,
                                   probes, turns, load, own_load, better, breakdowns, sites,
                                   call_graph, charged, in_children, may_see_time, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassResult, readings, work, details, libraries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, message)

namespace {

// In the order of the variants' alternatives.
constexpr std::array kRequestTypes{"list", "describe", "pass", "go"};
constexpr std::array kReplyTypes{"hello",  "progress", "listing", "description",
                                 "result", "failure",  "turn"};

template <class Variant>
using TypeNames = std::array<const char*, std::variant_size_v<Variant>>;

template <class Variant>
std::string encode_as(const Variant& message, const TypeNames<Variant>& types) {
  json out = std::visit([](const auto& alternative) { return json(alternative); }, message);
  out["type"] = types.at(message.index());
  // An exception's text need not be UTF-8.
  return out.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

template <class Variant, std::size_t Index = 0>
Variant alternative_from(const json& in, const TypeNames<Variant>& types) {
  if constexpr (Index == std::variant_size_v<Variant>) {
    throw Error("unknown protocol message " + in.at("type").dump());
  } else {
    if (in.at("type") == types[Index]) {
      return in.get<std::variant_alternative_t<Index, Variant>>();
    }
    return alternative_from<Variant, Index + 1>(in, types);
  }
}

template <class Variant>
Variant decode_as(std::string_view line, const TypeNames<Variant>& types) {
  try {
    return alternative_from<Variant>(json::parse(line), types);
  } catch (const json::exception& error) {
    throw Error(std::string("malformed protocol message: ") + error.what());
  }
}

}  // namespace

std::string encode(const Request& request) { return encode_as(request, kRequestTypes); }
std::string encode(const Reply& reply) { return encode_as(reply, kReplyTypes); }
Request decode_request(std::string_view line) { return decode_as<Request>(line, kRequestTypes); }
Reply decode_reply(std::string_view line) { return decode_as<Reply>(line, kReplyTypes); }

}  // namespace protocol
}  // namespace driftgate
