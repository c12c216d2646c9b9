/* What tests of the screen share. */
#pragma once

#include "ui/term/canvas.h"

/* Appends the characters as lines of UTF-8 without trailing spaces. */
void canvas_write_text(const struct canvas *canvas, struct strbuf *out);
