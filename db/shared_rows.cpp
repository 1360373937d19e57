#include "db/shared_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/error.h"
#include "core/hash.h"
#include "core/json.h"

namespace driftgate::db {
namespace {

/// The entry for `key`, which is zero if it is new. The cache starts again when it is full.
template <class Cache>
typename Cache::mapped_type& entry(Cache& cache, const typename Cache::key_type& key) {
  constexpr std::size_t kMostEntries = 50'000;
  if (cache.size() > kMostEntries) {
    cache.clear();
  }
  return cache[key];
}

/// A gate that passes stops at one process, which cannot show by itself that a count repeats.
bool is_exact(const Measurement& now, const std::optional<Measurement>& baseline) {
  return now.exact() && (baseline ? baseline->exact() : now.samples.size() > 1);
}

}  // namespace

SharedRows::Table::Table(const Connection& connection, const char* name,
                         std::initializer_list<const char*> key)
    : find_(connection,
            fmt::format("SELECT id FROM {} WHERE {} IS ?", name, fmt::join(key, " IS ? AND "))),
      add_(connection,
           fmt::format("INSERT INTO {} ({}) VALUES ({}) RETURNING id", name, fmt::join(key, ", "),
                       fmt::join(std::string(key.size(), '?'), ", "))) {}

SharedRows::SharedRows(const Connection& connection)
    : add_commit_(connection,
                  "INSERT INTO commits (hash, first_seen) VALUES (?, ?) ON CONFLICT (hash) DO "
                  "UPDATE SET first_seen = min(first_seen, excluded.first_seen) RETURNING id"),
      checkouts_(connection, "checkouts", {"commit_id", "branch", "dirty"}),
      records_(connection, "records", {"hash", "json"}),
      series_(connection, "series", {"case_name", "metric", "machine", "unit"}),
      setups_(connection, "setups", {"toolchain_id", "method", "better", "exact"}) {}

std::int64_t SharedRows::checkout(const Revision& revision, Moment moment) {
  SeenCheckout& seen = entry(seen_checkouts_, {revision.commit, revision.branch, revision.dirty});
  if (seen.id == 0 || moment < seen.earliest) {
    const auto commit = revision.commit
                            ? std::optional(add_commit_.with(*revision.commit, moment).run())
                            : std::nullopt;
    seen = {checkouts_.id(commit, revision.branch, std::int64_t{revision.dirty ? 1 : 0}), moment};
  }
  return seen.id;
}

std::int64_t SharedRows::toolchain(const Toolchain& toolchain) {
  std::int64_t& id = entry(seen_toolchains_, toolchain);
  if (id == 0) {
    id = record(dump(toolchain, -1)).value_or(0);
  }
  return id;
}

std::int64_t SharedRows::series(const std::string& case_name, const StoredMetric& metric) {
  return series_.id(case_name, metric.metric, metric.machine, metric.unit);
}

std::optional<std::int64_t> SharedRows::record(const std::string& json) {
  if (json.empty()) {
    return std::nullopt;
  }
  const std::int64_t id = records_.id(static_cast<std::int64_t>(stable_hash(json)), json);
  if (bool& checked = entry(seen_records_, id); !checked) {
    if (!json.starts_with('{') || !Json::accept(json)) {
      throw Error("a record is not a JSON object");
    }
    checked = true;
  }
  return id;
}

std::int64_t SharedRows::setup(std::int64_t toolchain_id, const StoredMetric& metric,
                               const Records& records) {
  std::int64_t& id = entry(seen_setups_, {toolchain_id, records});
  if (id == 0) {
    const auto now = metric.measurement();
    const bool exact = now && is_exact(*now, metric.baseline_measurement());
    id = setups_.id(toolchain_id, now ? now->method : std::string(),
                    now ? std::optional(static_cast<std::int64_t>(now->better)) : std::nullopt,
                    std::int64_t{exact ? 1 : 0});
  }
  return id;
}

}  // namespace driftgate::db
