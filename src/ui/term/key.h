/* A key is a character, or one of these. */
#pragma once

#include <stddef.h>

#include "base/strbuf.h"

#define CONTROL(letter) ((letter)&0x1f)

enum key {
    K_NONE,
    K_TAB = '\t',
    K_ENTER = '\r',
    K_ESCAPE = 0x1b,
    K_BACKSPACE = 0x7f,

    K_UP = 0x110000, /* past the last character */
    K_DOWN,
    K_RIGHT,
    K_LEFT,
    K_HOME,
    K_END,
    K_PAGE_UP,
    K_PAGE_DOWN,
    K_BACK_TAB,
    K_DELETE,
    K_F1,
    K_F2,
    K_F3,
    K_F4,
    K_F5,
    K_F6,
    K_F9,
    K_F10,
};

/*
 * Takes one key from the start of what a terminal sent, in any of the usual dialects, since the
 * description in use may be a stand-in. Returns the bytes that it took, or 0 if the key is not
 * complete yet. A sequence with no meaning here gives K_NONE.
 */
size_t key_decode(const char *bytes, size_t length, int *key);

/* As help and the manual spell it: "q", "Enter", "Ctrl-L". */
void key_add_name(struct strbuf *out, int key);
