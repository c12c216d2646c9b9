/* What tests of the screen share. */
#pragma once

#include "monitor/session/session.h"
#include "ui/widget/stack.h"

/* The main screen of a recording, with no terminal. */
struct screen_rig {
    struct session_config config;
    struct stack stack;
    struct canvas canvas;
};

/* Reads all of the file. */
void screen_open(struct screen_rig *rig, const char *path);
void screen_close(struct screen_rig *rig);
void screen_wake(struct screen_rig *rig);
void screen_draw(struct screen_rig *rig, int width, int height);

/* Appends the characters as lines of UTF-8 without trailing spaces. */
void canvas_write_text(const struct canvas *canvas, struct strbuf *out);
