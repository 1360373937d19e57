#include "profile/breakdown.h"
#include "profile/callgrind.h"
#include "profile/names.h"
#include "support/check.h"

namespace driftgate::test {

TEST_CASE("function names lose all but their scope and name") {
  using profile::readable_name;
  CHECK(readable_name("_ZN2at6native5cloneERKNS_6TensorESt8optionalIN3c1012MemoryFormatEE") ==
        "at::native::clone");
  CHECK(readable_name("_ZN3foo3barEv.isra.0.cold") == "foo::bar");
  CHECK(readable_name("memcpy@@GLIBC_2.14") == "memcpy");
  CHECK(readable_name("_Znwm") == "operator new");
  CHECK(readable_name("std::vector<int, std::allocator<int> > a::(anonymous namespace)::f<3>(int&)"
                      " const [clone .cold]") == "a::f");
  CHECK(readable_name("a::f(int)::{lambda(long)#2}::operator()(long) const") == "a::f::lambda");
  CHECK(readable_name("f()::{lambda()#1}::operator()() const::{lambda(int)#2}::operator()(int)") ==
        "f::lambda");
  CHECK(readable_name("_Z4coroPZ4corovE14_Z4corov.Frame.actor") == "coro");
  CHECK(readable_name("std::ostream& a::operator<< <int>(std::ostream&, int)") == "a::operator<<");
  CHECK(readable_name("a::T<&a::operator>>::get[abi:cxx11]()").starts_with("a::T"));
  CHECK(profile::unnamed_code("/some/build/libmine.so.3") == "(unnamed code in libmine)");
}

TEST_CASE("a Callgrind dump gives each function's own instructions") {
  const std::string dump = R"(# callgrind format
version: 1
desc: I1 cache:
positions: line
events: Ir
summary: 1067

ob=(1) /build/perf
fl=(1) ???
fn=(1) outer(int)
0 10
cob=(2) /lib/libdriftgate_shim.so
cfn=(2) malloc
calls=1 0
0 1000
cfn=(3) void inner<int>()
calls=2 0
0 30
+1 5

fn=(3)
0 30

fn=(4) 0x0000000000001230
0 2

ob=(2)
fn=(2)
0 1000

ob=(3) ???
fn=(5) 0x000000001c000000
0 20

totals: 1067
)";
  CHECK(profile::parse_callgrind(dump, "libdriftgate_shim").called["outer"] == 1030);
  CHECK(profile::parse_callgrind(dump, "libdriftgate_shim").own ==
        Breakdown{
            {"outer", 15}, {"inner", 30}, {"(unnamed code in perf)", 2}, {"(generated code)", 20}});
  CHECK_THROWS_WITH(profile::parse_callgrind(dump.substr(0, 200), "shim"), has("incomplete"));
  CHECK_THROWS_WITH(profile::parse_callgrind("", "shim"), has("incomplete"));
}

TEST_CASE("a difference claims no more than a shortened breakdown knows") {
  const Breakdown before{{"big", 100}, {"gone", 50}, {"same", 40}, {"small", 9}, {"tiny", 3}};
  const Breakdown after{{"big", 105}, {"same", 40}, {"small", 9}, {"tiny", 200}};
  const auto changes = profile::differences(profile::largest_parts(before, 3), after);
  REQUIRE(changes.size() == 3);
  CHECK(changes[0].name == "tiny");
  CHECK(changes[0].before == 12);
  CHECK(changes[0].before_is_bound);
  CHECK(changes[1].change() == -50);
  CHECK(changes[2].change() == 5);
}

}  // namespace driftgate::test
