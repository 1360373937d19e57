#include "cli/history_source.h"

#include <fmt/format.h>

#include "report/format.h"
#include "runner/commit_order.h"

namespace driftgate::cli {

history::Ancestry ancestry_of(const std::filesystem::path& source) {
  const runner::CommitOrder order(source);
  return {.positions = [order](const auto& hashes) { return order.positions(hashes); },
          .resolve = [order](const std::string& name) { return order.resolve(name); },
          .ancestors = [order](const std::string& hash) { return order.ancestors(hash); }};
}

void remember_order(const db::Store& store, const std::filesystem::path& source) {
  if (runner::CommitOrder(source).is_complete()) {
    history::remember_order(store, ancestry_of(source));
  }
}

Error nothing_fits(const db::Store& store, const history::SeriesReader& reader,
                   const history::Filter& filter) {
  const std::string file = store.connection().file().string();
  if (reader.dirty_results() != 0) {
    return Error{fmt::format("{} has only runs of dirty trees that fit; --dirty shows them", file)};
  }
  if (!reader.names().empty()) {
    return Error{
        fmt::format("{} has {} series of '{}', but no figure on that branch or in that range", file,
                    reader.names().size(), filter.case_name)};
  }
  return Error{fmt::format("{} has no run of '{}'{}{}; `driftgate trend` lists its series", file,
                           filter.case_name,
                           filter.metric == "*" ? "" : " with the metric '" + filter.metric + "'",
                           filter.machine == "*" ? "" : " on '" + filter.machine + "'")};
}

void mention_dirty_results(const history::SeriesReader& reader) {
  if (reader.dirty_results() != 0) {
    static_cast<void>(std::fflush(stdout));
    fmt::print(stderr, "Left out: {} of dirty trees, which --dirty shows.\n",
               report::counted(reader.dirty_results(), "result"));
  }
}

}  // namespace driftgate::cli
