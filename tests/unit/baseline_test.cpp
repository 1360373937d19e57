#include <random>
#include <regex>
#include <set>

#include "baseline/case_path.h"
#include "baseline/folder.h"
#include "core/file.h"
#include "support/check.h"
#include "support/records.h"

namespace driftgate::test {
namespace {

struct Stored {
  TemporaryFolder root;
  baseline::Folder folder{root.path()};
  baseline::Baseline original{"a/b", {{"compiler", "GNU 15"}}, {{"instructions", count_of(1.25)}}};
  std::string text;

  Stored() {
    original.metrics["time"] = time_of(1234.5);
    original.metrics["time"].probes[kClockProbe] = {1, 2};
    folder.save({{"machine", original}});
    text = read_file(folder.path_of("machine", "a/b"));
  }

  std::map<std::string, Measurement> load_as(const std::string& content) const {
    write_file(folder.path_of("machine", "a/b"), content);
    return folder.load("machine", "a/b").value_or(baseline::Baseline{}).metrics;
  }

  std::string edited(const char* from, const char* to) const {
    return std::regex_replace(text, std::regex(from), to);
  }
};

}  // namespace

TEST_CASE("ordinary names keep their spelling as paths") {
  CHECK(baseline::case_path("linalg/mm/n=512") == "linalg/mm/n=512.json");
  CHECK(baseline::case_path("a b/p=0.5") == "a%20b/p=0.5.json");
}

TEST_CASE("no name escapes the folder or collides with another") {
  const std::vector<std::string> pieces{
      "a", "/", ".", "..", ".json", "%", "%2E", " ", "\\", "é", std::string(150, 'x')};
  std::mt19937 random(3);
  std::map<std::string, std::string> name_of;
  std::set<std::string> folders;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string name;
    for (auto count = 1 + (random() % 4); count > 0; --count) {
      name += pieces[random() % pieces.size()];
    }
    const auto path = baseline::case_path(name);
    REQUIRE(path.is_relative());
    for (const auto& component : path) {
      REQUIRE_FALSE(component.string().starts_with('.'));
      REQUIRE(component.string().size() <= 255);
    }
    REQUIRE(name_of.emplace(path, name).first->second == name);
    folders.insert(path.parent_path());
  }
  for (const std::string& folder : folders) {
    REQUIRE_FALSE(name_of.contains(folder));
  }
}

TEST_CASE("a baseline reads back the same, however it was saved") {
  const Stored stored;
  CHECK(stored.load_as(stored.text) == stored.original.metrics);
  CHECK(stored.load_as(stored.edited("\n", "\r\n")) == stored.original.metrics);
  CHECK(stored.load_as("\xEF\xBB\xBF" + stored.text) == stored.original.metrics);
  CHECK(stored.load_as(stored.edited("\n *", "")) == stored.original.metrics);
  CHECK_FALSE(stored.folder.load("machine", "other"));
}

TEST_CASE("a damaged baseline is an error that names the cause") {
  const Stored stored;
  CHECK_THROWS_WITH(stored.load_as(stored.edited("  \"format", "<<<<<<< HEAD\n  \"format")),
                    has("b.json:3: unresolved merge conflict"));
  CHECK_THROWS_WITH(stored.load_as(""), has("b.json:1:"));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("\"format\": 1", "\"format\": 2")),
                    has("upgrade"));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("samples", "sample")),
                    has("unknown key \"sample\""));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("\"ns\"", "\"us\"")), has("measured in ns"));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("1\\.25", "-1")), has("negative"));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("a/b", "c")), has("baseline of 'c'"));
  CHECK_THROWS_WITH(stored.load_as(stored.edited("\"time\": ", "\"instructions\": ")),
                    has("twice"));
  CHECK_THROWS_WITH(stored.load_as(std::string(100'000, '[')), has("nested"));
}

TEST_CASE("a baseline keeps a short breakdown with the right total") {
  Stored stored;
  for (int i = 1; i <= 500; ++i) {
    stored.original.metrics["instructions"].breakdowns[kByFunction]["f" + std::to_string(i)] = i;
  }
  stored.folder.save({{"machine", stored.original}});
  auto parts = baseline::read_baseline(stored.folder.path_of("machine", "a/b"))
                   .metrics.at("instructions")
                   .breakdowns.at(kByFunction);
  CHECK(parts.size() == 65);
  CHECK(parts["f437"] == 437);
  CHECK(parts[kOtherParts] == 436.0 * 437 / 2);
}

}  // namespace driftgate::test
