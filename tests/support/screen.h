/* What tests of the screen share. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/widget/keymap.h"

/* Every table of keys in the program; NULL-terminated. */
extern const struct keymap *const all_keymaps[];

/* Appends the characters as lines of UTF-8 without trailing spaces. */
void canvas_write_text(const struct canvas *canvas, struct strbuf *out);
