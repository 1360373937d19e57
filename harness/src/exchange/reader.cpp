#include "exchange/reader.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "exchange/formats.h"
#include "exchange/loose_json.h"

namespace driftgate::exchange {
namespace {

constexpr std::size_t kMaxMiB = 256;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The lines of a stream, without blank ones.
class Lines {
 public:
  explicit Lines(std::FILE* in) : in_(in) {}

  /// Valid until the next call. Empty at the end.
  std::string_view next() {
    for (;;) {
      std::size_t end = buffer_.find('\n', start_);
      while (end == std::string::npos && std::feof(in_) == 0) {
        buffer_.erase(0, std::exchange(start_, 0));
        const std::size_t searched = buffer_.size();
        read_more();
        end = buffer_.find('\n', searched);
      }
      if (start_ >= buffer_.size()) {
        return {};
      }
      end = std::min(end, buffer_.size());
      last_start_ = std::exchange(start_, end + 1);
      ++number_;
      std::string_view line = std::string_view(buffer_).substr(last_start_, end - last_start_);
      line.remove_prefix(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
      if (!trim(line).empty()) {
        return trim(line);
      }
    }
  }

  /// The last line, and all after it.
  std::string_view rest() {
    while (std::feof(in_) == 0) {
      read_more();
    }
    return std::string_view(buffer_).substr(last_start_);
  }

  std::size_t number() const { return number_; }

 private:
  void read_more() {
    std::array<char, 65536> chunk{};
    buffer_.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), in_));
    if (std::ferror(in_) != 0) {
      throw system_failure("cannot read it");
    }
    if (buffer_.size() > (kMaxMiB << 20U)) {
      throw Error(fmt::format("one JSON text in it is larger than {} MiB", kMaxMiB));
    }
  }

  std::FILE* in_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t last_start_ = 0;
  std::size_t number_ = 0;
};

void refuse_unless_json(std::string_view first_line) {
  if (first_line.starts_with("SQLite format 3")) {
    throw Error("it is a database; `driftgate merge` takes those");
  }
  if (first_line.starts_with("\xFF\xFE") || first_line.starts_with("\xFE\xFF")) {
    throw Error("it is in UTF-16; save it as UTF-8");
  }
  if (!first_line.starts_with('{') && !first_line.starts_with('[')) {
    throw Error(
        "it does not start as JSON; the formats are driftgate's JSON Lines, Google Benchmark's "
        "--benchmark_out and NVBench's --json");
  }
}

/// By its look, so that a damaged first row gets the message for a row.
bool is_row(std::string_view first_line) {
  const auto has = [&](const char* key) { return first_line.contains(key); };
  return first_line.starts_with('{') &&
         (has(R"("case_name")") || (first_line.ends_with('}') && !has(R"("benchmarks")")));
}

std::string_view read_document(const Json& document, Intake& intake) {
  const Json& benchmarks = member(document, "benchmarks");
  if (document.contains("devices") && document.contains("benchmarks")) {
    read_nvbench(document, intake);
    return "NVBench";
  }
  if (benchmarks.is_array()) {
    read_google_benchmark(document, intake);
    return "Google Benchmark";
  }
  if (document.contains("case_name")) {
    read_row(document, intake);
    return "driftgate";
  }
  if (!document.is_array()) {
    throw Error(R"(it has neither a list of "benchmarks" nor a "case_name")");
  }
  for (std::size_t i = 0; i < document.size(); ++i) {
    try {
      read_row(document[i], intake);
    } catch (const Error& error) {
      throw Error(fmt::format("result {}: {}", i + 1, error.what()));
    }
  }
  return "driftgate";
}

}  // namespace

std::string_view read_results(std::FILE* in, const std::string& name, Intake& intake) {
  Lines lines(in);
  bool by_line = false;
  try {
    std::string_view line = lines.next();
    if (line.empty()) {
      return "empty";
    }
    refuse_unless_json(line);
    by_line = is_row(line);
    if (!by_line) {
      return read_document(parse_loosely(lines.rest()), intake);
    }
    for (; !line.empty(); line = lines.next()) {
      read_row(parse_loosely(line), intake);
    }
    return "driftgate";
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}{}: {}", name, by_line ? fmt::format(":{}", lines.number()) : "",
                            error.what()));
  }
}

}  // namespace driftgate::exchange
