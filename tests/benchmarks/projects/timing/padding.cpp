#include <vector>

#ifndef PADDING
#define PADDING 1
#endif
#define TEXT(number) #number
#define SKIP(bytes) ".text; .skip " TEXT(bytes) ", 0x90"

asm(SKIP(PADDING));

namespace {

[[gnu::used]] const std::vector<char> ballast(PADDING);

}  // namespace
