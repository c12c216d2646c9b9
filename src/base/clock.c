#include "base/clock.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static nanos read_id(clockid_t id)
{
    struct timespec time = {0};

    clock_gettime(id, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

nanos thread_cpu_time(void)
{
    return read_id(CLOCK_THREAD_CPUTIME_ID);
}

static nanos read_system(const struct clock *clock, enum time_base base)
{
    static const clockid_t ids[TIME_BASE_COUNT] = {
        [TIME_MONOTONIC] = CLOCK_MONOTONIC,
        [TIME_BOOT] = CLOCK_BOOTTIME,
        [TIME_WALL] = CLOCK_REALTIME,
    };

    (void)clock;
    return read_id(ids[base]);
}

const struct clock system_clock = {read_system};

static nanos read_manual(const struct clock *clock, enum time_base base)
{
    const struct manual_clock *manual = (const struct manual_clock *)clock;

    return manual->now + manual->offsets[base];
}

struct manual_clock manual_clock_at(nanos now, nanos wall)
{
    return (struct manual_clock){{read_manual}, now, {[TIME_WALL] = wall - now}};
}

nanos from_seconds(double seconds)
{
    const double limit = 4.6e9;

    return isnan(seconds) ? 0 : llround(fmax(-limit, fmin(limit, seconds)) * 1e9);
}

char *time_format_iso(char out[TIME_TEXT_SIZE], nanos wall)
{
    const nanos time = wall < 0 ? 0 : wall;
    const time_t seconds = time / SECOND;
    struct tm parts;

    const size_t length =
        strftime(out, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(out + length, TIME_TEXT_SIZE - length, ".%03dZ", (int)(time % SECOND / MILLISECOND));
    return out;
}

static struct tm local_parts(nanos wall)
{
    const time_t seconds = wall / SECOND;
    struct tm parts = {0};

    localtime_r(&seconds, &parts);
    return parts;
}

char *time_format_local(char out[TIME_TEXT_SIZE], nanos wall)
{
    const struct tm parts = local_parts(wall);

    strftime(out, TIME_TEXT_SIZE, "%H:%M:%S", &parts);
    return out;
}

char *time_format_dated(char out[TIME_TEXT_SIZE], nanos wall)
{
    const struct tm parts = local_parts(wall);

    strftime(out, TIME_TEXT_SIZE, "%Y-%m-%d %H:%M:%S %z", &parts);
    return out;
}

char *time_format_stamp(char out[TIME_TEXT_SIZE], nanos wall)
{
    const struct tm parts = local_parts(wall);

    strftime(out, TIME_TEXT_SIZE, "%Y%m%d-%H%M%S", &parts);
    return out;
}

char *time_format_span(char out[TIME_TEXT_SIZE], nanos span)
{
    static const struct {
        double below_seconds, unit_seconds;
        int decimals;
        const char *unit;
    } scales[] = {
        {0.9995, 1e-3, 0, "ms"}, {9.95, 1, 1, "s"},      {119.5, 1, 0, "s"},
        {7170, 60, 0, "min"},    {172800, 3600, 1, "h"}, {INFINITY, 86400, 1, "days"},
    };
    const double seconds = to_seconds(span);
    size_t i = 0;

    while (fabs(seconds) >= scales[i].below_seconds)
        i++;
    snprintf(out, TIME_TEXT_SIZE, "%.*f %s", scales[i].decimals, seconds / scales[i].unit_seconds,
             scales[i].unit);
    return out;
}

bool time_parse_iso(const char *text, nanos *wall)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    nanos fraction = 0;

    /* Later years would overflow in differences of nanoseconds. */
    if (!rest || parts.tm_year < 70 || parts.tm_year > 210)
        return false;
    if (*rest == '.')
        for (nanos place = SECOND / 10; isdigit((unsigned char)*++rest); place /= 10)
            fraction += (*rest - '0') * place;
    rest = strptime(rest, "%z", &zone);
    if (!rest || *rest)
        return false;
    *wall = (timegm(&parts) - zone.tm_gmtoff) * SECOND + fraction;
    return true;
}
