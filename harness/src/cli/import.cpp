#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "cli/exchange_commands.h"
#include "cli/history_source.h"
#include "cli/project.h"
#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "db/batch.h"
#include "db/timestamp.h"
#include "exchange/reader.h"
#include "report/format.h"
#include "runner/interrupt.h"

namespace driftgate::cli {
namespace {

struct Imported {
  std::string file;
  std::string format = {};
  std::size_t results = 0;
  std::size_t added = 0;
  std::map<std::string, std::size_t> notes = {};
};

exchange::Origin checked(exchange::Origin origin, const std::filesystem::path& source) {
  if (!origin.date.empty() && !db::parse_timestamp(origin.date)) {
    throw Error(fmt::format("--date is '{}', not a date such as 2026-03-01 or 2026-03-01T14:30:00Z",
                            origin.date));
  }
  if (origin.commit.empty()) {
    return origin;
  }
  const auto resolved = ancestry_of(source).resolve(origin.commit);
  if (!resolved && origin.commit.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error(fmt::format("--commit is '{}', which is no hash, and git does not know it here",
                            origin.commit));
  }
  origin.commit = resolved.value_or(origin.commit);
  return origin;
}

Imported import_file(const std::string& file, const exchange::Origin& origin,
                     const db::Store& store, db::Batch& batch) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      file == "-" ? nullptr : std::fopen(file.c_str(), "re"), std::fclose);
  std::FILE* in = file == "-" ? stdin : opened.get();
  struct stat status{};
  if (in == nullptr || ::fstat(::fileno(in), &status) != 0) {
    throw system_failure("cannot read " + file);
  }
  Imported out{file == "-" ? "standard input" : file};
  const auto add = [&](const db::StoredRun& run) {
    runner::check_interrupt();
    out.results += run.metrics.size();
    out.added += batch.add(run);
  };
  // A copy of a file has another time, and must still be known for the same runs.
  const auto guess_date = [&](const std::string& uid) {
    db::Statement known(store.connection(), "SELECT recorded_at FROM runs WHERE uid = ?");
    return known.with(uid).next() ? known.text(0).value_or("")
                                  : db::format_timestamp(status.st_mtime * 1000);
  };
  exchange::Intake intake{origin, add, guess_date};
  out.format = exchange::read_results(in, out.file, intake);
  out.notes = std::move(intake.notes);
  return out;
}

std::string text_of(const std::vector<Imported>& files) {
  std::string out;
  for (const Imported& one : files) {
    out += fmt::format("{} ({}): {}, {} new\n", one.file, one.format,
                       report::counted(one.results, "result"), one.added);
    for (const auto& [note, count] : one.notes) {
      out += fmt::format("  {} {}\n", report::counted(count, "run"), report::printable(note));
    }
  }
  return out;
}

std::string json_of(const std::vector<Imported>& files) {
  Json out = Json::array();
  for (const Imported& one : files) {
    out.push_back({{"file", one.file},
                   {"format", one.format},
                   {"results", one.results},
                   {"added", one.added},
                   {"notes", one.notes}});
  }
  return dump(out) + "\n";
}

}  // namespace

int import_results(const CommonOptions& common, const ImportOptions& options) {
  const auto [manifest, settings] = open_project_or_folder(common);
  const exchange::Origin origin = checked(options.origin, manifest.source);
  const db::Store store = db::Store::open_or_create(settings.database);
  std::vector<Imported> files;
  try {
    db::Batch batch(store);
    for (const std::string& file : options.files) {
      files.push_back(import_file(file, origin, store, batch));
    }
    if (std::ranges::count(files, 0U, &Imported::results) == std::ssize(files)) {
      throw Error(
          std::string(trim("there are no results in\n" + report::indented(text_of(files), "  "))));
    }
    batch.commit();
  } catch (const Error& error) {
    runner::check_interrupt();
    throw Error(fmt::format("{}\nNothing was imported.", error.what()));
  }
  remember_order(store, manifest.source);
  fmt::print("{}", common.json ? json_of(files) : text_of(files));
  return 0;
}

}  // namespace driftgate::cli
