#include "worker/count/isolation.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace driftgate::worker {
namespace {

void protect_shared_memory(const void* own) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.compare(line.find(' '), 5, " rw-s") != 0) {
      continue;
    }
    void* begin = nullptr;
    void* end = nullptr;
    char dash = 0;
    if (std::istringstream(line) >> begin >> dash >> end && begin != own) {
      ::mprotect(begin,
                 static_cast<std::size_t>(static_cast<char*>(end) - static_cast<char*>(begin)),
                 PROT_READ);
    }
  }
}

void allow_only_private_calls() {
  std::vector<sock_filter> filter{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const std::uint32_t call :
       {SYS_brk, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munmap, SYS_madvise, SYS_futex,
        SYS_clock_gettime, SYS_gettimeofday, SYS_getrusage, SYS_getrandom, SYS_getpid, SYS_gettid,
        SYS_sched_getaffinity, SYS_sched_yield, SYS_rt_sigprocmask, SYS_exit_group}) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP));
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  ::prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
  ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

}  // namespace

void isolate_copy(const void* own) {
  for (const int signal : {SIGSYS, SIGSEGV}) {
    static_cast<void>(std::signal(signal, [](int /*signal*/) { ::_exit(1); }));
  }
  protect_shared_memory(own);
  allow_only_private_calls();
}

}  // namespace driftgate::worker
