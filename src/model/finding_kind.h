/* The kinds of finding. A new one is a name here, its row in finding_kind.c, and a rule. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Deepest first: of two findings about one thing, the earlier in this list explains the later. */
enum finding_kind {
    FINDING_SYSTEM_STALL,

    FINDING_AT_LIMIT,
    FINDING_PROCESS_DOWN,
    FINDING_SOURCE_LOST,
    FINDING_RESTARTED,
    FINDING_PLACEMENT,
    FINDING_THROTTLED,
    FINDING_BLOCKED,
    FINDING_LOCK_WAIT,
    FINDING_CPU_CONTENTION,
    FINDING_HUNG,
    FINDING_BOTTLENECK,
    FINDING_CPU_BOUND,
    FINDING_PACKET_DROPS,
    FINDING_SLOTS,

    FINDING_LATE,
    FINDING_STARVED,
    FINDING_SILENT,
    FINDING_SLOW,
    FINDING_DROPPING,
    FINDING_INVALID,
    FINDING_HIGH_LATENCY,
    FINDING_ALERT,

    FINDING_LEAK,
    FINDING_MEMORY,
    FINDING_THERMAL,
    FINDING_BUDGET,
    FINDING_KIND_COUNT,
};

/* A set of kinds, of findings or of events. */
typedef uint64_t kind_bits;
#define KIND_BIT(kind) (UINT64_C(1) << (kind))
_Static_assert(FINDING_KIND_COUNT < 64, "a set of kinds has a bit for each");

enum tier {
    TIER_MACHINE,    /* stops everything */
    TIER_CAUSE,      /* holds one process or node back */
    TIER_SYMPTOM,    /* how that shows in its output */
    TIER_BACKGROUND, /* worth knowing, but nothing is late because of it yet */
};

struct finding_type {
    const char *name;
    enum tier tier;
    bool stops_output;  /* by itself, with no victim to show it */
    bool only_delays;   /* so it does no harm while everything keeps its pace */
    bool is_worse_next; /* the next kind at its worst: one finding passes between the two */
    const char *advice; /* what to try, unless the rule knows better */
};

extern const struct finding_type finding_types[]; /* ends with a NULL name */

static inline const char *finding_kind_name(enum finding_kind kind)
{
    return finding_types[kind].name;
}

/* -1 if there is none. */
int finding_kind_named(const char *name);

/* Whether the kind says that something is late, as opposed to why. */
static inline bool finding_is_symptom(enum finding_kind kind)
{
    return finding_types[kind].tier == TIER_SYMPTOM;
}
