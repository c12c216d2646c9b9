/* Command lines are long and seldom change, so the frames of a history share one copy of each. */
#pragma once

#include "model/frame.h"

/* All zero is an empty shelf. */
struct command_shelf {
    struct frame *lender; /* the texts lie in its arena */
    struct map commands;
    unsigned borrowers;
};

/* What the next texts will lie in, for their borrower to hold. It may outlive the shelf. */
const struct frame *command_shelf_open(struct command_shelf *shelf);
/* The shelf's copy; NULL stays NULL. Adds the size of a new one to `added_bytes`. */
const char *command_shelf_share(struct command_shelf *shelf, const char *command,
                                size_t *added_bytes);
void command_shelf_free(struct command_shelf *shelf);
