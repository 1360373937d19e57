#include "library.h"

at::Tensor shift(const at::Tensor& x) { return x.add(1); }
