#include "base/time_spec.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/quantity.h"
#include "base/text.h"

#define LATEST_SECONDS 1e9

enum {
    PARTS_OF_A_TIME_OF_DAY = 3,
    SECONDS_A_DAY = 86400,
};

bool time_spec_parse(struct time_spec *spec, const char *text, struct error *error)
{
    char copy[64], *rest = copy;
    bool good = strlen(text) < sizeof copy;
    int parts = 0;

    text_copy(copy, sizeof copy, text);
    *spec = (struct time_spec){.is_given = true};
    for (const char *part; good && (part = strsep(&rest, ":")); parts++) {
        double value = 0;

        good =
            quantity_parse(part, strchr(text, ':') ? DIMENSION_NONE : DIMENSION_SECONDS, &value) &&
            value >= 0;
        spec->seconds = spec->seconds * 60 + value;
    }
    spec->is_time_of_day = parts == PARTS_OF_A_TIME_OF_DAY && spec->seconds < SECONDS_A_DAY;
    return (good && parts <= PARTS_OF_A_TIME_OF_DAY && spec->seconds <= LATEST_SECONDS) ||
           failed(error, "'%s' is not a time; give seconds or M:SS from the start, or HH:MM:SS",
                  text);
}

static nanos on_day_of(nanos wall, int days_later, double seconds)
{
    const time_t then = (time_t)(wall / SECOND);
    const int whole = (int)seconds;
    struct tm local = {0};

    localtime_r(&then, &local);
    local.tm_mday += days_later;
    local.tm_hour = whole / 3600;
    local.tm_min = whole / 60 % 60;
    local.tm_sec = whole % 60;
    local.tm_isdst = -1;
    return from_seconds((double)mktime(&local)) + from_seconds(seconds - whole);
}

nanos time_spec_offset(struct time_spec spec, nanos began, nanos length)
{
    const nanos as_offset = from_seconds(spec.seconds);

    if (!spec.is_time_of_day)
        return as_offset;

    nanos offset = on_day_of(began, 0, spec.seconds) - began;
    if (offset <= -SECOND) /* the second in which it began still counts */
        offset = on_day_of(began, 1, spec.seconds) - began;
    return offset > length && as_offset <= length ? as_offset : nanos_max(offset, 0);
}
