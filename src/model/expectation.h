/* The rates that the user expects, of services and nodes. */
#pragma once

#include <stddef.h>
#include <string.h>

struct expectation {
    const char *name;
    double hz;
};

/* The last of them for that name, or else `fallback`. */
static inline double expectations_find(const struct expectation *expectations, size_t count,
                                       const char *name, double fallback)
{
    while (count-- > 0)
        if (strcmp(expectations[count].name, name) == 0)
            return expectations[count].hz;
    return fallback;
}
