#include "wire/tracy/tracy_version.h"

#include <string.h>

#include "base/alloc.h"

/* A run of types, starting at the number `at`. A list of changes is in order, and ends in zeros. */
struct tracy_change {
    enum {
        ADD = 1, /* the types that had these numbers and above move up */
        RESIZE,
    } edit;
    uint8_t at, count;
    struct tracy_item_type type;
};

// clang-format off
static const struct tracy_change in_0_9[] = {
    {ADD,   0, 1, {TRACY_ZONE_TEXT}},
    {ADD,   1, 1, {TRACY_ZONE_NAME}},
    {ADD,   2, 1, {TRACY_MESSAGE, 8}},
    {ADD,   3, 1, {TRACY_MESSAGE, 11}},              /* with a colour */
    {ADD,   4, 1, {TRACY_MESSAGE, 8}},               /* both again, with a call stack */
    {ADD,   5, 1, {TRACY_MESSAGE, 11}},
    {ADD,   6, 1, {TRACY_SKIPPED, 8}},               /* about the program */
    {ADD,   7, 2, {TRACY_DESCRIBED_ZONE_BEGIN, 8}},
    {ADD,   9, 3, {TRACY_SKIPPED}},                  /* call stacks */
    {ADD,  12, 2, {TRACY_SKIPPED, 12}},              /* samples */
    {ADD,  14, 1, {TRACY_SKIPPED, 9}},               /* a frame's picture */
    {ADD,  15, 2, {TRACY_ZONE_BEGIN, 16}},
    {ADD,  17, 1, {TRACY_ZONE_END, 8}},
    {ADD,  18, 2, {TRACY_SKIPPED, 16}},              /* locks */
    {ADD,  20, 1, {TRACY_SKIPPED, 12}},
    {ADD,  21, 3, {TRACY_SKIPPED, 16}},
    {ADD,  24, 1, {TRACY_SKIPPED, 4}},
    {ADD,  25, 2, {TRACY_SKIPPED, 26}},              /* memory */
    {ADD,  27, 2, {TRACY_SKIPPED, 20}},
    {ADD,  29, 2, {TRACY_SKIPPED, 26}},
    {ADD,  31, 2, {TRACY_SKIPPED, 20}},
    {ADD,  33, 2, {TRACY_TIMED, 23}},                /* GPU zones, by way of their thread */
    {ADD,  35, 3, {TRACY_TIMED, 15}},
    {ADD,  38, 2, {TRACY_SKIPPED, 23}},              /* and of the common queue */
    {ADD,  40, 3, {TRACY_SKIPPED, 15}},
    {ADD,  43, 1, {TRACY_PLOT_INTEGER, 24}},
    {ADD,  44, 1, {TRACY_PLOT_REAL, 20}},
    {ADD,  45, 1, {TRACY_PLOT_REAL, 24}},
    {ADD,  46, 1, {TRACY_SKIPPED, 19}},              /* a context switch */
    {ADD,  47, 1, {TRACY_SKIPPED, 12}},              /* a wake-up */
    {ADD,  48, 1, {TRACY_SKIPPED, 11}},              /* a GPU's time and name */
    {ADD,  49, 1, {TRACY_SKIPPED, 1}},
    {ADD,  50, 1, {TRACY_SKIPPED, 9}},               /* symbols */
    {ADD,  51, 1, {TRACY_SKIPPED, 12}},
    {ADD,  52, 3, {TRACY_INVALID}},                  /* these never leave the program */
    {ADD,  55, 1, {TRACY_FIBER_ENTER, 20}},
    {ADD,  56, 1, {TRACY_FIBER_LEAVE, 12}},
    {ADD,  57, 1, {TRACY_GOODBYE}},
    {ADD,  58, 1, {TRACY_SKIPPED}},                  /* a sign of life */
    {ADD,  59, 1, {TRACY_THREAD, 4}},
    {ADD,  60, 1, {TRACY_SKIPPED, 25}},              /* a GPU's calibration */
    {ADD,  61, 1, {TRACY_SKIPPED}},                  /* a crash, after its report */
    {ADD,  62, 1, {TRACY_CRASH, 16}},
    {ADD,  63, 1, {TRACY_SKIPPED, 4}},               /* a zone's id and colour */
    {ADD,  64, 1, {TRACY_SKIPPED, 3}},
    {ADD,  65, 1, {TRACY_ZONE_VALUE, 8}},
    {ADD,  66, 1, {TRACY_FRAME_MARK, 16}},
    {ADD,  67, 1, {TRACY_FRAME_START, 16}},
    {ADD,  68, 1, {TRACY_FRAME_END, 16}},
    {ADD,  69, 1, {TRACY_SKIPPED, 12}},              /* a screen's refresh */
    {ADD,  70, 1, {TRACY_LOCATION, 31}},
    {ADD,  71, 1, {TRACY_SKIPPED, 21}},              /* locks */
    {ADD,  72, 1, {TRACY_SKIPPED, 12}},
    {ADD,  73, 1, {TRACY_SKIPPED, 16}},
    {ADD,  74, 1, {TRACY_CONSTANT_MESSAGE, 16}},
    {ADD,  75, 1, {TRACY_CONSTANT_MESSAGE, 19}},
    {ADD,  76, 1, {TRACY_CONSTANT_MESSAGE, 16}},
    {ADD,  77, 1, {TRACY_CONSTANT_MESSAGE, 19}},
    {ADD,  78, 1, {TRACY_SKIPPED, 27}},              /* a new GPU */
    {ADD,  79, 1, {TRACY_SKIPPED, 16}},              /* a level of a call stack */
    {ADD,  80, 1, {TRACY_SKIPPED, 12}},              /* the machine's load */
    {ADD,  81, 7, {TRACY_SKIPPED, 16}},              /* a thread's process; hardware counters */
    {ADD,  88, 1, {TRACY_SKIPPED, 15}},              /* a plot's looks */
    {ADD,  89, 1, {TRACY_SKIPPED, 17}},              /* a parameter */
    {ADD,  90, 1, {TRACY_SKIPPED}},                  /* receipts */
    {ADD,  91, 1, {TRACY_SKIPPED, 4}},
    {ADD,  92, 1, {TRACY_SKIPPED}},
    {ADD,  93, 1, {TRACY_SKIPPED, 12}},              /* a core's place */
    {ADD,  94, 1, {TRACY_TEXT, 0, 2}},
    {ADD,  95, 1, {TRACY_SECOND_TEXT, 0, 2}},
    {ADD,  96, 1, {TRACY_SKIPPED, 8}},               /* a memory pool */
    {ADD,  97, 1, {TRACY_STRING, 8, 2}},
    {ADD,  98, 1, {TRACY_THREAD_NAME, 8, 2}},
    {ADD,  99, 1, {TRACY_PLOT_NAME, 8, 2}},
    {ADD, 100, 1, {TRACY_DESCRIPTION, 8, 2}},
    {ADD, 101, 2, {TRACY_SKIPPED, 8, 2}},            /* call stacks */
    {ADD, 103, 1, {TRACY_FRAME_NAME, 8, 2}},
    {ADD, 104, 1, {TRACY_SKIPPED, 8, 4}},            /* a frame's pixels */
    {ADD, 105, 2, {TRACY_SKIPPED, 8, 2}},            /* other programs' names */
    {ADD, 107, 2, {TRACY_SKIPPED, 8, 4}},            /* machine code and source code */
    {ADD, 109, 1, {TRACY_FIBER_NAME, 8, 2}},
    {0},
};

static const struct tracy_change in_0_10[] = {
    {ADD,     81, 1, {TRACY_SKIPPED, 24}},           /* the machine's power */
    {0},
};

static const struct tracy_change in_0_11_0[] = {
    {ADD,     61, 1, {TRACY_SKIPPED, 17}},           /* a GPU's clock */
    {0},
};

static const struct tracy_change in_0_11_1[] = {
    {RESIZE,  55, 1, {TRACY_FIBER_ENTER, 24}},
    {RESIZE,  95, 1, {TRACY_SKIPPED, 16}},           /* a core's place */
    {ADD,     99, 1, {TRACY_SKIPPED, 8}},            /* a thread's group */
    {0},
};

static const struct tracy_change in_0_12[] = {
    {ADD,     33, 2, {TRACY_SKIPPED, 20}},           /* a memory pool is emptied */
    {RESIZE,  48, 1, {TRACY_SKIPPED, 22}},           /* a context switch */
    {RESIZE,  49, 1, {TRACY_SKIPPED, 15}},           /* a wake-up */
    {0},
};

static const struct tracy_change in_0_13[] = {
    {ADD,     52, 1, {TRACY_SKIPPED, 9}},            /* notes on GPU zones */
    {ADD,    103, 1, {TRACY_SKIPPED, 23}},
    {0},
};

static const struct tracy_change in_0_14[] = {
    {RESIZE,   2, 1, {TRACY_MESSAGE, 9}},
    {RESIZE,   3, 1, {TRACY_MESSAGE, 12}},
    {RESIZE,   4, 1, {TRACY_MESSAGE, 9}},
    {RESIZE,   5, 1, {TRACY_MESSAGE, 12}},
    {ADD,     13, 1, {TRACY_SKIPPED, 8}},            /* narrow samples */
    {ADD,     14, 1, {TRACY_SKIPPED, 6}},
    {ADD,     16, 1, {TRACY_SKIPPED, 8}},
    {ADD,     17, 1, {TRACY_SKIPPED, 6}},
    {ADD,     20, 1, {TRACY_ZONE_BEGIN, 12}},
    {ADD,     21, 1, {TRACY_ZONE_BEGIN, 10}},
    {ADD,     23, 1, {TRACY_ZONE_BEGIN, 12}},
    {ADD,     24, 1, {TRACY_ZONE_BEGIN, 10}},
    {ADD,     26, 1, {TRACY_ZONE_END, 4}},
    {ADD,     27, 1, {TRACY_ZONE_END, 2}},
    {ADD,     70, 1, {TRACY_TIMED, 14}},             /* sections */
    {ADD,     71, 1, {TRACY_TIMED, 12}},
    {ADD,     72, 1, {TRACY_SKIPPED, 2}},
    {ADD,    114, 1, {TRACY_TEXT, 0, 1}},
    {ADD,    115, 1, {TRACY_SECOND_TEXT, 0, 1}},
    {0},
};

static const struct tracy_version versions[] = {
    {"Tracy 0.14",   82, 48, true,  in_0_14},
    {"Tracy 0.13",   76, 48, false, in_0_13},
    {"Tracy 0.12",   74, 56, false, in_0_12},
    {"Tracy 0.11.1", 69, 56, false, in_0_11_1},
    {"Tracy 0.11.0", 66, 56, false, in_0_11_0},
    {"Tracy 0.10",   64, 56, false, in_0_10},
    {"Tracy 0.9.1",  63, 56, false, in_0_9},
};
// clang-format on

const struct tracy_version *tracy_version_at(size_t index)
{
    return index < COUNT_OF(versions) ? &versions[index] : NULL;
}

static void apply(const struct tracy_change *change, struct tracy_item_type *types)
{
    struct tracy_item_type *run = types + change->at;

    if (change->edit == ADD)
        memmove(run + change->count, run,
                (size_t)(TRACY_TYPE_LIMIT - change->at - change->count) * sizeof *run);
    for (size_t i = 0; i < change->count; i++)
        run[i] = change->type;
}

void tracy_version_list_types(const struct tracy_version *version,
                              struct tracy_item_type types[TRACY_TYPE_LIMIT])
{
    memset(types, 0, TRACY_TYPE_LIMIT * sizeof *types);
    for (size_t i = COUNT_OF(versions); i-- > (size_t)(version - versions);)
        for (const struct tracy_change *change = versions[i].changes; change->edit; change++)
            apply(change, types);
}
