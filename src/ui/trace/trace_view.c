#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "output/trace/scope_columns.h"
#include "ui/trace/frame_bars.h"
#include "ui/trace/trace_screen.h"
#include "ui/widget/chart.h"

enum {
    SPLIT_HEIGHT = 12, /* below this only the pane with the focus is shown */
    TALL_HEIGHT = 30,  /* from this on a call's arguments get a line of their own */
};

static const struct view_ops trace_ops;

struct view *trace_view_create(struct trace_watch *watch, double at)
{
    struct trace_screen *screen = xmalloc(sizeof *screen);
    const struct column *sort = watch->report.sort;
    const enum trace_pane first = watch->config.follow ? TRACE_PANE_LATENCY : TRACE_PANE_SCOPES;

    *screen =
        (struct trace_screen){{&trace_ops}, watch, .focus = first, .chooser = first, .at = at};
    trace_screen_refresh(screen);
    grid_sort_by(&screen->grids[TRACE_PANE_SCOPES], sort);
    grid_sort_by(&screen->grids[TRACE_PANE_LATENCY],
                 sort ? sort : scope_column_named(watch->config.grouping, "p95"));
    for (size_t i = 0; i < COUNT_OF(screen->grids); i++)
        grid_set_filter(&screen->grids[i], watch->report.filter);
    return &screen->view;
}

static int draw_following(const struct trace_watch *watch, struct area area)
{
    const enum profiler_state state =
        watch->profiler ? profiler_status(watch->profiler)->state : PROFILER_CONNECTED;
    const nanos quiet = clock_now(&system_clock) - watch->grew;
    char span[TIME_TEXT_SIZE];

    if (watch->chosen)
        return draw_text_right(area, 0, STYLE_ACCENT, " frozen ");
    if (state == PROFILER_STOPPED)
        return draw_text_right(area, 0, STYLE_ACCENT, " stopped ");
    if (state != PROFILER_CONNECTED)
        return draw_text_right(area, 0, watch->has_figures ? STYLE_BAD : STYLE_WARNING,
                               watch->has_figures ? " disconnected " : " connecting ");
    if (!watch->profiler ? !watch->caught_up : watch->trace.ending == TRACE_BEHIND)
        return draw_text_right(area, 0, STYLE_WARNING, " catching up ");
    if (watch->trace.events == 0 || quiet < 2 * SECOND + watch->config.delay)
        return draw_text_right(area, 0, STYLE_GOOD, watch->profiler ? " live " : " following ");

    char *text = xformat(" quiet for %s ", time_format_span(span, quiet));
    const int x = draw_text_right(area, 0, STYLE_WARNING, text);
    free(text);
    return x;
}

/* Why a profiler is not heard, or NULL. A refusal says more than how the last connection ended. */
static const char *absence_of(const struct trace_watch *watch)
{
    const struct profiler_status *status =
        watch->profiler ? profiler_status(watch->profiler) : NULL;

    if (!status || status->state == PROFILER_CONNECTED || status->state == PROFILER_STOPPED)
        return NULL;
    if (status->connections > 0 && status->state == PROFILER_AWAY && !status->is_refused)
        return status->ending.text;
    return *status->trouble.text ? status->trouble.text : NULL;
}

static void draw_absence(const struct trace_watch *watch, struct area *area)
{
    if (!absence_of(watch))
        return;

    const bool is_open = profiler_status(watch->profiler)->state == PROFILER_UNANSWERED;
    char *text = xformat("! %s; %s", absence_of(watch), is_open ? "waiting" : "trying again");
    const struct area lines = area_part(*area, 1, 0, area->width - 1, area->height);

    area_take_top(area, draw_wrapped(lines, 0, STYLE_WARNING, text));
    free(text);
}

static void draw_header(const struct trace_watch *watch, struct area *area)
{
    struct area line = area_take_top(area, 1);
    const char *slash = watch->profiler ? NULL : strrchr(watch->path, '/');
    struct strbuf text = {0};

    if (watch->config.follow && !watch->failed)
        line = area_take_left(&line, draw_following(watch, line));

    const int x = draw_text(line, 1, 0, STYLE_BOLD, slash ? slash + 1 : watch->path);
    draw_absence(watch, area);
    if (!watch->has_figures)
        return;
    trace_summary_add_facts(&watch->report.summary, &text);
    draw_text(line, x + 2, 0, STYLE_PLAIN, text.data);
    strbuf_clear(&text);

    struct trace_summary summary = watch->report.summary;
    if (absence_of(watch))
        summary.ending = TRACE_COMPLETE; /* which has been said better above */

    const size_t warnings = trace_summary_add_warnings(&summary, "", &text);
    if (warnings > 0 && area->height >= SPLIT_HEIGHT) {
        strbuf_truncate(&text, strcspn(text.data, "\n"));
        if (warnings > 1)
            strbuf_format(&text, " (%zu more under ?)", warnings - 1);
        draw_format(area_take_top(area, 1), 1, 0, STYLE_WARNING, "! %s", text.data);
    }
    strbuf_free(&text);
}

/* On one line, however the writer laid them out. */
static void draw_arguments(struct area area, int x, const char *arguments)
{
    struct strbuf text = {0};

    for (const char *at = arguments; at && *at && text.length < 4 * (size_t)area.width;) {
        const size_t blanks = strspn(at, " \t\r\n");

        strbuf_add_char(&text, (char)(blanks ? ' ' : *at));
        at += blanks ? blanks : 1;
    }
    draw_text(area, x, 0, STYLE_DIM, strbuf_text(&text));
    strbuf_free(&text);
}

/* The figures come first, since a name can fill any line. */
static void draw_call(struct trace_screen *screen, struct area area)
{
    const struct flame *flame = &screen->flame;
    const struct scope_row *scope = trace_screen_scope(screen);
    const struct span *call = flame_call(flame);
    char duration[TIME_TEXT_SIZE], start[TIME_TEXT_SIZE];

    if (!call) {
        draw_text(area, 1, 0, STYLE_DIM, "* marks the calls of the selected scope");
        return;
    }
    int x = draw_format(area, 1, 0, STYLE_BOLD, "%s%s", call->kind == SPAN_WHOLE ? "" : "open for ",
                        duration_format(duration, (double)call->duration));
    x = draw_format(area, x, 0, STYLE_PLAIN, " at %s",
                    duration_format(start, (double)(call->start - flame->origin)));
    if (flame_call_is_of(flame, scope)) {
        size_t count;
        const size_t number = flame_call_number(flame, scope, &count);

        x = draw_format(area, x, 0, STYLE_PLAIN, ", call %zu of %zu", number, count);
    }
    x = draw_text(area, x + 2, 0, STYLE_BOLD, trace_name_at(flame->trace, call->name));
    draw_arguments(area_line(area, area.height - 1), area.height > 1 ? 1 : x + 2,
                   trace_note_of(flame->trace, call)->arguments);
}

/* The caller frees it. */
static char *title_of(const struct trace_watch *watch, enum trace_pane pane)
{
    if (pane == TRACE_PANE_SCOPES)
        return xformat("Scopes by %s, ms",
                       watch->config.grouping == SCOPES_BY_PATH ? "path" : "name");
    if (watch->chosen)
        return xformat("Frame %" PRIu64 ", ms", watch->chosen->number);
    return xformat("Latency, ms, last %.3g s", to_seconds(watch->report.window));
}

static void draw_pane(struct trace_screen *screen, enum trace_pane pane, struct area area)
{
    const bool focused = screen->focus == pane;

    if (pane == TRACE_PANE_FLAME) {
        draw_call(screen, area_take_bottom(&area, area.canvas->height >= TALL_HEIGHT ? 2 : 1));
        flame_draw(&screen->flame, area, trace_screen_scope(screen), focused);
        return;
    }
    char *title = title_of(screen->watch, pane);
    grid_draw_titled(&screen->grids[pane], area, title, screen->chooser == pane);
    free(title);
}

/* A table gets its share, or more if the chart does not need the rest. */
static int table_height(const struct trace_screen *screen, enum trace_pane pane, int height,
                        int tables)
{
    const int wanted = (int)fmin((double)screen->grids[pane].rows.count, height) + GRID_CHROME;
    const int chart = (int)fmin((double)screen->flame.layout.lines.count, height) + 4;

    return int_min(int_max(wanted, GRID_CHROME + 1),
                   int_max(height * 2 / (3 + 2 * tables), (height - chart) / tables));
}

static void draw_panes(struct trace_screen *screen, struct area area)
{
    const struct trace_watch *watch = screen->watch;
    const bool is_tall = area.height >= TALL_HEIGHT;
    const bool both_tables = watch->config.follow && !watch->chosen && is_tall;

    if (screen->maximised || area.height < SPLIT_HEIGHT) {
        draw_pane(screen, screen->focus, area);
        return;
    }
    if (watch->trace.frames.count > 1 || watch->chosen)
        frame_bars_draw(area_take_top(&area, (is_tall ? 5 : 3) + (watch->chosen != NULL)),
                        &watch->trace, &watch->report.frames, watch->chosen);

    const int height = area.height;
    for (enum trace_pane pane = 0; pane < TRACE_PANE_FLAME; pane++)
        if (both_tables || pane == screen->chooser)
            draw_pane(screen, pane,
                      area_take_top(&area, table_height(screen, pane, height, 1 + both_tables)));
    draw_pane(screen, TRACE_PANE_FLAME, area);
}

static void draw(struct view *view, struct area area)
{
    struct trace_screen *screen = trace_screen_of(view);
    const struct trace_watch *watch = screen->watch;

    draw_header(watch, &area);

    const struct area note = area_part(area, 1, 1, area.width - 2, area.height);
    if (watch->failed) {
        draw_wrapped(note, 0, STYLE_BAD, watch->error.text);
    } else if (!watch->has_figures && watch->profiler) {
        draw_text(note, 0, 0, STYLE_PLAIN, "waiting for the program");
    } else if (!watch->has_figures) {
        draw_format(note, 0, 0, STYLE_PLAIN, "reading: %.0f%%, %" PRIu64 " events",
                    trace_watch_progress(watch) * 100, watch->trace.events);
        draw_bar(area_line(note, 1), STYLE_ACCENT, trace_watch_progress(watch));
    } else if (screen->flame.layout.lines.count == 0) {
        draw_wrapped(note, 0, STYLE_PLAIN,
                     watch->config.follow ? "waiting for spans"
                                          : trace_summary_excuse(&watch->report.summary));
    } else {
        draw_panes(screen, area);
    }
}

static struct grid *focused_grid(struct view *view)
{
    struct trace_screen *screen = trace_screen_of(view);

    return &screen->grids[screen->chooser];
}

static void wait_for_growth(struct view *view, struct waitset *set)
{
    trace_watch_wait(trace_screen_of(view)->watch, set);
}

/* Returns whether there were any. */
static bool pass_on_notices(struct view *view)
{
    struct ring *notices = &trace_screen_of(view)->watch->saver.notices;
    const bool has_any = notices->count > 0;

    for (; notices->count > 0; ring_drop_oldest(notices, 1)) {
        const struct notice *notice = ring_at(notices, 0);

        view_announce(view, notice->is_failure, notice->text);
    }
    return has_any;
}

/* A turn that brought nothing still draws, since the header counts the quiet. */
static bool wake(struct view *view, const struct waitset *set)
{
    struct trace_screen *screen = trace_screen_of(view);
    const nanos due = screen->watch->due;

    (void)set;
    const bool changed = trace_watch_wake(screen->watch, clock_now(&system_clock));
    if (changed)
        trace_screen_refresh(screen);
    return pass_on_notices(view) || changed || screen->watch->due != due;
}

static void describe(struct view *view, struct strbuf *out)
{
    const struct trace_watch *watch = trace_screen_of(view)->watch;

    if (!watch->has_figures)
        return;
    text_add_safe(out, watch->path);
    strbuf_add_text(out, ": ");
    trace_summary_add_facts(&watch->report.summary, out);
    strbuf_add_char(out, '\n');
    trace_summary_add_warnings(&watch->report.summary, "! ", out);
}

static void destroy(struct view *view)
{
    struct trace_screen *screen = trace_screen_of(view);

    if (screen->watch->profiler) {
        profiler_stop(screen->watch->profiler, clock_now(&system_clock));
        worker_drain(screen->watch->saver.worker);
        pass_on_notices(view);
    }
    for (size_t i = 0; i < COUNT_OF(screen->grids); i++)
        grid_free(&screen->grids[i]);
    flame_free(&screen->flame);
    trace_watch_close(screen->watch);
    free(screen);
}

static const struct view_ops trace_ops = {
    .keymaps = {&frame_keymap, &trace_keymap},
    .draw = draw,
    .grid = focused_grid,
    .wait = wait_for_growth,
    .wake = wake,
    .describe = describe,
    .save = trace_screen_save,
    .destroy = destroy,
};
