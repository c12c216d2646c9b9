/* The part of a service's detail that shows its newest message, and plots fields of it. */
#pragma once

#include "ui/dashboard/player.h"
#include "ui/widget/grid.h"

enum {
    MESSAGE_PLOT_LIMIT = 3
};

/* NULL, with the reason, if the messages cannot be had. */
struct message_tree *message_tree_open(struct player *player, const struct service_row *service,
                                       struct error *why);
void message_tree_close(struct message_tree *tree);

void message_tree_wait(const struct message_tree *tree, struct waitset *set);
/* Returns whether it should be drawn again. */
bool message_tree_wake(struct message_tree *tree);
struct grid *message_tree_grid(struct message_tree *tree);
void message_tree_draw(struct message_tree *tree, struct area area, bool focused);

/* Whether the cursor is on a number, on something that has children, or on text. */
bool message_tree_can_plot(struct message_tree *tree);
bool message_tree_can_open(struct message_tree *tree);
bool message_tree_can_read(struct message_tree *tree);
/* Starts or stops plotting that number. The oldest plot makes room. */
void message_tree_plot(struct message_tree *tree);
/* Shows or hides those children. */
void message_tree_toggle(struct message_tree *tree);
/* A view of all of that text. */
struct view *message_tree_page(struct message_tree *tree);

/* The name of a field that is plotted, the latest first; NULL past the last. */
const char *message_tree_plotted(const struct message_tree *tree, size_t index);
/* As history_read does, for a field. */
void message_tree_read(struct message_tree *tree, const char *field, double *values, size_t count);
