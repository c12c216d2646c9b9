#include "base/number.h"
#include "ui/dashboard/dashboard_state.h"
#include "ui/dashboard/header.h"
#include "ui/dashboard/pane/panes_draw.h"
#include "ui/widget/stack.h"

static struct dashboard *dashboard_of(struct view *view)
{
    return (struct dashboard *)view;
}

static struct grid *focused_grid(struct view *view)
{
    struct panes *panes = &dashboard_of(view)->panes;

    return panes_grid(panes, panes->focus);
}

static void draw(struct view *view, struct area area)
{
    struct dashboard *dashboard = dashboard_of(view);
    struct attention *attention = session_attention(dashboard->player.session);

    panes_set_width(&dashboard->panes, area.width);
    if (!view->stack->has_had_key || !dashboard->has_drawn_frame)
        dashboard->panes.focus = panes_foremost(&dashboard->panes);
    dashboard->has_drawn_frame = view->player->frame != NULL;
    panes_draw(&dashboard->panes, header_draw(&dashboard->player, area));
    if (!attention)
        return;
    process_pane_attend(panes_processes(&dashboard->panes), attention);
    attention->all_groups = view->player->frame && !frame_has_subject(view->player->frame);
}

static void wait_for_session(struct view *view, struct waitset *set)
{
    player_wait(view->player, set);
}

static bool pass_on_notices(struct view *view)
{
    struct notice notice;
    bool any = false;

    for (; session_take_notice(view->player->session, &notice); any = true)
        view_announce(view, notice.is_failure, notice.text);
    return any;
}

static bool wake(struct view *view, const struct waitset *set)
{
    const bool changed = player_wake(view->player, set);

    if (session_state(view->player->session).failed && !view->player->frame)
        view_close(view);
    return pass_on_notices(view) || changed;
}

static void describe(struct view *view, struct strbuf *out)
{
    (void)view;
    strbuf_add_text(
        out, "A stage is a step of a pipeline: a process, a thread or a part of a server.\n"
             "A finding (!) says what is late and why. Red is a cause, yellow its victim.\n"
             "A watched process (bold) is examined closely, so that findings can name it.\n\n");
}

static void explain_empty_panes(struct panes *panes, struct strbuf *out)
{
    for (size_t i = 0; i < pane_count; i++) {
        if (pane_kinds[i].remedy && !panes_has_rows(panes, panes_at(panes, i))) {
            panes_explain_absence(panes, i, out);
            strbuf_add_text(out, ".\n");
        }
    }
}

static void add_notes(struct view *view, struct strbuf *out)
{
    const struct dashboard *dashboard = dashboard_of(view);
    const struct session *session = dashboard->player.session;
    const struct session_state state = session_state(session);
    char span[TIME_TEXT_SIZE], limit[TIME_TEXT_SIZE], bytes[NUMBER_TEXT_SIZE];

    if (state.first == state.end)
        return;
    explain_empty_panes(panes_of(view), out);
    time_format_span(span, session_moment(session, state.end - 1).offset -
                               session_moment(session, state.first).offset);
    number_bytes(bytes, (double)state.history_bytes, 5);
    if (state.title)
        strbuf_format(out, "%s: %zu frames over %s; memory used for them: %s.\n", state.title,
                      state.end - state.first, span, state.history_bytes ? bytes : "none");
    else
        strbuf_format(out, "History: %s of up to %s (--history), using %s of memory.\n", span,
                      time_format_span(limit, dashboard->config->history), bytes);
    strbuf_add_text(out, "SPIKES and DIPS have a cell for each frame, which rises as the row's "
                         "main figure departs from its normal.\n");
}

static void save(struct view *view)
{
    struct session *session = view->player->session;
    const struct session_state state = session_state(session);

    if (view->player->frame)
        session_save_capture(session, state.follows ? state.end - 1 : view->player->index);
}

static void drawn(struct view *view, nanos start, nanos end)
{
    session_note_work(view->player->session, "draw", start, end);
}

static void destroy(struct view *view)
{
    struct dashboard *dashboard = dashboard_of(view);
    struct session *session = dashboard->player.session;

    session_finish(session);
    pass_on_notices(view);
    panes_free(&dashboard->panes);
    player_free(&dashboard->player);
    if (dashboard->owns_session)
        session_close(session);
    free(dashboard);
}

static const struct view_ops ops = {
    .keymaps = {&views_keymap, &pane_keymap, &process_keymap, &player_keymap},
    .draw = draw,
    .grid = focused_grid,
    .wait = wait_for_session,
    .wake = wake,
    .describe = describe,
    .add_notes = add_notes,
    .save = save,
    .drawn = drawn,
    .destroy = destroy,
};

static void apply_setup(struct panes *panes, const struct dashboard_setup *setup)
{
    for (size_t i = 0; i < pane_count; i++) {
        struct grid *grid = panes_grid(panes, i);

        if (pane_kinds[i].keeps_rows)
            continue;
        if (setup->sort)
            grid_sort_by(grid, table_guess_column(grid->table, setup->sort));
        grid_set_filter(grid, setup->filter);
    }
    process_pane_choose(panes_processes(panes), setup->processes);
}

struct view *dashboard_create(struct session *session, const struct dashboard_setup *setup)
{
    struct dashboard *dashboard = xcalloc(1, sizeof *dashboard);

    dashboard->view = (struct view){&ops, &dashboard->player};
    dashboard->config = setup->config;
    dashboard->browse = setup->browse;
    dashboard->save_defaults = setup->save_defaults;
    dashboard->owns_session = setup->owns_session;
    player_init(&dashboard->player, session, &system_clock);
    if (setup->at.is_given)
        player_go_to(&dashboard->player, setup->at);
    panes_init(&dashboard->panes, &dashboard->player);
    apply_setup(&dashboard->panes, setup);
    return &dashboard->view;
}
