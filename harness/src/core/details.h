#pragma once

#include <map>
#include <string>
#include <vector>

namespace driftgate {

/// The launches of one kernel with one shape. Figures are for one call of the body.
struct KernelUse {
  std::string name;
  double launches = 0;
  double nanoseconds = 0;
  std::string grid;
  std::string block;
  int registers = 0;
};

/// One named range, by the host's clock or by the GPU's. Times are in nanoseconds.
struct RangeUse {
  std::string name;
  bool on_gpu = false;
  double count = 0;  ///< For one call of the body, as is the total.
  double total = 0;
  double least = 0;
  double most = 0;
};

/// One libtorch operator. Times are in nanoseconds, and all is for one call of the body.
struct OperatorUse {
  std::string name;
  double calls = 0;
  double own = 0;  ///< Without the operators that it calls.
  double total = 0;
};

/// What a body is made of: shown and stored, never gated.
struct Details {
  std::vector<KernelUse> kernels;
  std::vector<RangeUse> ranges;
  // The rest is there only on request.
  std::vector<OperatorUse> operators;
  /// Bytes of tensors: "held" before a call, and the "peak" of one call above that.
  std::map<std::string, double> memory;
  int threads_used = 0;
  std::vector<double> iterations;  ///< The time of each, in nanoseconds for one call.
};

}  // namespace driftgate
