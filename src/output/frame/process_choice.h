/* Which processes are listed, in what shape, and with which columns. */
#pragma once

#include "base/error.h"
#include "model/system/process.h"
#include "output/table/listing.h"

struct process_choice {
    const char *columns; /* names, with commas between; one that follows a - is left out. Or NULL */
    const char *user;    /* NULL for all */
    bool hides_kernel;
    bool tree, threads; /* on the screen only */
};

enum column_choice {
    CHOICE_USUAL,
    CHOICE_SHOWN,
    CHOICE_HIDDEN,
};

bool process_choice_check(const struct process_choice *choice, struct error *error);
/* Drops the rows of other users, and the kernel's, as chosen. */
void process_choice_narrow(const struct process_choice *choice, struct listing *processes);
/* For a column of process_table. */
enum column_choice process_choice_of(const struct process_choice *choice,
                                     const struct column *column);
/* Whether it is one of those that are measured only on demand. Accepts NULL. */
bool process_column_is_disk_rate(const struct column *column);
