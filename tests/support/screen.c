#include "screen.h"

#include "base/text.h"
#include "ui/browser_view.h"
#include "ui/dashboard.h"
#include "ui/detail.h"
#include "ui/graph_view.h"
#include "ui/grid.h"
#include "ui/list_view.h"
#include "ui/log_view.h"
#include "ui/page.h"
#include "ui/player.h"
#include "ui/stack.h"
#include "ui/trace_view.h"

const struct keymap *const all_keymaps[] = {
    &general_keymap, &grid_keymap,   &page_keymap, &pane_keymap, &views_keymap,
    &player_keymap,  &detail_keymap, &log_keymap,  &list_keymap, &graph_keymap,
    &browser_keymap, &trace_keymap,  NULL,
};

void canvas_write_text(const struct canvas *canvas, struct strbuf *out)
{
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *line = &canvas->cells[y * canvas->width];
        int end = canvas->width;

        while (end > 0 && line[end - 1].character == ' ')
            end--;
        for (int x = 0; x < end; x++)
            if (line[x].character)
                text_encode(out, line[x].character);
        strbuf_add_char(out, '\n');
    }
}
