/* A question in the footer: a line of text, or yes or no. */
#pragma once

#include "ui/widget/view.h"

enum {
    PROMPT_TEXT_SIZE = 256
};

struct prompt {
    struct view *asker; /* NULL while nothing is asked */
    char label[512];
    char text[PROMPT_TEXT_SIZE];
    void (*changed)(struct view *view, const char *text);
    void (*answered)(struct view *view, const char *text);
    void (*agreed)(struct view *view); /* makes it a question of yes or no */
};

/* Returns false for a key that is not for it, such as an arrow. */
bool prompt_press(struct prompt *prompt, int key);
void prompt_draw(const struct prompt *prompt, struct area area);
