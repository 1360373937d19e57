// A worker that measures nothing: it reports what script.json says, and notes each pass in `log`.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <thread>

#include "core/channel.h"
#include "core/file.h"
#include "core/json.h"
#include "core/protocol.h"
#include "core/text.h"

namespace driftgate::test {
namespace {

class Script {
 public:
  protocol::Reply operator()(const protocol::List& /*request*/) const {
    protocol::Listing listing;
    for (const auto& entry : cases_.items()) {
      listing.cases.push_back(spec(entry.key()));
    }
    return listing;
  }

  protocol::Reply operator()(const protocol::Describe& request) const {
    const std::string& name = request.case_name;
    if (const std::string list = fact(name, "described_in"); !list.empty()) {
      std::ofstream(list, std::ios::app) << name + "\n";
    }
    protocol::Description out;
    out.spec = spec(name);
    out.config = "Release";
    out.flavour = "notorch";
    out.toolchain = {{"compiler", fact(name, "compiler", "GNU 15")}};
    out.gpu_model = fact(name, "gpu_model");
    out.device_absent = out.spec.on_gpu() && out.gpu_model.empty() ? "none is scripted" : "";
    return out;
  }

  protocol::Reply operator()(const protocol::Go& /*request*/) const {
    return protocol::Failure{"out of turn"};
  }

  protocol::Reply operator()(const protocol::RunPass& request) const {
    const std::string& name = request.case_name;
    const std::string kind =
        std::array{"once", "time", "count"}.at(static_cast<std::size_t>(request.kind));
    const auto turn = std::ranges::count(split(read_file("log"), '\n'), "begin " + kind);
    std::ofstream("log", std::ios::app) << "begin " + kind + "\n";
    // Long enough for another process to get in between, if the lock lets it.
    std::this_thread::sleep_for(std::chrono::milliseconds(
        fact(name, "hang").empty() ? std::stoi(fact(name, "milliseconds", "2")) : 600'000));
    protocol::PassResult result;
    std::vector<std::string> metrics = request.metrics;
    if (const std::string late = fact(name, "late_counter");
        kind == "count" && !late.empty() && !std::ranges::contains(metrics, late)) {
      metrics.push_back(late);
    }
    for (const std::string& metric : metrics) {
      if (metric != fact(name, "omit")) {
        auto& added =
            result.readings.emplace_back(reading(name, metric, static_cast<std::size_t>(turn)));
        added.value *= 1 + request.planted;
        added.turns = {added.value};
        added.load = reading(name, "load", static_cast<std::size_t>(turn)).value;
      }
    }
    std::ofstream("log", std::ios::app) << "end " + kind + "\n";
    if (const std::string message = fact(name, "fail"); !message.empty()) {
      return protocol::Failure{message};
    }
    return result;
  }

 private:
  std::string fact(const std::string& name, const char* key, const char* otherwise = "") const {
    return cases_.at(name).at("facts").value(key, otherwise);
  }

  CaseSpec spec(const std::string& name) const {
    CaseSpec out;
    out.name = name;
    out.location = "script.json:1";
    out.device = fact(name, "device", "cpu");
    out.unmeasurable = fact(name, "unmeasurable");
    out.threads = std::stoi(fact(name, "threads", "1"));
    out.metrics = split(fact(name, "metrics"), ',');
    if (const std::string threshold = fact(name, "threshold"); !threshold.empty()) {
      out.thresholds["*"] = threshold;
    }
    return out;
  }

  protocol::Reading reading(const std::string& name, const std::string& metric,
                            std::size_t turn) const {
    const Json figures = cases_.at(name).at("figures").value(metric, Json());
    protocol::Reading out;
    out.metric = metric;
    out.value = figures.empty() ? 0 : figures.at(turn % figures.size()).get<double>();
    out.method = "scripted";
    out.calls = 1;
    if (metric == "time") {
      out.probes[kClockProbe] = std::stod(fact(name, "probe", "100"));
    }
    if (figures.empty() || metric == fact(name, "unavailable")) {
      out.status = protocol::ReadingStatus::Unavailable;
      out.note = "the script says so";
    }
    return out;
  }

  Json cases_ = read_json("script.json");
};

void serve(const char* socket) {
  Channel channel{Descriptor(std::stoi(socket == nullptr ? "" : socket))};
  const Script script;
  channel.send(protocol::encode(protocol::Hello{}));
  while (const auto line = channel.receive()) {
    const protocol::Request request = protocol::decode_request(*line);
    channel.send(protocol::encode(std::visit(script, request)));
    if (std::holds_alternative<protocol::RunPass>(request)) {
      return;
    }
  }
}

}  // namespace
}  // namespace driftgate::test

int main() {
  try {
    driftgate::test::serve(std::getenv(driftgate::protocol::kSocketVariable));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
