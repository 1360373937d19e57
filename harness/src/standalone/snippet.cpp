#include "standalone/snippet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/file.h"
#include "core/text.h"
#include "standalone/statements.h"

namespace driftgate::standalone {
namespace {

constexpr std::size_t kMaxLabelBytes = 200;

constexpr const char* kPreamble = R"(#include <driftgate/driftgate.h>

namespace driftgate::detail {
struct Kept {};
template <class T>
Kept operator,(Kept kept, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    keep(T(value));  // A copy, since keeping an element where it lies would not read it.
  } else {
    keep(value);
  }
  return kept;
}
}  // namespace driftgate::detail
)";

/// A user's text, which keeps its lines and columns wherever it is pasted.
class Pasted {
 public:
  Pasted(const std::string& text, const std::filesystem::path& own_file,
         const std::filesystem::path& origin)
      : file_(own_file), whole_(text), size_(text.size()) {
    std::string outer = origin.empty() || text.empty() ? "" : read_file(origin);
    for (auto at = outer.find(text, 1); !outer.empty() && at != std::string::npos;
         at = outer.find(text, at + 1)) {
      if (std::string_view("\"[\n").contains(outer[at - 1]) &&
          std::string_view("\"]").contains(outer[at + size_])) {
        file_ = origin;
        whole_ = std::move(outer);
        start_ = at;
        break;
      }
    }
  }

  std::string_view text() const { return std::string_view(whole_).substr(start_, size_); }

  /// The blank line keeps a comment or a backslash at the end from reaching what follows.
  std::string part(std::size_t begin, std::size_t end) const {
    return fmt::format("{}{}\n\n", place_of(begin), text().substr(begin, end - begin));
  }
  std::string all() const { return part(0, size_); }

  /// Makes the compiler take what follows to stand at this offset.
  std::string place_of(std::size_t offset) const {
    const std::string_view before = std::string_view(whole_).substr(0, start_ + offset);
    return fmt::format("#line {} {}\n{:{}}", std::ranges::count(before, '\n') + 1,
                       literal(file_.string()), "", before.size() - (before.rfind('\n') + 1));
  }

 private:
  std::filesystem::path file_;
  std::string whole_;
  std::size_t start_ = 0;
  std::size_t size_;
};

std::string with_results_kept(const Pasted& statement) {
  std::string out;
  std::size_t done = 0;
  for (const auto& [begin, end, variable] : loose_results(statement.text())) {
    const std::size_t at = variable.empty() ? begin : end;
    out += statement.part(std::exchange(done, at), at) + statement.place_of(begin);
    out += variable.empty() ? "::driftgate::detail::Kept{},\n"
                            : "; ::driftgate::keep(" + variable + ");\n";
  }
  return out + statement.part(done, statement.text().size()) +
         statement.place_of(statement.text().size()) + ";\n";
}

/// Each statement on one line, all different, as part of a test's name.
std::vector<std::string> labels_of(const std::vector<std::string>& statements) {
  std::vector<std::string> labels;
  std::set<std::string> taken;
  for (std::string text : statements) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    text = fmt::to_string(fmt::join(split(text, ' '), " "));
    if (text.empty()) {
      throw Error("a statement is empty, so there is nothing to measure");
    }
    if (text.size() > kMaxLabelBytes) {
      const auto is_ascii = [](unsigned char c) { return c < 0x80; };
      text.erase(std::find_if(text.rend() - kMaxLabelBytes, text.rend(), is_ascii).base(),
                 text.end());
      text += "...";
    }
    std::string label = text;
    for (int number = 2; !taken.insert(label).second; ++number) {
      label = fmt::format("{} ({})", text, number);
    }
    labels.push_back(label);
  }
  return labels;
}

}  // namespace

Source snippet_source(const SnippetFlags& flags, const std::filesystem::path& folder) {
  Source source;
  const auto pasted = [&](const std::string& name, const std::string& text) {
    source[name] = text + "\n";
    return Pasted(text, folder / name, flags.origin);
  };
  const std::vector<std::string> labels = labels_of(flags.statements);
  const bool is_axis = labels.size() > 1 || flags.test.name.empty();
  CaseFlags test = flags.test;
  test.name = test.name.empty() ? "snippet" : test.name;

  std::string text =
      flags.no_torch ? "" : "#ifndef DRIFTGATE_TENSORS_ONLY\n#include <torch/torch.h>\n#endif\n";
  text += kPreamble + pasted("global-setup", flags.global_setup).all();
  const Pasted setup = pasted("setup", flags.setup);
  // In a block of its own, the setup may have a variable that is called bench.
  text += setup.place_of(0) +
          case_head(test, is_axis ? R"(.axis("stmt", )" + literals(labels) + ")" : "") +
          " { auto& driftgate_bench = bench; {\n" + setup.all() +
          setup.place_of(flags.setup.size()) + ";\n";
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (is_axis) {
      text += fmt::format(R"(if (driftgate_bench.axis<std::string>("stmt") == {}) )",
                          literal(labels[i]));
    }
    const std::string name = labels.size() == 1 ? "stmt" : fmt::format("stmt{}", i + 1);
    text += "driftgate_bench.run([&] {\n" + with_results_kept(pasted(name, flags.statements[i])) +
            "});\n";
  }
  source[kMainFile] = text + "}}\n";
  return source;
}

}  // namespace driftgate::standalone
