/* deviceState, from this machine's own figures. */
#pragma once

#include "demo/message.h"

enum {
    DEVICE_CORE_LIMIT = 64
};

/* All zero before the first report. */
struct device {
    struct {
        double busy, total; /* ticks */
    } cores[DEVICE_CORE_LIMIT];
};

void device_describe(struct device *device, nanos started, struct message *message);
