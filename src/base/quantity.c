#include "base/quantity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

// clang-format off
static const struct {
    enum dimension dimension;
    const char *names[5];
    double factor;
} units[] = {
    {DIMENSION_SECONDS, {"ms"}, 1e-3},
    {DIMENSION_SECONDS, {"s", "sec", "secs", "second", "seconds"}, 1},
    {DIMENSION_SECONDS, {"m", "min", "mins", "minute", "minutes"}, 60},
    {DIMENSION_SECONDS, {"h", "hr", "hour", "hours"}, 3600},
    {DIMENSION_SECONDS, {"d", "day", "days"}, 86400},
    {DIMENSION_HZ, {"hz", "fps"}, 1},
    {DIMENSION_HZ, {"khz"}, 1e3},
    {DIMENSION_MIB, {"k", "kb", "kib"}, 1.0 / 1024},
    {DIMENSION_MIB, {"m", "mb", "mib"}, 1},
    {DIMENSION_MIB, {"g", "gb", "gib"}, 1024},
    {DIMENSION_MIB, {"t", "tb", "tib"}, 1024 * 1024},
};
// clang-format on

static double factor_of(const char *unit, enum dimension dimension)
{
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < COUNT_OF(units[i].names) && units[i].names[j]; j++)
            if (units[i].dimension == dimension && strcasecmp(units[i].names[j], unit) == 0)
                return units[i].factor;
    return NAN;
}

bool quantity_parse(const char *text, enum dimension dimension, double *value)
{
    if (text_to_number(text, value))
        return true;

    char *number = xstrndup(text, strspn(text, "+-.0123456789"));
    const char *unit = text + strlen(number);
    const bool is_number = text_to_number(number, value);

    free(number);
    *value *= is_number ? factor_of(unit + strspn(unit, " "), dimension) : NAN;
    return isfinite(*value);
}
