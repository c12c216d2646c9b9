/* The few items that took longest through a chain, each with its own hops. */
#pragma once

#include "base/arena.h"
#include "base/strbuf.h"
#include "model/topology/chain.h"

enum {
    SLOWEST_LIMIT = 5
};

struct item_hop_row {
    const char *name;
    double ms;
};

struct slow_item_row {
    double id;
    nanos time;                      /* wall, at its first stamp */
    double total_ms;                 /* as far as it got */
    ARRAY(struct item_hop_row) hops; /* those that it made */
};

/* The slowest first. */
typedef ARRAY(struct slow_item_row) slow_item_list;

/* Ranks the chain's items that finished in the period. Their rows live in the arena. */
void slowest_add_chain(slow_item_list *list, const struct chain *chain, struct period period,
                       nanos wall_offset, struct arena *arena);
/* Ranks a row that may be there already. Returns its new place, which borrows from it, or NULL. */
struct slow_item_row *slowest_add(slow_item_list *list, const struct slow_item_row *row,
                                  struct arena *arena);

/* Appends "frame 7, 97.1 ms: readout 15.0, frame-model 82.1". The text is not made safe. */
void slow_item_describe(const struct slow_item_row *row, struct strbuf *out);
