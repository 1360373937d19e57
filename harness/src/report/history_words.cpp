#include "report/history_words.h"

#include <fmt/format.h>

#include "report/format.h"

namespace driftgate::report {

std::string short_commit(const Revision& revision) {
  return printable(revision.commit.value_or("-").substr(0, 10)) + (revision.dirty ? "+dirty" : "");
}

std::string short_time(db::Moment moment) {
  const std::string whole = db::format_timestamp(moment);
  const std::size_t day = whole.find('T');
  return whole.substr(0, day) + " " + whole.substr(day + 1, 5);
}

std::string place_name(const Revision& revision, db::Moment recorded) {
  return revision.commit ? short_commit(revision) : short_time(recorded);
}

std::string marks_text(std::span<const history::Mark> marks) {
  std::string out;
  for (const history::Mark& mark : marks) {
    out += fmt::format("{}{} {} -> {}", out.empty() ? "" : ", ", mark.component, mark.before,
                       mark.after);
  }
  return printable(out);
}

Json marks_json(std::span<const history::Mark> marks) {
  Json out = Json::array();
  for (const history::Mark& mark : marks) {
    out.push_back({{"component", mark.component}, {"before", mark.before}, {"after", mark.after}});
  }
  return out;
}

void set_series(Json& object, const history::SeriesName& series) {
  object["case_name"] = series.case_name;
  object["metric"] = series.metric;
  object["machine"] = series.machine;
  object["unit"] = series.unit;
}

void JsonArray::add(const Json& element) {
  fmt::print(out_, "{}\n  {}", empty_ ? "[" : ",", dump(element, -1));
  empty_ = false;
}

void JsonArray::finish() const { fmt::print(out_, "{}]\n", empty_ ? "[" : "\n"); }

}  // namespace driftgate::report
