#define DRIFTGATE_DISABLE
#include <driftgate/counters.h>
#include <driftgate/range.h>

#include "support/check.h"

DRIFTGATE_DEFINE_TRIGGER(compiled_out, Lower);
DRIFTGATE_DECLARE_TRIGGER(defined_nowhere);

namespace driftgate::test {

TEST_CASE("counters and ranges can be compiled out") {
  int evaluated = 0;
  DRIFTGATE_RANGE("nothing");
  DRIFTGATE_TRIGGER(defined_nowhere);
  DRIFTGATE_TRIGGER_BY(compiled_out, ++evaluated);
  CHECK(evaluated == 0);
  CHECK_THROWS(find_trigger("compiled_out"));
}

}  // namespace driftgate::test
