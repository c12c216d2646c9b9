/* Numbers for people: rescaled to fit their cells, never clipped. NaN is written as "-". */
#pragma once

#include <stddef.h>

enum {
    NUMBER_TEXT_SIZE = 32
};

/* These write at most `cells` characters to `out` and return it. What cannot fit becomes "*". */

/* Gives up decimals first, then scales by thousands: 1495.2, 1495, 1.5k. */
char *number_fixed(char out[NUMBER_TEXT_SIZE], double value, int decimals, size_t cells);
/* For values of any magnitude: three or more significant digits where they fit. */
char *number_any(char out[NUMBER_TEXT_SIZE], double value, size_t cells);
/* Scales by 1024: 48B, 3.9M, 412M. */
char *number_bytes(char out[NUMBER_TEXT_SIZE], double bytes, size_t cells);
/* A running total of seconds: 0:07.25, 312:40, 96h. */
char *number_clock(char out[NUMBER_TEXT_SIZE], double seconds, size_t cells);

/* The unit in which a duration reads best: s, ms, us or ns. Zero and unknown get ms. */
struct time_unit {
    const char *name;
    double ms;
};

struct time_unit time_unit_for(double ms);
/* With that unit and no space: 20.0us, 6.2ms, 125ms. Zero has none. It needs 5 cells or more. */
char *number_duration(char out[NUMBER_TEXT_SIZE], double ms, size_t cells);

/* Rounds to at most nine decimals. Much faster than printf. |value| must be under 9e9. */
size_t number_print(char out[NUMBER_TEXT_SIZE], double value, int decimals);
