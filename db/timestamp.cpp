#include "db/timestamp.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/error.h"

namespace driftgate::db {

namespace chrono = std::chrono;

namespace {

/// Takes a timestamp apart from the left.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool skip(std::string_view one_of) {
    const bool found = !rest_.empty() && one_of.contains(rest_.front());
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void expect(std::string_view one_of) { good_ = skip(one_of) && good_; }

  int number(std::size_t digits, int most) {
    int value = 0;
    good_ = good_ && leading_digits() >= digits;
    for (std::size_t i = 0; good_ && i < digits; ++i) {
      value = (10 * value) + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    good_ = good_ && value <= most;
    return value;
  }

  /// The digits of a fraction of a second.
  int milliseconds() {
    std::string digits(rest_.substr(0, leading_digits()));
    good_ = good_ && !digits.empty();
    rest_.remove_prefix(digits.size());
    digits.resize(3, '0');
    return std::stoi(digits);
  }

  bool ended() const { return rest_.empty(); }
  bool good() const { return good_; }

 private:
  std::size_t leading_digits() const {
    return std::min(rest_.find_first_not_of("0123456789"), rest_.size());
  }

  std::string_view rest_;
  bool good_ = true;
};

/// The time of day in UTC, which may lie outside the day.
chrono::milliseconds read_time(Fields& fields) {
  chrono::milliseconds time = chrono::hours(fields.number(2, 23));
  fields.expect(":");
  time += chrono::minutes(fields.number(2, 59));
  if (fields.skip(":")) {
    time += chrono::seconds(fields.number(2, 60));
    time += chrono::milliseconds(fields.skip(".,") ? fields.milliseconds() : 0);
  }
  if (const bool east = fields.skip("+"); east || fields.skip("-")) {
    chrono::minutes offset = chrono::hours(fields.number(2, 23));
    if (fields.skip(":") || !fields.ended()) {
      offset += chrono::minutes(fields.number(2, 59));
    }
    return east ? time - offset : time + offset;
  }
  fields.skip("Zz");
  return time;
}

}  // namespace

Moment now() {
  return chrono::floor<chrono::milliseconds>(chrono::system_clock::now().time_since_epoch())
      .count();
}

std::optional<Moment> parse_timestamp(std::string_view text) {
  Fields fields(text);
  const int year = fields.number(4, 9999);
  fields.expect("-");
  const int month = fields.number(2, 12);
  fields.expect("-");
  const auto date = chrono::year(year) / month / fields.number(2, 31);
  const auto time = fields.skip("Tt ") ? read_time(fields) : chrono::milliseconds(0);
  if (!fields.good() || !fields.ended() || !date.ok()) {
    return std::nullopt;
  }
  return (chrono::sys_days(date).time_since_epoch() + time).count();
}

Period parse_period(std::string_view since, std::string_view until) {
  const auto read = [](const char* flag, std::string_view text) {
    const auto moment = parse_timestamp(text);
    if (!moment) {
      throw Error(fmt::format("{} is '{}', not a date such as 2027-01-31 or 2027-01-31T09:30Z",
                              flag, text));
    }
    return *moment;
  };
  Period period;
  if (!since.empty()) {
    period.since = read("--since", since);
  }
  if (!until.empty()) {
    const bool whole_day = !until.contains(':');
    period.until = read("--until", until) +
                   (whole_day ? chrono::milliseconds(chrono::days(1)).count() - 1 : 0);
  }
  if (period.since > period.until) {
    throw Error(fmt::format("--since {} is later than --until {}", since, until));
  }
  return period;
}

std::string format_timestamp(Moment moment) {
  return fmt::format("{:%FT%T}Z",
                     chrono::sys_time<chrono::milliseconds>(chrono::milliseconds(moment)));
}

}  // namespace driftgate::db
