/* Views draw with Unicode's lines, blocks and arrows. Without UTF-8 each has a stand-in. */
#pragma once

#include <stdint.h>

enum line_end {
    LINE_LEFT = 1,
    LINE_RIGHT = 2,
    LINE_UP = 4,
    LINE_DOWN = 8,
};

/* The light line that joins those sides of a cell. */
uint32_t glyph_line(unsigned ends);
/* '?' for a character that has no stand-in. */
char glyph_ascii(uint32_t character);
