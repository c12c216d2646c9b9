#include "ui/dashboard/log_view.h"

#include <ctype.h>
#include <limits.h>

#include "base/text.h"
#include "monitor/session/finding_log.h"
#include "output/columns/columns.h"
#include "output/frame/log_words.h"
#include "ui/dashboard/detail/detail.h"
#include "ui/dashboard/findings.h"
#include "ui/dashboard/header.h"
#include "ui/widget/grid.h"

#define CONFIRMATION_TIME (10 * SECOND) /* the most by which a finding is shown after it began */
#define REPEAT_TIME (30 * SECOND)       /* an event that comes again within this keeps its line */

enum {
    PREVIEW_HEIGHT = 4,
    PREVIEW_FROM = 14 /* lines */
};

struct entry {
    nanos time;
    const char *end; /* a time, or a word */
    const char *kind, *subject, *source, *text;
    int pid;
    int count;  /* of the events on this line; unknown for a finding */
    nanos last; /* of those */
    enum style style;
    bool is_finding, holds;
};

#define ROW struct entry
static const struct column columns[] = {
    {COLUMN("time", "TIME", TIME, time, 8, 0, "when it began or happened"), .identity = true},
    {COLUMN("end", "UNTIL", TEXT, end, 8, 1, "when a finding ended, or an event last came")},
    {COLUMN("count", "N", INT, count, 3, 1, "how often the event came")},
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
    bool current, unfolded;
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
        -1,
        .style = finding_style(finding),
        .is_finding = true,
        .holds = !finding->until,
    };
}

/* Events are the same if they differ only in their numbers, or in what follows a structured one's
 * name. */
static const char *likeness_of(const struct event_row *event, struct arena *arena)
{
    char *key = arena_format(arena, "%s\n%s\n%s", event_kind_names[event->kind],
                             event->subject ? event->subject : "", event->text ? event->text : "");
    char *end = key + strlen(key) - (event->text ? strlen(event->text) : 0);

    if (text_starts_with(end, "{\"event\""))
        end[strcspn(end, ",")] = '\0';
    for (const char *byte = end; *byte; byte++)
        if (!isdigit((unsigned char)*byte))
            *end++ = *byte;
    *end = '\0';
    return key;
}

/* `lines` has, by likeness, the index of the latest line. Returns NULL if a new one is due. */
static struct entry *line_to_join(struct log_view *log, struct map *lines,
                                  const struct event_row *event)
{
    const char *key = likeness_of(event, &log->arena);
    size_t *index = map_get_text(lines, key);

    if (index && event->time - log->entries.items[*index].last <= REPEAT_TIME)
        return &log->entries.items[*index];
    if (!index) {
        index = arena_alloc(&log->arena, sizeof *index);
        map_put_text(lines, key, index);
    }
    *index = log->entries.count;
    return NULL;
}

/* A folded line has the time of its first event and the words of its last. */
static void add_events(struct log_view *log, const struct frame *found)
{
    const size_t first = log->entries.count;
    struct map lines = {0};
    char time[TIME_TEXT_SIZE];

    for (size_t i = 0; i < found->events.count; i++) {
        const struct event_row *event = &found->events.items[i];
        struct entry *entry = log->unfolded ? NULL : line_to_join(log, &lines, event);

        if (!entry) {
            entry = array_push(&log->entries);
            *entry = (struct entry){event->time, "", event_kind_names[event->kind], event->subject};
        }
        entry->text = event->text;
        entry->last = event->time;
        entry->count += int_clamp(event->count, 1, INT_MAX / FINDING_LOG_LIMIT);
    }
    for (size_t i = first; i < log->entries.count; i++) {
        struct entry *entry = &log->entries.items[i];

        entry->text = log_line_in_words(entry->text, &log->arena);
        if (entry->last / SECOND != entry->time / SECOND)
            entry->end = arena_strdup(&log->arena, time_format_local(time, entry->last));
    }
    map_free(&lines, NULL);
}

static struct grid *grid_of(struct view *view)
{
    struct log_view *log = (struct log_view *)view;

    if (log->current && log->revision == view->player->revision)
        return &log->grid;

    const struct frame *found = session_finding_log(view->player->session);
    arena_free(&log->arena);
    log->entries.count = 0;
    for (size_t i = 0; i < found->findings.count; i++)
        *array_push(&log->entries) = entry_of_finding(&found->findings.items[i], &log->arena);
    add_events(log, found);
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
    if (text_equal(cell.column->key, "count") && ((const struct entry *)cell.row)->count <= 1)
        return;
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

static void toggle_folding(struct view *view)
{
    struct log_view *log = (struct log_view *)view;

    log->unfolded = !log->unfolded;
    log->current = false;
}

static const struct binding bindings[] = {
    {{K_ENTER}, "go there", "open it, at that time", jump, .priority = 1},
    {{'a'}, "repeats", "list all repeats, or fold", toggle_folding, .priority = 3},
    {{'l'}, NULL, "close the log", view_close},
};

const struct keymap log_keymap = KEYMAP("Log", bindings);

struct view *log_view_create(struct player *player)
{
    static const struct view_ops ops = {
        .keymaps = {&log_keymap, &player_keymap}, draw, grid_of, .wake = wake, .destroy = destroy};
    static const struct grid_ops grid_ops = {.draw_cell = draw_cell,
                                             .is_usually_reversed = true,
                                             .when_empty = "Nothing has gone wrong so far."};
    struct log_view *log = xcalloc(1, sizeof *log);

    log->view = (struct view){&ops, player};
    grid_init(&log->grid, &entry_table, &grid_ops, NULL);
    return &log->view;
}
