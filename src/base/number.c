#include "base/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define PRINTABLE_BELOW 9e9

size_t number_print(char out[NUMBER_TEXT_SIZE], double value, int decimals)
{
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    uint64_t digits = (uint64_t)(fabs(value) * scales[decimals] + 0.5);
    const bool negative = value < 0 && digits > 0;
    char reversed[NUMBER_TEXT_SIZE];
    size_t length = 0;

    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && decimals > 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + digits % 10);
    }
    if (negative)
        reversed[length++] = '-';
    for (size_t i = 0; i < length; i++)
        out[i] = reversed[length - 1 - i];
    out[length] = '\0';
    return length;
}

static char *word(char out[NUMBER_TEXT_SIZE], const char *text, size_t cells)
{
    snprintf(out, NUMBER_TEXT_SIZE, "%s", strlen(text) <= cells ? text : "*");
    return out;
}

static char *nonfinite(char out[NUMBER_TEXT_SIZE], double value, size_t cells)
{
    return word(out, isnan(value) ? "-" : value < 0 ? "-inf" : "inf", cells);
}

static bool fits(char out[NUMBER_TEXT_SIZE], double value, int decimals, char suffix, size_t cells)
{
    for (; decimals >= 0 && fabs(value) < PRINTABLE_BELOW; decimals--) {
        size_t length = number_print(out, value, decimals);

        if (suffix) {
            out[length++] = suffix;
            out[length] = '\0';
        }
        if (length <= cells)
            return true;
    }
    return false;
}

static char *scientific(char out[NUMBER_TEXT_SIZE], double value, size_t cells)
{
    for (int decimals = 2; decimals >= 0; decimals--)
        if ((size_t)snprintf(out, NUMBER_TEXT_SIZE, "%.*e", decimals, value) <= cells)
            return out;
    return word(out, "*", 1);
}

char *number_fixed(char out[NUMBER_TEXT_SIZE], double value, int decimals, size_t cells)
{
    double scaled = value;

    if (!isfinite(value))
        return nonfinite(out, value, cells);
    if (fits(out, value, decimals, '\0', cells))
        return out;
    for (const char *suffix = "kMGT"; *suffix && fabs(scaled) >= 500; suffix++) {
        scaled /= 1000;
        if (fits(out, scaled, 1, *suffix, cells))
            return out;
    }
    return scientific(out, value, cells);
}

char *number_any(char out[NUMBER_TEXT_SIZE], double value, size_t cells)
{
    const double size = fabs(value);

    if (!isfinite(value) || size >= 100 || value == floor(value))
        return number_fixed(out, value, 0, cells);

    const int decimals = 2 - (int)floor(log10(size));
    const size_t two_digits = (size_t)decimals + 1 + (value < 0);
    if (size >= 1 || (decimals <= 6 && two_digits <= cells))
        return number_fixed(out, value, decimals, cells);
    return scientific(out, value, cells);
}

char *number_bytes(char out[NUMBER_TEXT_SIZE], double bytes, size_t cells)
{
    if (!isfinite(bytes))
        return nonfinite(out, bytes, cells);
    if (bytes == 0)
        return word(out, "0", cells);
    for (const char *suffix = "BKMGTPE"; *suffix; suffix++) {
        const int decimals = *suffix != 'B' && fabs(bytes) < 99.95;

        if (fabs(bytes) < 999.5 && fits(out, bytes, decimals, *suffix, cells))
            return out;
        bytes /= 1024;
    }
    return word(out, "*", 1);
}

char *number_clock(char out[NUMBER_TEXT_SIZE], double seconds, size_t cells)
{
    if (!(seconds >= 0 && seconds < PRINTABLE_BELOW))
        return number_fixed(out, seconds, 0, cells);

    const long long hundredths = llround(seconds * 100), whole = hundredths / 100;
    if ((size_t)snprintf(out, NUMBER_TEXT_SIZE, "%lld:%02lld.%02lld", whole / 60, whole % 60,
                         hundredths % 100) <= cells ||
        (size_t)snprintf(out, NUMBER_TEXT_SIZE, "%lld:%02lld", whole / 60, whole % 60) <= cells ||
        fits(out, seconds / 3600, 0, 'h', cells))
        return out;
    return word(out, "*", 1);
}

struct time_unit time_unit_for(double ms)
{
    static const struct time_unit units[] = {{"s", 1e3}, {"ms", 1}, {"us", 1e-3}, {"ns", 1e-6}};
    const double size = isfinite(ms) && ms != 0 ? fabs(ms) : 1;
    size_t i = 0;

    while (i + 1 < sizeof units / sizeof *units && size < 0.9995 * units[i].ms)
        i++;
    return units[i];
}

char *number_duration(char out[NUMBER_TEXT_SIZE], double ms, size_t cells)
{
    const struct time_unit unit = time_unit_for(ms);
    const bool has_unit = isfinite(ms) && ms != 0;
    const size_t length = strlen(number_fixed(
        out, ms / unit.ms, has_unit && fabs(ms / unit.ms) < 99.95, cells - strlen(unit.name)));

    snprintf(out + length, NUMBER_TEXT_SIZE - length, "%s", has_unit ? unit.name : "");
    return out;
}
