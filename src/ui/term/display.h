/* Curses, which turns the difference between two pictures into a terminal's own language. */
#pragma once

#include "base/error.h"
#include "ui/term/canvas.h"

/* For $TERM, or else for the first of some common terminals that has a description. */
bool display_open(struct error *error);
void display_close(void);

/* Appends the bytes that make the terminal show the canvas. */
void display_update(const struct canvas *canvas, struct strbuf *out);
/* Writes the bytes that end the full-screen mode; the next update starts it again. */
size_t display_leave(char *out, size_t size);
/* Makes the next update assume nothing about what the terminal shows. */
void display_forget(void);
