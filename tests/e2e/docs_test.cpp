// The manual's examples that name a file make one project.

#include <regex>

#include "core/file.h"
#include "e2e/project.h"
#include "support/check.h"

namespace driftgate::test {

TEST_CASE("the manual's examples build and gate") {
  const OutsideProject project;
  const std::string page = read_file(SOURCE_DIR "/docs/porting.md");
  const std::regex opening("```\\w+ file=(\\S+)\n");
  for (std::sregex_iterator block(page.begin(), page.end(), opening);
       block != std::sregex_iterator(); ++block) {
    const std::string rest = block->suffix();
    write_file(project.path("project/" + block->str(1)), rest.substr(0, rest.find("```")));
  }
  project.build();
  project.must("driftgate baseline refresh");
  CHECK_THAT(project.must("CI=1 ctest --test-dir build"),
             has("my_ops/swish/n=1024") && has("sort/n=64") && !has("Skipped"));
}

TEST_CASE("every link in the manual leads to a page and a heading that exist") {
  namespace fs = std::filesystem;
  std::vector<fs::path> pages(fs::directory_iterator(SOURCE_DIR "/docs"), {});
  pages.emplace_back(SOURCE_DIR "/README.md");
  const std::regex link(R"(\]\(([^)#:]*)(?:#([^)]+))?\))");
  for (const fs::path& page : pages) {
    const std::string text = fs::is_directory(page) ? "" : read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link);
         found != std::sregex_iterator(); ++found) {
      const fs::path target = found->str(1).empty() ? page : page.parent_path() / found->str(1);
      INFO(page << ": " << found->str());
      REQUIRE(fs::exists(target));
      if (const std::string anchor = found->str(2); !anchor.empty()) {
        const std::regex heading(
            "# `?" + std::regex_replace(anchor, std::regex("-"), "[-`,: ]+") + "`?\n",
            std::regex::icase);
        CHECK(std::regex_search(read_file(target), heading));
      }
    }
  }
}

}  // namespace driftgate::test
