#include "ui/dashboard/detail/detail.h"

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail/detail_kinds.h"
#include "ui/dashboard/detail/message_tree.h"
#include "ui/dashboard/findings.h"
#include "ui/dashboard/header.h"
#include "ui/dashboard/identity.h"
#include "ui/dashboard/list_view.h"
#include "ui/dashboard/why_page.h"
#include "ui/widget/chart.h"

enum {
    LOWEST_PLOT = 4, /* lines, with its title */
    TALLEST_PLOT = 13,
    NARROWEST_PLOT = 36,
    FEWEST_ROWS = 4,
    ROOMY_MESSAGE =
        20, /* lines; with fewer, a message gives up none for plots that were not asked for */
    SUBSCRIBERS_WIDTH = 48, /* beside a message, on a screen of at least three times that */
    PLOT_LIMIT = DETAIL_PLOT_LIMIT + MESSAGE_PLOT_LIMIT,
};

struct detail {
    struct view view;
    const struct detail_kind *kind;
    const void *identity;
    const char *name;
    int pid; /* of the process that is read more deeply while this is open; or 0 */
    int previous_pid;
    struct arena arena;

    uint64_t revision;
    const void *row; /* in the player's frame; NULL while that has none */
    struct inner_grid inner;

    struct message_tree *message; /* of a service; or NULL, for the reason in `no_message` */
    struct error no_message;
    bool on_message; /* it has the focus, and not the inner table */
};

struct plot {
    const char *title;
    struct trail trail;
    double top;
    const char *field; /* of the message, instead of the trail */
    const char *unit;  /* that the values are turned into, by `factor`; or NULL */
    double factor;
};

static const char *text_of(const struct table *table, const void *row, const char *key)
{
    const struct column *column = table_column(table, key);

    return column && row ? column_text(column, row) : NULL;
}

static const void *find_named(const struct frame *frame, const struct table *table,
                              const char *name, const char *source)
{
    const struct rows rows = frame_rows(frame, table);
    const struct column *names = table_column(table, "name");
    const struct column *sources = source ? table_column(table, "source") : NULL;

    for (size_t i = 0; name && i < rows.count; i++) {
        const void *row = table_row(table, rows, i);

        if (text_equal(column_text(names, row), name) &&
            (!sources || text_equal(column_text(sources, row), source)))
            return row;
    }
    return NULL;
}

static const void *find_row(const struct detail *detail, const struct frame *frame)
{
    const struct table *table = detail->kind->table;
    size_t hint = 0;

    if (table == &system_table)
        return frame->system;
    if (table == &process_table && detail->pid <= 0) /* it is down, and only its name is known */
        return find_named(frame, table, detail->name, NULL);
    return rows_find(table, frame_rows(frame, table), detail->identity, &hint);
}

static struct detail *updated(struct view *view)
{
    struct detail *detail = (struct detail *)view;

    if (detail->revision == view->player->revision)
        return detail;
    detail->revision = view->player->revision;
    detail->row = find_row(detail, view->player->frame);
    if (detail->kind->inner)
        grid_set_rows(&detail->inner.grid,
                      detail->row ? detail->kind->inner_rows(detail->row) : (struct rows){0});
    return detail;
}

static struct grid *grid_of(struct view *view)
{
    struct detail *detail = updated(view);

    if (detail->on_message)
        return message_tree_grid(detail->message);
    return detail->kind->inner ? &detail->inner.grid : NULL;
}

static void choose_unit(struct plot *plot, const struct tracker_row *tracker)
{
    const struct tracker_row readable = tracker_row_readable(tracker);

    if (tracker->unit && unit_in_ms(tracker->unit) > 0) {
        plot->unit = readable.unit;
        plot->factor = unit_in_ms(tracker->unit) / unit_in_ms(readable.unit);
    }
}

static size_t choose_plots(struct detail *detail, struct plot plots[PLOT_LIMIT])
{
    const struct detail_kind *kind = detail->kind;
    const void *selected = kind->inner_plot ? grid_selected(&detail->inner.grid) : NULL;
    size_t count = 0;

    for (const char *field;
         detail->message && (field = message_tree_plotted(detail->message, count));)
        plots[count++] =
            (struct plot){strchr(field, '.') ? strchr(field, '.') + 1 : field, .field = field};
    if (count > 0)
        return count;
    if (selected) {
        plots[count] = (struct plot){text_of(kind->inner, selected, "name"),
                                     inner_trail(&detail->inner, selected)};
        if (kind->inner == &tracker_table)
            choose_unit(&plots[count], selected);
        plots[count++].trail.column = table_column(kind->inner, kind->inner_plot);
    }
    for (size_t i = 0; i < DETAIL_PLOT_LIMIT && kind->plots[i].key; i++) {
        const struct column *column = table_column(kind->table, kind->plots[i].key);

        plots[count] = (struct plot){kind->plots[i].title, detail->inner.trail, kind->plots[i].top};
        plots[count].trail.column = column;
        count += count == 0 || !detail->row || !column_is_unknown(column, detail->row);
    }
    return count;
}

/* A steady figure stands at half the height, so that it makes no wall and a rise has room. */
static double top_with_headroom(const double *values, size_t count, double top)
{
    double least = NAN;

    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return top > 0 ? top : 2 * least;
}

static void draw_one_plot(const struct detail *detail, const struct plot *plot, struct area area)
{
    struct history *history = &detail->view.player->history;
    const struct area rule = area_take_top(&area, 1);
    const size_t count = (size_t)int_clamp(area.width - PLOT_SCALE_WIDTH - 1, 1, HISTORY_LENGTH);
    double values[HISTORY_LENGTH];
    char now[NUMBER_TEXT_SIZE], span[TIME_TEXT_SIZE];

    if (plot->field)
        message_tree_read(detail->message, plot->field, values, count);
    else
        history_read(history, &plot->trail, values, count);
    for (size_t i = 0; plot->unit && i < count; i++)
        values[i] *= plot->factor;

    const int x = draw_rule(rule, STYLE_BOLD, plot->title ? plot->title : "");
    draw_format(rule, x, 0, STYLE_PLAIN, "%s%s%s, over %s ", number_any(now, values[count - 1], 6),
                plot->unit ? " " : "", plot->unit ? plot->unit : "",
                time_format_span(span, from_seconds(history_span(history, count))));
    area_take_right(&area, 1);
    draw_plot(area, STYLE_HUE, values, count, top_with_headroom(values, count, plot->top));
}

/* One above the other if each is then tall enough, and otherwise side by side. */
static void draw_plots(struct detail *detail, struct area area)
{
    struct plot plots[PLOT_LIMIT];
    const int count = (int)choose_plots(detail, plots);
    const bool stacked = !detail->kind->inner && area.height >= count * (LOWEST_PLOT + 1);
    const int shown = stacked ? count : int_min(count, int_max(1, area.width / NARROWEST_PLOT));

    for (int i = 0; i < shown; i++)
        draw_one_plot(detail, &plots[i],
                      stacked ? area_take_top(&area, area.height / (shown - i))
                              : area_take_left(&area, area.width / (shown - i)));
}

static int draw_facts(const struct detail *detail, struct area area)
{
    const struct frame *frame = detail->view.player->frame;
    const struct detail_kind *kind = detail->kind;
    struct facts facts = {area};

    if (!detail->row) {
        facts_begin(&facts, kind->noun);
        facts_add(&facts, "", STYLE_WARNING, "%s",
                  kind->table == &process_table && frame->omitted_processes > 0
                      ? "idle or not running at this moment"
                      : "not there at this moment");
    } else if (kind->describe) {
        kind->describe(&facts, frame, detail->row);
    } else {
        facts_begin(&facts, kind->noun);
        facts_add_row(&facts, kind->table, detail->row, (const char *const[]){"name", NULL});
    }
    return facts_height(&facts);
}

/* The inner table comes first, but leaves a plot room unless that would take its last rows. */
static int plot_height(const struct detail *detail, int height)
{
    /* Opening a field must not move the plots. */
    const size_t count = detail->on_message ? SIZE_MAX : detail->inner.grid.rows.count;

    if (!detail->kind->inner)
        return height;
    if (detail->on_message && !message_tree_plotted(detail->message, 0) && height < ROOMY_MESSAGE)
        return 0;

    const int rows = count < (size_t)height ? int_max(1, (int)count) : height;
    const int plot =
        int_clamp(height - GRID_CHROME - rows, int_max(LOWEST_PLOT, height / 4), TALLEST_PLOT);
    return height - plot >= GRID_CHROME + int_min(rows, FEWEST_ROWS) ? plot : 0;
}

static void draw_tables(struct detail *detail, struct area area)
{
    const bool has_both = detail->message && area.width >= 3 * SUBSCRIBERS_WIDTH;

    if (has_both || !detail->on_message)
        grid_draw_titled(&detail->inner.grid,
                         has_both ? area_take_right(&area, SUBSCRIBERS_WIDTH) : area,
                         detail->kind->inner->title, !detail->on_message);
    area_take_right(&area, has_both);
    if (has_both || detail->on_message)
        message_tree_draw(detail->message, area, detail->on_message);
}

static void draw(struct view *view, struct area area)
{
    struct detail *detail = updated(view);
    const struct detail_kind *kind = detail->kind;

    area = header_draw(view->player, area);
    if (area.height == 0)
        return;

    const struct area rule = area_take_top(&area, 1);
    draw_format(rule, draw_rule(rule, STYLE_ACCENT, kind->noun), 0, STYLE_ACCENT, "%s%s",
                detail->name ? detail->name : "", detail->name ? " " : "");
    area_take_top(&area, findings_draw_about(view->player->frame, detail->name, detail->pid,
                                             area_part(area, 0, 0, area.width, area.height / 6)));
    area_take_top(&area, draw_facts(detail, area_part(area, 0, 0, area.width, area.height / 2)));

    const int height = plot_height(detail, area.height);
    if (height > 1)
        draw_plots(detail, area_take_top(&area, height));
    if (kind->inner)
        draw_tables(detail, area);
}

static struct message_tree *message_of(struct view *view)
{
    return ((struct detail *)view)->message;
}

static void wait_for_message(struct view *view, struct waitset *set)
{
    if (message_of(view))
        message_tree_wait(message_of(view), set);
}

static bool wake(struct view *view, const struct waitset *set)
{
    (void)set;
    return message_of(view) && message_tree_wake(message_of(view));
}

static void destroy(struct view *view)
{
    struct detail *detail = (struct detail *)view;
    struct attention *attention = session_attention(view->player->session);

    if (attention && detail->pid > 0)
        attention->opened_pid = detail->previous_pid;
    if (detail->message)
        message_tree_close(detail->message);
    grid_free(&detail->inner.grid);
    arena_free(&detail->arena);
    free(detail);
}

static bool is_service(struct view *view)
{
    return ((const struct detail *)view)->kind->table == &service_table;
}

static bool has_message(struct view *view)
{
    return message_of(view) != NULL;
}

static bool is_on_subscribers(struct view *view)
{
    return is_service(view) && !((const struct detail *)view)->on_message;
}

static bool is_on_number(struct view *view)
{
    return ((const struct detail *)view)->on_message && message_tree_can_plot(message_of(view));
}

static bool is_on_branch(struct view *view)
{
    return ((const struct detail *)view)->on_message && message_tree_can_open(message_of(view));
}

static bool is_on_text(struct view *view)
{
    return ((const struct detail *)view)->on_message && message_tree_can_read(message_of(view));
}

static void read_text(struct view *view)
{
    view_open(view, message_tree_page(message_of(view)));
}

static void plot_field(struct view *view)
{
    message_tree_plot(message_of(view));
}

static void toggle_field(struct view *view)
{
    message_tree_toggle(message_of(view));
}

static void switch_table(struct view *view)
{
    struct detail *detail = (struct detail *)view;

    detail->on_message = !detail->on_message;
}

static void explain_no_message(struct view *view)
{
    view_complain(view, "cannot show the message: %s", ((struct detail *)view)->no_message.text);
}

static void open_process(struct view *view, int pid)
{
    const struct process_row *process =
        pid > 0 ? frame_find_process(view->player->frame, pid) : NULL;

    if (process)
        detail_open(view, &process_table, process);
    else
        view_notify(view, "that process is not in this frame");
}

static void open_subscriber(struct view *view)
{
    const struct subscriber_row *subscriber = grid_selected(grid_of(view));

    if (subscriber)
        open_process(view, subscriber->pid);
}

static void open_publisher(struct view *view)
{
    const struct service_row *service = updated(view)->row;

    if (service)
        open_process(view, service->publisher_pid);
}

static bool is_machine(struct view *view)
{
    return ((const struct detail *)view)->kind->table == &system_table;
}

static struct rows interrupts_of(const struct frame *frame)
{
    return frame->system ? ROWS_OF(frame->system->interrupts) : (struct rows){0};
}

static void open_interrupts(struct view *view)
{
    static const struct grid_ops ops = {.when_empty = "None has been read."};
    const struct table *table = table_column(&system_table, "interrupts")->table;

    view_open(view, list_view_create(view->player, (struct list_kind){table, &ops, interrupts_of}));
}

static void ask_why(struct view *view)
{
    const struct detail *detail = updated(view);

    why_page_open(view, detail->kind->table, detail->row);
}

static const struct binding bindings[] = {
    {{'w'}, "why", "why it was late, over the last minute", ask_why, .priority = 2},
    {{K_ENTER},
     "subscriber",
     "open a service's selected subscriber",
     open_subscriber,
     .applies = is_on_subscribers,
     3},
    {{K_ENTER},
     "plot",
     "plot a message's selected number, or stop",
     plot_field,
     .applies = is_on_number,
     1},
    {{K_ENTER},
     "open",
     "open or close its selected struct or list",
     toggle_field,
     .applies = is_on_branch,
     1},
    {{K_ENTER}, "read", "show all of its selected text", read_text, .applies = is_on_text, 1},
    {{K_TAB, K_BACK_TAB},
     "table",
     "go between the message and the subscribers",
     switch_table,
     .applies = has_message,
     1},
    {{K_TAB}, NULL, "or say why there is no message", explain_no_message, .applies = is_service},
    {{'p'}, "publisher", "open a service's publisher", open_publisher, .applies = is_service, 2},
    {{'i'},
     "interrupts",
     "list the machine's interrupts and their cores",
     open_interrupts,
     .applies = is_machine,
     1},
};

const struct keymap detail_keymap = KEYMAP("Detail", bindings);

static void attend(struct detail *detail)
{
    struct attention *attention = session_attention(detail->view.player->session);

    if (!attention || detail->pid <= 0)
        return;
    detail->previous_pid = attention->opened_pid;
    attention->opened_pid = detail->pid;
    player_hurry(detail->view.player);
}

void detail_open(struct view *view, const struct table *table, const void *row)
{
    static const struct view_ops ops = {.keymaps = {&detail_keymap, &player_keymap},
                                        draw,
                                        grid_of,
                                        wait_for_message,
                                        wake,
                                        .destroy = destroy};
    struct detail *detail = xcalloc(1, sizeof *detail);

    detail->view = (struct view){&ops, view->player};
    detail->kind = detail_kind_of(table, &detail->arena);
    detail->identity = row ? row_copy_identity(table, row, &detail->arena) : NULL;
    detail->name = arena_strdup(&detail->arena, text_of(table, row, "name"));
    detail->pid = row && table == &process_table ? ((const struct process_row *)row)->pid : 0;
    detail->inner.trail = (struct trail){{{table, detail->identity}}};
    grid_init(&detail->inner.grid, detail->kind->inner, detail->kind->inner_ops, view->player);
    if (table == &service_table && detail->name)
        detail->message = message_tree_open(view->player, row, &detail->no_message);
    detail->on_message = detail->message != NULL;
    attend(detail);
    view_open(view, &detail->view);
}

void detail_open_subject(struct view *view, const char *subject, const char *source, int pid)
{
    static const struct table *const tables[] = {&stage_table, &service_table, &buffer_table,
                                                 &hop_table,   &latency_table, &source_table};
    const struct frame *frame = view->player->frame;
    const void *row = NULL;

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        row = find_named(frame, tables[i], subject, source);
        if (row) {
            detail_open(view, tables[i], row);
            return;
        }
    }
    row = pid > 0 ? frame_find_process(frame, pid) : NULL;
    row = row ? row : find_named(frame, &process_table, subject, NULL);
    detail_open(view, row ? &process_table : &system_table, row);
}
