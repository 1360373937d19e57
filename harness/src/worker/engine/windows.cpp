#include "worker/engine/windows.h"

#include <unistd.h>

#include <algorithm>

#include "worker/engine/cache.h"
#include "worker/engine/tasks.h"
#include "worker/engine/threads.h"

namespace driftgate::engine {
namespace {

/// A thread or process that is not counted.
struct Outsider {
  int id;
  std::int64_t (*cpu_time)(int);
  std::int64_t at_opening;
};

struct WindowState {
  bool attribute;
  Thread* caller;  ///< Of all these functions. Null if it could not be attached.
  Scope scope;
  int waits_in_vain;
  Totals totals;
  std::uint64_t all_at_opening;
  std::uint64_t own_at_opening;
  std::uint64_t caller_at_opening;
  std::size_t outsider_count;
  std::array<Outsider, 1024> outsiders;
  std::array<std::uint64_t, kMaxBlocks> executions_at_opening;
  std::array<std::uint64_t, kMaxBlocks> executions;  ///< In modular arithmetic.
};

constinit WindowState* state = nullptr;

std::span<Outsider> outsiders() { return std::span(state->outsiders).first(state->outsider_count); }

void watch(int id, std::int64_t (*cpu_time)(int)) {
  if (state->outsider_count < state->outsiders.size()) {
    state->outsiders[state->outsider_count++] = {id, cpu_time, 0};
  }
}

std::uint64_t all_instructions() {
  std::uint64_t sum = 0;
  for (const Slot& slot : ledger->used_slots()) {
    sum += slot.total();
  }
  return sum;
}

std::span<Thread* const> threads_in_scope() {
  return state->scope == Scope::Everything ? all_threads() : std::span(&state->caller, 1);
}

/// Of this process.
std::uint64_t own_instructions() {
  std::uint64_t sum = 0;
  for (const Thread* thread : threads_in_scope()) {
    sum += thread->slot.total() - thread->inherited;
  }
  return sum;
}

/// Adds each block's executions so far to `sums`, `weight` times.
void add_executions(std::uint64_t* sums, std::uint64_t weight) {
  const std::size_t blocks = all_blocks().size();
  for (const Thread* thread : threads_in_scope()) {
    for (std::size_t block = 0; block < blocks; ++block) {
      sums[block] += weight * thread->executions[block];
    }
  }
}

/// Whether a thread is busy that does not spin for ever. With `give_up`, each busy one is taken to.
/// This also forgets the threads that were killed.
bool others_are_busy(bool give_up) {
  bool any = ledger->unborn > 0;
  for (Slot& slot : ledger->used_slots()) {
    int thread = slot.thread;
    if (thread == 0 || thread == state->caller->slot.thread) {
      continue;
    }
    const bool busy = is_busy(thread);
    slot.spins = busy && (slot.spins || give_up);
    any = any || (busy && !slot.spins);
    if (!busy && !slot.awaits_program && !exists(thread)) {
      slot.thread.compare_exchange_strong(thread, 0);
    }
  }
  return any;
}

std::uint64_t instructions_without_spinning() {
  std::uint64_t sum = 0;
  for (const Slot& slot : ledger->used_slots()) {
    sum += slot.spins ? 0 : slot.total();
  }
  return sum;
}

/// Visits, once, each child that has run a program in which the engine did not start.
template <class Visit>
void for_each_uncounted_program(Visit visit) {
  for (Slot& slot : ledger->used_slots()) {
    if (const int process = slot.process; slot.awaits_program.exchange(false)) {
      slot.thread = 0;
      visit(process);
    }
  }
}

void watch_if_alive(int process) {
  if (exists(process)) {
    watch_process(process);
  }
}

void check_that_nothing_escaped() {
  constexpr const char* kUncountedChild =
      "work was done by a child process that is linked statically, is setuid, or began before "
      "the case";
  for (const Outsider& outsider : outsiders()) {
    if (outsider.cpu_time(outsider.id) != outsider.at_opening) {
      note_loss(outsider.id,
                outsider.cpu_time == cpu_time_of_thread
                    ? "work was done by a thread that blocks even the C library's own signals"
                    : kUncountedChild);
    }
  }
  for_each_uncounted_program([&](int process) {
    note_loss(process, kUncountedChild);
    watch_if_alive(process);
  });
}

}  // namespace

bool prepare_windows(bool attribute) {
  state = reserve<WindowState>();
  if (state != nullptr) {
    state->attribute = attribute;
    state->caller = find_thread(own_thread_id());
  }
  return state != nullptr;
}

void watch_thread(int thread) { watch(thread, cpu_time_of_thread); }
void watch_process(int process) { watch(process, cpu_time_of_process); }

void settle() {
  // The pauses grow, to three seconds in all. Threads that keep handing work to each other are
  // never still, so after two such waits in vain the limit is 36 ms.
  const unsigned rounds = state->waits_in_vain < 2 ? 265 : 60;
  for (unsigned round = 0; round <= rounds && !has_lost_track(); ++round) {
    // One thread may wake another after that has been looked at, so all must have stood still.
    const std::uint64_t before = instructions_without_spinning();
    state->waits_in_vain += round == rounds ? 1 : 0;
    if (!others_are_busy(round == rounds) && instructions_without_spinning() == before) {
      return;
    }
    ::usleep(round * round / 2);
  }
  ledger->unborn = 0;  // It was killed before it could say that it is there.
}

void open_window(Scope scope) {
  if (has_lost_track()) {
    return;
  }
  if (scope == Scope::Everything) {
    for_each_uncounted_program(watch_if_alive);
  }
  for (Outsider& outsider : outsiders()) {
    outsider.at_opening = outsider.cpu_time(outsider.id);
  }
  state->scope = scope;
  state->caller->replay_log();
  state->caller->has_read_clock = false;
  if (state->attribute) {
    std::fill_n(state->executions_at_opening.begin(), all_blocks().size(), 0);
    add_executions(state->executions_at_opening.data(), 1);
  }
  state->all_at_opening = all_instructions();
  state->own_at_opening = own_instructions();
  state->caller_at_opening = state->caller->slot.instructions;
  ledger->window += scope == Scope::Everything ? 1 : 0;
  shim::charged_here = 0;  // It would be added as this function returns.
}

void close_window(std::int64_t weight) {
  if (!has_lost_track() && !is_in_cache(address_of(__builtin_return_address(0)))) {
    lose_track("the body has jumped out of the code that is counted");
  }
  if (has_lost_track()) {
    return;
  }
  Totals& totals = state->totals;
  if (state->scope == Scope::Everything) {
    settle();
    state->caller->replay_log();
    ++ledger->window;
    check_that_nothing_escaped();
  }
  const auto own = static_cast<std::int64_t>(own_instructions() - state->own_at_opening);
  totals.instructions += weight * own;
  if (state->scope == Scope::Everything) {
    const std::uint64_t all = all_instructions() - state->all_at_opening;
    const std::int64_t in_children =
        std::max<std::int64_t>(static_cast<std::int64_t>(all) - own, 0);
    totals.instructions += weight * in_children;
    totals.in_children += weight * in_children;
    totals.may_see_time |= state->caller->has_read_clock ||
                           all != state->caller->slot.instructions - state->caller_at_opening;
  }
  if (state->attribute) {
    const auto factor = static_cast<std::uint64_t>(weight);
    add_executions(state->executions.data(), factor);
    for (std::size_t block = 0, blocks = all_blocks().size(); block < blocks; ++block) {
      state->executions[block] -= factor * state->executions_at_opening[block];
    }
  }
}

void clear_windows() {
  state->totals = {};
  std::ranges::fill(ledger->system_calls, 0);
  // A process that has come and gone takes nothing from later windows.
  if (int process = ledger->lost_by; process != 0 && !has_lost_track() && !exists(process)) {
    ledger->lost_by.compare_exchange_strong(process, 0);
  }
  if (!state->attribute || has_lost_track()) {
    return;
  }
  std::fill_n(state->executions.begin(), all_blocks().size(), 0);
  for (Thread* thread : all_threads()) {
    for (CallGraph::Edge& edge : thread->calls.edges()) {
      edge.times = edge.instructions = 0;
    }
  }
}

const Totals& totals() {
  Totals& out = state->totals;
  std::ranges::copy(ledger->system_calls, out.system_calls.begin());
  out.may_see_time |= std::ranges::any_of(out.system_calls, [](auto made) { return made != 0; });
  out.executed = all_instructions();
  out.cache_used = cache_exists() ? static_cast<double>(cache_used()) / kFullCache : 0;
  out.lost = ledger->lost_by != 0 ? ledger->lost_because.data() : nullptr;
  return out;
}

void for_each_block(void (*visit)(void*, const CountedBlock&), void* context) {
  const std::span<const Block> blocks = all_blocks();
  for (std::size_t id = 1; id < blocks.size(); ++id) {
    if (const auto executions = static_cast<std::int64_t>(state->executions[id]); executions != 0) {
      visit(context, {blocks[id].address, blocks[id].bytes, blocks[id].instructions, executions});
    }
  }
}

void for_each_call(void (*visit)(void*, const CountedCall&), void* context) {
  for (Thread* thread : all_threads()) {
    for (const CallGraph::Edge& edge : thread->calls.edges()) {
      if (edge.times != 0) {
        visit(context,
              {all_blocks()[edge.caller].address, edge.callee, edge.times, edge.instructions});
      }
    }
  }
}

}  // namespace driftgate::engine
