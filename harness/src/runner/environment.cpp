#include "runner/environment.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/error.h"
#include "core/text.h"

namespace driftgate::runner {
namespace {

constexpr std::array kSteeringPrefixes{"OMP_",    "KMP_",    "GOMP_",   "MKL_",
                                       "DNNL_",   "ONEDNN_", "MKLDNN_", "OPENBLAS_",
                                       "FBGEMM_", "ATEN_",   "LC_"};

// These settings make glibc choose the same code on every x86-64 CPU with AVX2, for the routines
// that the shim does not replace.
constexpr const char* kGlibcTunables =
    "glibc.cpu.hwcaps=-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL,-ERMS,-FSRM,-RTM,-FMA4"
    ":glibc.cpu.x86_non_temporal_threshold=0x400000"
    ":glibc.cpu.x86_rep_movsb_threshold=0x400000"
    ":glibc.cpu.x86_rep_stosb_threshold=0x400000";

}  // namespace

Environment on_allotted_gpu(Environment inherited) {
  const auto value_of = [&](const char* name) {
    return inherited.contains(name) ? inherited.at(name) : "";
  };
  const std::string allotted = value_of("CTEST_RESOURCE_GROUP_0_GPUS");  // "id:1,slots:1"
  const std::string listed = value_of("DRIFTGATE_GPUS");
  if (!allotted.starts_with("id:") && listed.empty()) {
    return inherited;
  }
  const std::string id = allotted.empty() ? "0" : allotted.substr(3, allotted.find(',') - 3);
  const auto gpus = split(listed.empty() ? value_of("CUDA_VISIBLE_DEVICES") : listed, ',');
  std::size_t index = 0;
  if (std::from_chars(id.data(), id.data() + id.size(), index).ptr != id.data() + id.size() ||
      (!gpus.empty() && index >= gpus.size())) {
    throw Error("CTest allotted the GPU '" + id + "', which is not the number of a visible one");
  }
  inherited["CUDA_VISIBLE_DEVICES"] = gpus.empty() ? id : gpus[index];
  return inherited;
}

Environment with_sleepy_pools(Environment inherited) {
  inherited["OMP_WAIT_POLICY"] = "PASSIVE";
  inherited["KMP_BLOCKTIME"] = "0";
  inherited["GOMP_SPINCOUNT"] = "0";
  return inherited;
}

Environment timing_environment(Environment inherited, int threads) {
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    inherited[name] = std::to_string(threads);
  }
  inherited.erase("OMP_THREAD_LIMIT");
  return inherited;
}

Environment counting_environment(Environment inherited, int threads, const Host& host) {
  std::erase_if(inherited, [](const auto& variable) {
    return std::ranges::any_of(
        kSteeringPrefixes, [&](const char* prefix) { return variable.first.starts_with(prefix); });
  });
  Environment pinned = with_sleepy_pools(timing_environment(std::move(inherited), threads));
  pinned["OMP_DYNAMIC"] = "FALSE";
  pinned["MKL_DYNAMIC"] = "FALSE";
  pinned["ATEN_CPU_CAPABILITY"] = host.instruction_set;
  // The C library works differently for each time zone and locale.
  pinned["TZ"] = "UTC0";
  pinned["LC_ALL"] = "C.UTF-8";
  pinned.erase("LANGUAGE");
  pinned["GLIBC_TUNABLES"] = kGlibcTunables;
  if (host.architecture == "x86_64") {
    const bool avx2 = host.instruction_set == "avx2";
    pinned["ONEDNN_MAX_CPU_ISA"] = avx2 ? "AVX2" : "SSE41";
    pinned["OPENBLAS_CORETYPE"] = avx2 ? "Haswell" : "Nehalem";
    pinned["FBGEMM_ENABLE_INSTRUCTIONS"] = "AVX2";
    // The one MKL branch that is honoured on every vendor's CPUs.
    pinned["MKL_CBWR"] = "COMPATIBLE";
  }
  return pinned;
}

}  // namespace driftgate::runner
