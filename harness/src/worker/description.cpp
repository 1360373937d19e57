#include "worker/description.h"

#include <driftgate/counters.h>
#include <gnu/libc-version.h>

#include "worker/count/code_map.h"

// Each of these is defined only if its runtime is linked in.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __sanitizer_set_report_path(const char*);
[[gnu::weak]] void __ubsan_handle_add_overflow();
[[gnu::weak]] void __gcov_init();
[[gnu::weak]] void __llvm_profile_write_file();
[[gnu::weak]] void llvm_gcov_init();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace driftgate::worker {
namespace {

std::string instrumentation() {
  if (__sanitizer_set_report_path != nullptr || __ubsan_handle_add_overflow != nullptr) {
    return "a sanitizer build";
  }
  if (__gcov_init != nullptr || __llvm_profile_write_file != nullptr || llvm_gcov_init != nullptr) {
    return "a coverage build";
  }
  return "";
}

}  // namespace

std::unique_ptr<Gpu> open_gpu(const Build& build) {
  if (build.open_gpu == nullptr) {
    throw GpuAbsent("this executable was built without CUDA");
  }
  return build.open_gpu();
}

protocol::Description describe(const CaseSpec& spec, const Build& build) {
  protocol::Description out;
  out.spec = spec;
  if (const std::string kind = instrumentation(); !kind.empty()) {
    out.spec.unmeasurable = kind;
  }
  out.config = build.config;
  out.libraries = CodeMap().libraries();
  out.flavour = "notorch";
  out.toolchain = {{"compiler", build.compiler}, {"glibc", ::gnu_get_libc_version()}};
  if (build.framework != nullptr) {
    const Framework framework = build.framework();
    out.flavour = framework.flavour;
    out.toolchain["libtorch"] = framework.version;
  }
  for (const Trigger* trigger : triggers()) {
    out.counters.push_back(std::string("counter.") + trigger->name());
  }
  if (spec.on_gpu()) {
    try {
      const auto gpu = open_gpu(build);
      out.gpu_model = gpu->model();
      out.gpu_id = gpu->id();
      out.toolchain.merge(gpu->versions());
    } catch (const GpuAbsent& absent) {
      out.device_absent = absent.what();
    }
  }
  return out;
}

}  // namespace driftgate::worker
