#include "core/protocol.h"
#include "core/text.h"
#include "report/format.h"
#include "report/table.h"
#include "support/check.h"
#include "support/shell.h"

namespace driftgate::test {

TEST_CASE("quantities show three digits, and counts all of theirs") {
  CHECK(report::quantity(0.25, "ns") == "0.25 ns");
  CHECK(report::quantity(999.7, "ns") == "1.00 us");
  CHECK(report::quantity(12'345'678, "ns") == "12.3 ms");
  CHECK(report::quantity(1.5e12, "ns") == "1500 s");
  CHECK(report::quantity(-123'456, "instructions") == "-123,456");
  CHECK(report::quantity(1.125, "allocations") == "1.12");
  CHECK(report::quantity(4.1e9, "flops/s") == "4.10 GFLOP/s");
  CHECK(report::change(900e3, 1.1e6, "ns") == "+22.2%");
  CHECK(report::change(0, 2, "allocations") == "+2");
}

TEST_CASE("columns line up, in any script") {
  report::Table table({"name", ">n"});
  table.add({"größe", "1"});
  table.add({"x", "100"});
  CHECK(table.text() == "  name     n\n  größe    1\n  x      100\n");
}

TEST_CASE("a user's text stays text in Markdown") {
  CHECK(report::markdown_text("view/as_strided/n=64") == "view/as_strided/n=64");
  CHECK(report::markdown_text("_add_") == "`_add_`");
  CHECK(report::markdown_text("<b>@all\n#1") == "`<b>@all #1`");
  CHECK(report::markdown_text("see www.example.com") == "`see www.example.com`");
  CHECK(report::markdown_text("a``b") == "``` a``b ```");
  CHECK(report::markdown_block("```\nx") == "``````\n```\nx\n``````\n");
  report::Table table({"name", ">n"});
  table.add({"operator||", "1"});
  CHECK(table.markdown() == "| name | n |\n|---|--:|\n| `operator`&#124;&#124; | 1 |\n");
}

TEST_CASE("a quoted word reaches a program unchanged") {
  const Shell shell;
  for (const std::string word : {"", "a b", "it's", "$(id) `id` \\ \" * ; é", "~", "plain/x=1"}) {
    CHECK(shell.must("printf '<%s>' " + shell_quote(word)) == "<" + word + ">");
  }
}

TEST_CASE("a case's name stands for its tests, and only * is special") {
  CHECK(matches_case("mm", "mm/n=1/device=cpu"));
  CHECK(matches_case("*/n=1", "mm/n=1/device=cpu"));
  CHECK(matches_case("mm[1,2]?", "mm[1,2]?"));
  CHECK_FALSE(matches_case("mm", "mm/batched"));
  CHECK_FALSE(matches_case("mm[1]", "mm1"));
}

TEST_CASE("a protocol message is one line, whatever its text") {
  const std::string line = protocol::encode(protocol::Failure{"two\nlines \xff"});
  CHECK(line.find('\n') == line.size() - 1);
  CHECK(std::get<protocol::Failure>(protocol::decode_reply(line)).message == "two\nlines \uFFFD");
  CHECK_THROWS_WITH(protocol::decode_reply(R"({"type":"shrug"})"), has("shrug"));
  CHECK_THROWS_WITH(protocol::decode_request("{"), has("malformed"));
}

}  // namespace driftgate::test
