#include "runner/ci_checkout.h"

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"

namespace driftgate::runner {
namespace {

/// What a job is about.
struct Subject {
  std::string checkout;  ///< The commit that the CI system checks out by default.
  std::string head;
  std::string branch;
};

std::string text_at(const Json& object, const char* pointer) {
  const Json::json_pointer where(pointer);
  return object.contains(where) && object.at(where).is_string()
             ? object.at(where).get<std::string>()
             : "";
}

Json event_in(const std::string& file) {
  try {
    return read_json(file);
  } catch (const Error&) {
    return Json::object();  // A container may have the variable and not the file.
  }
}

/// Read from the object, because a shallow clone hides parents from every other command.
std::string second_parent(const Git& git) {
  const auto lines = split(git.line({"cat-file", "commit", "HEAD"}), '\n');  // The tree is first.
  constexpr std::string_view kParent = "parent ";
  return lines.size() > 2 && lines[2].starts_with(kParent) ? lines[2].substr(kParent.size()) : "";
}

Subject on_github(Environment& variables, const Git& git) {
  const std::string& checkout = variables["GITHUB_SHA"];
  const Json event = event_in(variables["GITHUB_EVENT_PATH"]);
  Subject subject{checkout, text_at(event, "/pull_request/head/sha"), variables["GITHUB_HEAD_REF"]};
  if (subject.head.empty() && subject.branch.empty()) {
    return {checkout, checkout,
            variables["GITHUB_REF_TYPE"] == "branch" ? variables["GITHUB_REF_NAME"] : ""};
  }
  if (variables["GITHUB_EVENT_NAME"] == "pull_request_target") {
    subject.checkout = subject.head;  // GITHUB_SHA is the base branch's there.
  } else if (subject.head.empty()) {
    subject.head = second_parent(git);
  }
  // A fork's "main" is not this repository's.
  if (text_at(event, "/pull_request/head/repo/full_name") !=
      text_at(event, "/pull_request/base/repo/full_name")) {
    subject.branch = text_at(event, "/pull_request/head/label");
  }
  return subject;
}

Subject on_gitlab(Environment& variables) {
  const std::string& checkout = variables["CI_COMMIT_SHA"];
  const std::string& head = variables["CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"];
  std::string branch = variables["CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"];
  if (const std::string& from = variables["CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"];
      from != variables["CI_MERGE_REQUEST_PROJECT_PATH"]) {
    branch = from + ":" + branch;
  }
  return {checkout, head.empty() ? checkout : head,
          branch.empty() ? variables["CI_COMMIT_BRANCH"] : branch};
}

}  // namespace

Revision as_named_by_ci(Revision revision, const Git& git) {
  Environment variables = current_environment();
  const Subject subject =
      variables["GITHUB_SHA"].empty() ? on_gitlab(variables) : on_github(variables, git);
  if (subject.head.empty() ||
      (revision.commit != subject.checkout && revision.commit != subject.head)) {
    return revision;
  }
  revision.commit = subject.head;
  if (!revision.branch && !subject.branch.empty()) {
    revision.branch = subject.branch;
  }
  return revision;
}

}  // namespace driftgate::runner
