#include "screen.h"

#include "base/text.h"
#include "ui/browser/browser_view.h"
#include "ui/dashboard/dashboard.h"
#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/list_view.h"
#include "ui/dashboard/log_view.h"
#include "ui/dashboard/player.h"
#include "ui/graph/graph_view.h"
#include "ui/trace/trace_view.h"
#include "ui/widget/column_chooser.h"
#include "ui/widget/grid.h"
#include "ui/widget/help.h"
#include "ui/widget/page.h"

const struct keymap *const all_keymaps[] = {
    &general_keymap, &grid_keymap,    &page_keymap,    &pane_keymap,
    &views_keymap,   &player_keymap,  &detail_keymap,  &log_keymap,
    &list_keymap,    &graph_keymap,   &browser_keymap, &trace_keymap,
    &frame_keymap,   &process_keymap, &chooser_keymap, NULL,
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
