/* The machine's figures in a log: deviceState's, twice a second, over procLog's rarer ones. */
#pragma once

#include <stdint.h>

#include "model/system/machine.h"

enum {
    DEVICE_CORE_LIMIT = 256
};

struct device_load {
    size_t core_count;
    int8_t core_percents[DEVICE_CORE_LIMIT];
    double memory_percent, celsius;
    bool cores_are_listed; /* by procLog, which then says which of them are online */
};

/* Leaves alone each figure that the load does not have. */
void device_load_apply(const struct device_load *load, struct machine *machine);
