/* Every table of keys in the program, in the order of the manual. */
#pragma once

#include "ui/widget/keymap.h"

/* Ends with NULL. */
extern const struct keymap *const all_keymaps[];
