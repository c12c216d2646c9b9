#include "ui/grid.h"
#include "ui/page.h"
#include "ui/stack.h"

const struct keymap *const all_keymaps[] = {
    &general_keymap,
    &grid_keymap,
    &page_keymap,
    NULL,
};
