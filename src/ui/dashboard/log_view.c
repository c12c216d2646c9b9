#include "ui/dashboard/log_view.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail.h"
#include "ui/dashboard/header.h"
#include "ui/widget/grid.h"

#define CONFIRMATION_TIME (10 * SECOND) /* the most by which a finding is shown after it began */

enum {
    PREVIEW_HEIGHT = 4,
    PREVIEW_FROM = 14 /* lines */
};

struct entry {
    nanos time;
    const char *end; /* a time, or a word */
    const char *kind, *subject, *source, *text;
    int pid;
    enum style style;
    bool is_finding, holds;
};

#define ROW struct entry
static const struct column columns[] = {
    {COLUMN("time", "TIME", TIME, time, 8, 0, "when it began or happened"), .identity = true},
    {COLUMN("end", "UNTIL", TEXT, end, 8, 1, "when a finding ended")},
    {COLUMN("kind", "KIND", TEXT, kind, 17, 2, "the kind of finding or event"), .widest = 17,
     .identity = true},
    {COLUMN("subject", "SUBJECT", PATH, subject, 12, 4, "what it is about"), .widest = 28,
     .identity = true},
    {DATA_COLUMN("source", TEXT, source, "the source that shows it"), .identity = true},
    {COLUMN("text", "WHAT", TEXT, text, 40, 0, "the evidence, in words"), .widest = 255},
};

static const struct table entry_table = {TABLE("log", "Log", columns), .sort_key = "time"};

struct log_view {
    struct view view;
    struct grid grid;
    ARRAY(struct entry) entries; /* they borrow from the log, which lasts until a wake */
    struct arena arena;
    bool current;
    uint64_t revision; /* a key can bring a new frame too */
};

static struct entry entry_of_finding(const struct finding_row *finding, struct arena *arena)
{
    char time[TIME_TEXT_SIZE];

    return (struct entry){
        finding->since,
        finding->until ? arena_strdup(arena, time_format_local(time, finding->until)) : "ongoing",
        finding_kind_name(finding->kind),
        finding->subject,
        finding->source,
        finding->text,
        finding->pid,
        finding->until ? STYLE_WARNING : STYLE_BAD,
        .is_finding = true,
        .holds = !finding->until,
    };
}

static struct entry entry_of_event(const struct event_row *event, struct arena *arena)
{
    const bool repeats = event->count > 1 && event->text;

    return (struct entry){
        event->time,
        "",
        event_kind_names[event->kind],
        event->subject,
        .text =
            repeats ? arena_format(arena, "%s (%d times)", event->text, event->count) : event->text,
        .style = STYLE_PLAIN,
    };
}

static struct grid *grid_of(struct view *view)
{
    struct log_view *log = (struct log_view *)view;

    if (log->current && log->revision == view->player->revision)
        return &log->grid;

    const struct frame *found = session_finding_log(view->player->session);
    arena_free(&log->arena);
    log->entries.count = 0;
    for (size_t i = 0; log && i < found->findings.count; i++)
        *array_push(&log->entries) = entry_of_finding(&found->findings.items[i], &log->arena);
    for (size_t i = 0; log && i < found->events.count; i++)
        *array_push(&log->entries) = entry_of_event(&found->events.items[i], &log->arena);
    grid_set_rows(&log->grid, ROWS_OF(log->entries));
    log->current = true;
    log->revision = view->player->revision;
    return &log->grid;
}

static bool wake(struct view *view, const struct waitset *set)
{
    (void)set;
    ((struct log_view *)view)->current = false;
    return false;
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    (void)grid;
    if (text_equal(cell.column->key, "kind") || text_equal(cell.column->key, "end"))
        cell.style = ((const struct entry *)cell.row)->style;
    grid_draw_cell(cell);
}

static void draw(struct view *view, struct area area)
{
    struct grid *grid = grid_of(view);
    const struct entry *selected = grid_selected(grid);

    area = header_draw(view->player, area);
    if (selected && selected->text && area.height >= PREVIEW_FROM) {
        const struct area preview = area_take_bottom(&area, PREVIEW_HEIGHT);

        draw_rule(preview, STYLE_BOLD, selected->subject ? selected->subject : "");
        draw_wrapped(area_part(preview, 1, 1, preview.width, preview.height), 0, STYLE_PLAIN,
                     selected->text);
    }
    grid_draw_titled(grid, area, "Log of findings and events", true);
}

/* Goes to the first frame that shows the entry. False if the session no longer has it. */
static bool go_to_time(struct player *player, const struct entry *entry)
{
    struct session *session = player->session;
    const struct session_state state = session_state(session);
    const nanos offset = player->offset + (entry->time - player->frame->time);
    size_t index = session_index_at(session, offset);

    if (state.first > 0 && offset < session_moment(session, state.first).offset)
        return false;
    index += session_moment(session, index).offset < offset;
    for (size_t i = index; entry->is_finding && i < state.end; i++) {
        const struct moment moment = session_moment(session, i);

        if (moment.has_new_finding || moment.offset > offset + CONFIRMATION_TIME) {
            index = moment.has_new_finding ? i : index;
            break;
        }
    }
    player_show(player, index);
    return true;
}

/* What is still going on is best seen live. */
static void jump(struct view *view)
{
    const struct entry *entry = grid_selected(grid_of(view));
    struct player *player = view->player;

    if (!entry || !player->frame)
        return;
    if (!(entry->holds && player->mode == PLAYER_FOLLOWING) && !go_to_time(player, entry))
        view_notify(view, "that moment has left the history; --history keeps more");
    detail_open_subject(view, entry->subject, entry->source, entry->pid);
}

static void destroy(struct view *view)
{
    struct log_view *log = (struct log_view *)view;

    grid_free(&log->grid);
    array_free(&log->entries);
    arena_free(&log->arena);
    free(log);
}

static const struct binding bindings[] = {
    {{K_ENTER}, "go there", "open its subject, at that time", jump, .priority = 1},
    {{'l'}, NULL, "close the log", view_close},
};

const struct keymap log_keymap = KEYMAP("Log", bindings);

struct view *log_view_create(struct player *player)
{
    static const struct view_ops ops = {
        .keymaps = {&log_keymap, &player_keymap}, draw, grid_of, .wake = wake, .destroy = destroy};
    static const struct grid_ops grid_ops = {.draw_cell = draw_cell,
                                             .when_empty = "Nothing has gone wrong so far."};
    struct log_view *log = xcalloc(1, sizeof *log);

    log->view = (struct view){&ops, player};
    grid_init(&log->grid, &entry_table, &grid_ops, NULL);
    log->grid.ordering.reversed = true;
    return &log->view;
}
