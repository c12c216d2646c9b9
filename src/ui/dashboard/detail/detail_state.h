/* What a detail shares with its plots and its keys. */
#pragma once

#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/detail/detail_kinds.h"
#include "ui/dashboard/detail/message_tree.h"

enum {
    LOWEST_PLOT = 4 /* lines, with its title */
};

struct detail {
    struct view view;
    const struct detail_kind *kind;
    const void *identity;
    char *name;
    int pid; /* of the process that is read more deeply while this is open; or 0 */
    int previous_pid;
    struct arena arena;
    void (*open)(struct view *view, const struct table *table, const void *row); /* another */

    const struct frame *frame; /* held: the one that the rows are of */
    const void *row;           /* in the player's frame; NULL while that has none */
    struct inner_grid inner;

    struct message_tree *message; /* of a service; or NULL, for the reason in `no_message` */
    struct error no_message;
    struct grid cycles; /* a stage's worst; without rows for anything else */

    enum detail_focus {
        ON_INNER,
        ON_MESSAGE,
        ON_CYCLES,
    } focus;
};

/* Up to date with the player's frame. */
struct detail *detail_of(struct view *view);
/* The table that has the focus, or NULL. */
struct grid *detail_grid(struct view *view);
void detail_draw_plots(struct detail *detail, struct area area);
