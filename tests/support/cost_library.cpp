// Built twice under one name, with two costs.

extern "C" double library_cost() { return COST; }
