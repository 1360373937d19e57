#pragma once

#include <ATen/core/Tensor.h>

at::Tensor shift(const at::Tensor& x);
