/* The keys for a trace's frames, and for a trace that comes from a profiler. */
#include "base/text.h"
#include "output/trace/frame_report.h"
#include "output/trace/mark_report.h"
#include "ui/trace/trace_screen.h"
#include "ui/widget/page.h"

enum {
    MARGIN_SHARE = 40 /* a frame is shown with this part of its length on either side */
};

static struct trace_watch *watch_of(struct view *view)
{
    return trace_screen_of(view)->watch;
}

static bool has_frames(struct view *view)
{
    return has_chart(view) && watch_of(view)->trace.frames.count > 0;
}

static bool has_chosen(struct view *view)
{
    return watch_of(view)->chosen;
}

static bool can_escape(struct view *view)
{
    const struct trace_screen *screen = trace_screen_of(view);

    return has_chosen(view) && !*screen->grids[screen->chooser].filter;
}

static bool has_marks(struct view *view)
{
    return watch_of(view)->has_figures && watch_of(view)->trace.marks.count > 0;
}

static bool can_save(struct view *view)
{
    return watch_of(view)->profiler && watch_of(view)->trace.events > 0;
}

static void choose(struct view *view, const struct trace_frame *frame)
{
    struct trace_screen *screen = trace_screen_of(view);
    const nanos margin = frame_duration(frame) / MARGIN_SHARE;

    if (!screen->watch->chosen)
        screen->focus = screen->chooser = TRACE_PANE_LATENCY;
    trace_watch_choose(screen->watch, frame);
    trace_screen_refresh_tables(screen);
    screen->flame.has_call = false;
    flame_show(&screen->flame, frame->start - margin, frame_duration(frame) + 2 * margin);
}

static void let_go(struct view *view)
{
    struct trace_screen *screen = trace_screen_of(view);
    struct flame *flame = &screen->flame;

    trace_watch_choose(screen->watch, NULL);
    trace_screen_refresh_tables(screen);
    flame->has_call = false;
    if (screen->watch->config.follow) {
        flame_pin(flame, flame->pinned_length ? flame->pinned_length : SECOND);
        return;
    }
    screen->focus = screen->chooser = TRACE_PANE_SCOPES;
    flame_show_all(flame);
}

/* With none chosen, a trace that grows starts from its newest frame in either direction. */
static void step(struct view *view, int direction, bool only_slow)
{
    const struct trace_watch *watch = watch_of(view);
    const struct trace_frame *frames = watch->trace.frames.items;
    const long count = (long)watch->trace.frames.count;

    if (!watch->chosen && watch->config.follow)
        direction = -1;

    long at = watch->chosen ? watch->chosen - frames : direction > 0 ? -1 : count;
    while (at += direction, at >= 0 && at < count) {
        if (frame_is_held(&frames[at]) &&
            (!only_slow || frame_is_slow(&frames[at], watch->report.frames.usual))) {
            choose(view, &frames[at]);
            return;
        }
    }
    view_notify(view, "no %s%sframe is held",
                !watch->chosen  ? ""
                : direction > 0 ? "later "
                                : "earlier ",
                only_slow ? "slow " : "");
}

static void step_to_any(struct view *view, int direction)
{
    step(view, direction, false);
}

static void step_to_slow(struct view *view, int direction)
{
    step(view, direction, true);
}

static void choose_slowest(struct view *view)
{
    const struct trace_frame *slowest = frames_slowest(&watch_of(view)->trace);

    if (slowest)
        choose(view, slowest);
    else
        view_notify(view, "no frame is held");
}

static void add_suspect(struct page *page, const struct suspect *suspect)
{
    char growth[1 + TIME_TEXT_SIZE] = "+";
    struct strbuf text = {0};

    duration_format(growth + 1, suspect_growth(suspect));
    suspect_describe(suspect, &text);
    page_add_term(page, growth, text.data);
    strbuf_free(&text);
}

static void explain(struct view *view)
{
    const struct trace_watch *watch = watch_of(view);
    struct strbuf text = {0};
    struct slow_frame slow;

    if (!watch->chosen)
        choose_slowest(view);
    if (!watch->chosen)
        return;

    struct page *page = page_create("Why");
    slow_frame_explain(&watch->trace, watch->chosen, &slow);
    slow_frame_describe(&slow, &text);
    page_add_text(page, text.data);
    strbuf_clear(&text);
    strbuf_format(&text, "Self time, beside the mean of %zu usual frame%s", slow.compared,
                  plural(slow.compared));
    if (slow.suspect_count > 0)
        page_add_heading(page, text.data);
    for (size_t i = 0; i < slow.suspect_count; i++)
        add_suspect(page, &slow.suspects[i]);
    view_open(view, page_view(page));
    strbuf_free(&text);
}

static void list_marks(struct view *view)
{
    struct strbuf text = {0};

    marks_write_text(&watch_of(view)->trace, trace_screen_of(view)->flame.origin, &text);
    view_open(view,
              page_of_tables("Plots and messages", text.data ? text.data : "There are none.\n"));
    strbuf_free(&text);
}

void trace_screen_save(struct view *view)
{
    if (!can_save(view))
        return;
    if (trace_watch_save(watch_of(view), system_clock.read(&system_clock, TIME_WALL)))
        view_notify(view, "saving the trace");
    else
        view_complain(view, "not saved: the last save has not finished");
}

// clang-format off
static const struct binding bindings[] = {
    {{'M'}, "slowest frame", "freeze on the slowest frame", choose_slowest, .applies = has_frames},
    {{'w'}, "why", "why the chosen frame, or the slowest, was slow", explain, .applies = has_frames},
    {{'['}, NULL, "freeze on the frame before", .act_with = step_to_any, -1, has_frames},
    {{']'}, "frame", "the next frame", .act_with = step_to_any, 1, has_frames},
    {{'{'}, NULL, "the slow frame before", .act_with = step_to_slow, -1, has_frames},
    {{'}'}, "slow", "the next slow frame", .act_with = step_to_slow, 1, has_frames, 4},
    {{K_ESCAPE}, "thaw", "let go of the frame", let_go, .applies = can_escape},
    {{'Z'}, NULL, "let go of the frame, and stay at the end", let_go, .applies = has_chosen},
    {{'l'}, "messages", "list the plots and the messages", list_marks, .applies = has_marks, 4},
    {{'r'}, "save", "save what a profiler has sent, as Chrome JSON", trace_screen_save, .applies = can_save},
};
// clang-format on

const struct keymap frame_keymap = KEYMAP("Frames", bindings);
