#include "report/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/format.h"
#include "report/table.h"

namespace driftgate::report {
namespace {

constexpr std::size_t kShownMembers = 8;

std::string name_of_place(const history::Place& place) {
  return place_name(*place.checkout, place.recorded);
}

std::string group_heading(const history::SuiteChanges& all, const history::ChangeGroup& group) {
  std::set<std::string_view> cases;
  std::set<std::string> marks;
  std::size_t worse = 0;
  for (const std::size_t member : group.members) {
    const history::SuiteChange& change = all.changes[member];
    cases.insert(change.series->case_name);
    worse += change.worse ? 1 : 0;
    if (!change.marks.empty()) {
      marks.insert(marks_text(change.marks));
    }
  }
  const history::Checkout& checkout = *group.at.checkout;
  std::string out = name_of_place(group.at);
  out += checkout.branch ? " on " + printable(*checkout.branch) : "";
  out += checkout.commit ? ", recorded " + short_time(group.at.recorded) : "";
  if (group.members.size() > 1) {
    out += fmt::format(": {} moved together, {} series for the worse and {} for the better",
                       counted(cases.size(), "case"), worse, group.members.size() - worse);
  }
  out += "\n";
  for (const std::string& mark : marks) {
    out += fmt::format("  The toolchain changed here: {}\n", mark);
  }
  return out;
}

std::string members_table(const history::SuiteChanges& all, const history::ChangeGroup& group,
                          std::size_t most) {
  Table table({">change", "", "case", "metric", ">before", ">after", "range", "machine"});
  const std::size_t shown = std::min(group.members.size(), most);
  for (const std::size_t member : std::span(group.members).first(shown)) {
    const history::SuiteChange& moved = all.changes[member];
    const history::SeriesName& series = *moved.series;
    table.add({change(moved.before, moved.after, series.unit), moved.worse ? "worse" : "better",
               series.case_name, series.metric, quantity(moved.before, series.unit),
               quantity(moved.after, series.unit),
               name_of_place(moved.good) + ".." + name_of_place(moved.bad), series.machine});
  }
  if (shown < group.members.size()) {
    table.add({"", "", fmt::format("and {} more", group.members.size() - shown)});
  }
  return table.text();
}

}  // namespace

std::string changes_text(const history::SuiteChanges& all, std::size_t most) {
  const std::string untold =
      all.too_short == 0
          ? ""
          : fmt::format("Too few points to tell in {} of them: a noisy series needs six.\n",
                        all.too_short);
  if (all.changes.empty()) {
    return fmt::format("No change in {} series.\n", all.series) + untold;
  }
  const std::size_t shown = most == 0 ? all.groups.size() : std::min(all.groups.size(), most);
  std::string out =
      fmt::format("{} at {} in {} series, largest first.\n", counted(all.changes.size(), "change"),
                  counted(all.groups.size(), "commit"), all.series);
  out += untold;
  bool cut = shown < all.groups.size();
  for (const history::ChangeGroup& group : std::span(all.groups).first(shown)) {
    out += "\n" + group_heading(all, group) +
           members_table(all, group, most == 0 ? SIZE_MAX : kShownMembers);
    cut = cut || (most != 0 && group.members.size() > kShownMembers);
  }
  return cut ? out + "\nThere are more; --top 0 shows them all.\n" : out;
}

void add_changes_json(JsonArray& out, const history::SuiteChanges& all, std::size_t most) {
  Json object = Json::object();
  for (const history::SuiteChange& change : all.changes) {
    if (most != 0 && change.group >= most) {
      continue;
    }
    const history::ChangeGroup& group = all.groups[change.group];
    set_series(object, *change.series);
    object["commit_hash"] = json_or_null(change.at.checkout->commit);
    object["branch"] = json_or_null(change.at.checkout->branch);
    object["recorded_at"] = db::format_timestamp(change.at.recorded);
    object["range_from"] = json_or_null(change.good.checkout->commit);
    object["range_to"] = json_or_null(change.bad.checkout->commit);
    object["before"] = json_number(change.before);
    object["after"] = json_number(change.after);
    object["size"] = change.size();
    object["worse"] = change.worse;
    object["toolchain_changes"] = marks_json(change.marks);
    object["group"] = change.group + 1;
    object["group_commit"] = json_or_null(group.at.checkout->commit);
    object["group_size"] = group.members.size();
    out.add(object);
  }
}

}  // namespace driftgate::report
