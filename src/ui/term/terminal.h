/*
 * The user's terminal, of which there is one. Nothing here blocks: curses writes into a pipe, and
 * what comes out is passed on as fast as the terminal takes it.
 */
#pragma once

#include "base/error.h"
#include "base/waitset.h"
#include "ui/term/canvas.h"

/* Draws on standard output. Keys come from standard input, or else from /dev/tty. */
bool terminal_open(struct error *error);
/* Leaves the terminal as it was found. It may be called at any time, and allocates nothing. */
void terminal_restore(void);
/* Takes the terminal back after terminal_restore or a stop. The next picture is sent whole. */
void terminal_resume(void);
void terminal_close(void);

void terminal_wait(struct waitset *set);
/* Reads and writes what it can. Returns false once the terminal is gone. */
bool terminal_wake(const struct waitset *set, nanos now);
/* K_NONE when there are no more. */
int terminal_take_key(nanos now);

/* Whether the last picture has been sent, so that there is a point in drawing another. */
bool terminal_is_ready(void);
/* A blank picture of the terminal's present size. */
struct area terminal_begin(void);
void terminal_present(void);
