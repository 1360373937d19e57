#include <cstdlib>

extern "C" void* plugin_allocate() { return std::malloc(100); }
extern "C" void plugin_free(void* pointer) { std::free(pointer); }
