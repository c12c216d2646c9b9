/* What a cell means. The terminal decides how that looks, with or without colour. */
#pragma once

enum style {
    STYLE_PLAIN,
    STYLE_DIM,
    STYLE_BOLD,
    STYLE_ACCENT, /* keys, and what has the focus */
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_HUE, /* the first of STYLE_HUE_COUNT that only tell neighbours apart */
    STYLE_HUE_COUNT = 5,
    STYLE_COUNT = STYLE_HUE + STYLE_HUE_COUNT,

    STYLE_REVERSED = 0x10, /* may be added to any of them */
};

/* For a fraction of something that should not fill up. */
static inline enum style style_of_load(double fraction)
{
    return fraction >= 0.9 ? STYLE_BAD : fraction >= 0.7 ? STYLE_WARNING : STYLE_GOOD;
}
