#include "core/text.h"
#include "e2e/standalone.h"

#ifdef SAVE_SCRIPT

namespace driftgate::test {
namespace {

constexpr const char* kAffine = R"(
def make_weights(self) -> List[Tensor]:
    return [torch.ones([3, 2])]
def forward(self, x: Tensor, shift: Tensor) -> Tuple[Tensor, Tensor]:
    return x.mm(self.weights[0]) + shift, shift
)";

class Models : public Standalone {
 public:
  /// Makes `<name>.pt`, and `<name>.data` if the script has a dataset.
  void save(const std::string& name, const std::string& script) const {
    write_file(path("script"), script);
    must(fmt::format("{0} script {1}.pt {1}.data", shell_quote(SAVE_SCRIPT), name));
  }
  void save_data(const std::string& name, const std::string& expression) const {
    save(name, "def make_dataset(self):\n    return " + expression + "\n");
  }
  static std::string model(const std::string& flags) { return "driftgate model --iter 1 " + flags; }
  std::string text(const std::string& file) const { return read_file(path(file)); }
};

}  // namespace

TEST_CASE("a script for speed_benchmark_torch or caffe2_benchmark runs as it is") {
  const Models here;
  here.save("affine", kAffine);
  const std::string output = here.must(
      "mkdir out && driftgate model --model=affine.pt --backend cpu --input data,bias --input_dims "
      "'4,3;1,2' "
      "--input_type='float;int64' --input_memory_format contiguous_format --no_inputs false "
      "--use_bundled_input=-1 --warmup 2 --iter=3 --wipe_cache true --run_individual "
      "--measure_memory=true "
      "--sleep_before_run 0 --sleep_between_iteration 0.01 --sleep_between_net_and_operator=0 "
      "--output a/b,c --output_folder out --text_output true --print_output --report_pep true");
  CHECK_THAT(output, has("model/affine") && has("aten::mm") && has("CPULongType{1,2}") &&
                         has(R"({"type": "NET_", "unit": "kB", "metric": "memory")") &&
                         has("\"ID_0_"));
  const auto lines = split(output, '\n');
  CHECK(std::ranges::count_if(lines, [](const auto& line) {
          return line.starts_with(R"(PyTorchObserver {"type": "NET",)");
        }) == 3);
  CHECK_THAT(lines.back(), has(R"("type": "NET",)"));
  CHECK(here.text("out/a_b.txt").starts_with("4, 2\n"));
  CHECK(here.text("out/c.txt").starts_with("1, 2\n"));

  CHECK_THAT(here.refusal("driftgate model --net a.pb --init_net=b.pb"),
             has("no longer runs Caffe2 nets"));
}

TEST_CASE("random inputs have their types and formats, and are the same every time") {
  const Models here;
  here.save("probe", R"(
def forward(self, image: Tensor, bytes: Tensor):
    assert image.stride(1) == 1 and not bytes.is_floating_point() and int(bytes.max()) > 1
    return image.std()
)");
  const std::string flags =
      "--text_output probe.pt --input_dims '1,3,4,4;50' --input_type 'double;uint8_t' --output "
      "'*' ";
  here.must(Models::model(flags + "--input_memory_format channels_last"));
  const std::string first = here.text("output.txt");
  CHECK_THAT(std::stod(first), near(0.29, 0.05));
  here.must(
      Models::model(flags + "--input_memory_format 'channels_last;contiguous_format' --threads 2"));
  CHECK(here.text("output.txt") == first);
}

TEST_CASE("inputs come from tensor files, by name or in order") {
  const Models here;
  here.save("affine", kAffine);
  here.save_data("x", "[torch.ones([1, 3]), torch.ones([2, 3]) / 4]");
  here.save_data("shift", "[torch.tensor(0.1), torch.tensor(2.0)]");
  here.must(Models::model(
      "affine.pt --input shift,x --input_file shift.data,x.data --output output_0 --text_output"));
  CHECK(here.text("output_0.txt") == "1, 2\n3.1,3.1\n2, 2\n2.75,2.75,2.75,2.75\n");

  here.save_data("one", "torch.tensor(1.0)");
  CHECK_THAT(here.refusal(Models::model("affine.pt --input_file x.data,one.data")),
             has("x.data has 2") && has("one.data has 1"));
}

TEST_CASE("a dataset's nested values take the types that the model declares") {
  const Models here;
  here.save("nested", R"(
def make_dataset(self):
    none: List[Tensor] = []
    return [((torch.ones([1]), torch.ones([1])), {"a": [1, 2]}, none, 2),
            ((torch.ones([2]), torch.zeros([2])), {"a": [5]}, [torch.ones([1])], 3)]
def forward(self, pair: List[Tensor], table: Dict[str, List[float]], rest: Optional[List[Tensor]], scale: float, bias: int = 10):
    assert rest is not None
    return {"sum": (pair[0] + pair[1]).sum() * scale + table["a"][0] + len(rest) + bias}
)");
  const Json outcome = here.outcomes(
      Models::model("nested.pt --dataset nested.data --output sum --text_output --operators"))[0];
  CHECK(here.text("sum.txt") == "\n15\n\n22\n");
  const Json& operators = outcome["details"]["operators"];
  CHECK(std::ranges::count_if(operators, [](const Json& use) {
          return use["name"] == "aten::sum" && use["calls"] >= 1;
        }) == 1);

  here.save_data("empty", "[1][:0]");
  CHECK_THAT(here.refusal(Models::model("nested.pt --dataset empty.data")),
             has("one or more samples"));
}

TEST_CASE("bundled inputs are used by number, or all of them") {
  const Models here;
  here.save("bundled", R"(
def get_all_bundled_inputs(self):
    return [(torch.tensor(1),), (torch.tensor(2),)]
def forward(self, x: Tensor):
    return x * 10
)");
  here.must(Models::model("bundled.pt --use_bundled_input 1 --output '*' --text_output"));
  CHECK(here.text("output.txt") == "\n20\n");
  here.must(Models::model("bundled.pt --output '*' --text_output"));
  CHECK(here.text("output.txt") == "\n10\n\n20\n");
  CHECK_THAT(here.refusal(Models::model("bundled.pt --use_bundled_input 2")),
             has("has 2 bundled inputs"));
}

TEST_CASE("a faster wrong answer is an error that names the element") {
  const Models here;
  const auto save_with = [&](const std::string& change) {
    here.save("net", "def forward(self, x: Tensor):\n    y = x.exp()\n    " + change +
                         "\n    return (x, {'y': y})\n");
  };
  const std::string command =
      "DRIFTGATE_METRICS=allocations driftgate model net.pt --input_dims 2,3 --expect right.pt ";
  save_with("pass");
  here.must(command + "--save-outputs right.pt --save");
  CHECK_THAT(here.must(command + "--gate"), has("model/net: pass"));
  save_with("y[1, 2] += 1e-4");
  CHECK_THAT(here.run(command + "--gate").output, has("model/net: regressed"));
  CHECK_THAT(here.refusal(command + "--gate --rtol 0"),
             has("model/net: error") && has("output[1][\"y\"][1, 2] is ") && has("1 of 6"));
  save_with("y = y[0]");
  CHECK_THAT(here.refusal(command), has("is Float[3], not Float[2, 3]"));
}

TEST_CASE("a file that is no model is named for what it is") {
  const Models here;
  here.save("affine", kAffine);
  here.save_data("weights", "{'fc.weight': torch.ones([1])}");
  here.save_data("inputs", "[(torch.ones([1]),)]");
  // The archive that torch.export.save writes, as far as it matters here.
  here.must(
      "mkdir -p m/models && printf pt2 >m/archive_format && echo 3 >m/version && cmake -E tar cf "
      "exported --format=zip m/archive_format m/version");
  for (const auto& [make, kind] : std::map<std::string, std::string>{
           {"cp weights.data", "a state_dict"},
           {"cp inputs.data", "can be the --dataset"},
           {"cp exported", "has not been compiled"},
           {"head -c 900 affine.pt >", "cut short"},
           {R"(printf '\200\002\212\nl\374\234F' >)", "old pickle format"},
           {"echo version https://git-lfs.example/spec >", "git lfs pull"},
           {": >", "is empty"}}) {
    here.must(make + " file.pt");
    CHECK_THAT(here.refusal(Models::model("file.pt")),
               has(kind) && has("aoti_compile_and_package"));
  }
  CHECK_THAT(here.refusal(Models::model("missing.pt")), has("cannot read missing.pt"));
}

TEST_CASE("inputs that do not fit are set against what the model expects") {
  const Models here;
  here.save("affine", kAffine);
  const auto refusal = [&](const std::string& flags) {
    return here.refusal(Models::model("affine.pt " + flags));
  };
  const auto expects = has("the model expects (x: Tensor, shift: Tensor)");
  CHECK_THAT(refusal(""), expects && has("--input_dims"));
  CHECK_THAT(refusal("--input_dims 1,3"), expects && has("(Float[1, 3])") && has("shift"));
  CHECK_THAT(refusal("--input_dims '1,5;1'"), expects && has("1x5 and 3x2") && !has("Traceback"));
  CHECK_THAT(refusal("--input_dims 1x3"), has("'1x3', which is no size"));
  CHECK_THAT(refusal("--input_dims 1,3 --input_type flaot"), has("'flaot'") && has("uint8_t"));
  CHECK_THAT(refusal("--input_dims '1;2;3' --input_type 'float;int'"),
             has("2 values") && has("has 3"));
  CHECK_THAT(refusal("--input_dims 1,3 --input_memory_format channels_last"),
             has("four dimensions"));
  CHECK_THAT(refusal("--input_dims 1,3 --no_inputs"), has("only one of"));
  CHECK_THAT(refusal("--input_dims 1000000,1000000"), has("more than"));
  CHECK_THAT(refusal("--backend nnpack"), has("cpu or cuda"));
  CHECK_THAT(refusal("--output '*' --output_folder nowhere"), has("nowhere is no folder"));
}

}  // namespace driftgate::test

#endif
