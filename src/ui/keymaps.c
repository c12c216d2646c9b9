#include "ui/keymaps.h"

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
    &general_keymap, &pane_keymap,  &grid_keymap,   &process_keymap,
    &chooser_keymap, &views_keymap, &player_keymap, &detail_keymap,
    &log_keymap,     &list_keymap,  &graph_keymap,  &browser_keymap,
    &page_keymap,    &trace_keymap, &frame_keymap,  NULL,
};
