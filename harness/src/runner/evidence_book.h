#pragma once

#include <map>
#include <string>

#include "core/details.h"
#include "core/protocol.h"
#include "gate/rules.h"

namespace driftgate::runner {

/// What the processes of one test have reported so far.
class EvidenceBook {
 public:
  gate::Evidence& operator[](const std::string& metric) { return evidence_[metric]; }
  const std::map<std::string, gate::Evidence>& all() const { return evidence_; }

  /// One more sample of a metric, or the reason why there is none. Breakdowns are kept from the
  /// first process that has them.
  void add(const protocol::Reading& reading);

  /// Every reading, and what else the pass found out.
  void add(const protocol::PassResult& result);

  /// Goes with the last sample of a paired time.
  void add_ratio(const std::string& metric, double ratio);

  /// "bytes", "items" or "flops" for each call.
  const std::map<std::string, double>& work() const { return work_; }
  const Details& details() const { return details_; }

 private:
  std::map<std::string, gate::Evidence> evidence_;
  std::map<std::string, double> work_;
  Details details_;
};

}  // namespace driftgate::runner
