#include "ui/dashboard/history.h"

#include "output/columns/columns.h"
#include "output/frame/frame_copy.h"
#include "ui/dashboard/identity.h"

#define LOADING_TIME (4 * MILLISECOND) /* the most that one picture spends on loading frames */

enum {
    BYTE_LIMIT = 64 << 20,
    SEARCH_LIMIT = 2048, /* rows looked at for one sparkline, in longer lists of trackers */
};

static void forget(struct history *history, struct past_frame *past)
{
    if (past->frame)
        history->bytes -= frame_bytes(past->frame);
    frame_release(past->frame);
    *past = (struct past_frame){0};
}

void history_move(struct history *history, const struct frame *present, size_t index)
{
    const size_t first = session_state(history->session).first;

    history->present = present;
    history->index = index;
    for (size_t i = 0; i < HISTORY_LENGTH; i++) {
        const size_t number = history->past[i].number;

        if (number && (number <= first || number > index || number + HISTORY_LENGTH <= index))
            forget(history, &history->past[i]);
    }
}

static const struct frame *load(struct session *session, size_t index)
{
    const struct session_state state = session_state(session);
    const struct frame *frame = index >= state.first ? session_frame(session, index) : NULL;

    if (!frame || !state.title || frame->omitted_processes > 0)
        return frame;

    const struct frame *thinned = frame_clone_thinned(frame, SIZE_MAX, NULL);
    frame_release(frame);
    return thinned;
}

static const struct frame *frame_before(struct history *history, size_t age)
{
    if (age == 0 || age > history->index)
        return age == 0 ? history->present : NULL;

    const size_t index = history->index - age;
    struct past_frame *past = &history->past[index % HISTORY_LENGTH];
    if (past->number == index + 1)
        return past->frame;
    forget(history, past);
    if (history->bytes > BYTE_LIMIT)
        return NULL;
    if (history->spent > LOADING_TIME) {
        history->incomplete = true;
        return NULL;
    }

    const nanos start = clock_now(history->clock);
    *past = (struct past_frame){load(history->session, index), index + 1};
    history->spent += clock_now(history->clock) - start;
    history->bytes += past->frame ? frame_bytes(past->frame) : 0;
    return past->frame;
}

/* Busy processes change places all the time, so their last place is of no use. */
static const void *find_process(const struct frame *frame, const struct process_row *wanted)
{
    if ((uintptr_t)wanted - (uintptr_t)frame->processes.items <
        frame->processes.count * sizeof *wanted)
        return wanted; /* it is a row of this very frame */

    const struct process_row *found = frame_find_process(frame, wanted->pid);
    return found && (found->start_seconds == wanted->start_seconds ||
                     table_compare_identity(&process_table, found, wanted) == 0)
               ? found
               : NULL;
}

static const void *descend(const struct table *outer, const void *row, const struct table *inner,
                           const void *identity, struct row_search *search)
{
    if (inner == &process_table)
        return find_process(row, identity);
    for (size_t i = 0; i < outer->column_count; i++) {
        const struct column *column = &outer->columns[i];

        if (column->table != inner)
            continue;
        if (column->type == COLUMN_OBJECT)
            return *(const void *const *)column_field(column, row);
        const struct rows rows = column_rows(column, row);
        search->patience = inner == &tracker_table && rows.count > SEARCH_LIMIT
                               ? size_min(search->patience, SEARCH_LIMIT)
                               : SIZE_MAX;
        return rows_find(inner, rows, identity, search);
    }
    return NULL;
}

static bool is_of_process(const struct trail *trail, size_t offset)
{
    return trail->steps[0].table == &process_table && !trail->steps[1].table &&
           trail->column->offset == offset;
}

/* Whether a process that is not in the frame was left out for being idle. */
static bool was_idle(const struct frame *frame, const struct process_row *process)
{
    return frame && frame->omitted_processes > 0 &&
           !(process->start_seconds > frame->system->uptime_seconds);
}

static double value_when_absent(const struct frame *frame, const struct trail *trail)
{
    const bool is_share_of_time = is_of_process(trail, offsetof(struct process_row, cpu_percent)) ||
                                  is_of_process(trail, offsetof(struct process_row, wait_percent));

    return is_share_of_time && was_idle(frame, trail->steps[0].row) ? 0 : NAN;
}

static double follow(const struct frame *frame, const struct trail *trail,
                     struct row_search *searches)
{
    const struct table *table = &frame_table;
    const void *row = frame;

    for (size_t i = 0; row && i < TRAIL_LENGTH && trail->steps[i].table; i++) {
        row = descend(table, row, trail->steps[i].table, trail->steps[i].row, &searches[i]);
        table = trail->steps[i].table;
    }
    return row ? column_number(trail->column, row) : value_when_absent(frame, trail);
}

/* A process that does not run keeps its memory: that of the frame before, or else the one after. */
static void bridge_idleness(struct history *history, const struct process_row *process,
                            double *values, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (isnan(values[i]) && was_idle(frame_before(history, count - 1 - i), process))
            values[i] = values[i - 1];
    for (size_t age = 1; age < count; age++)
        if (isnan(values[count - 1 - age]) && was_idle(frame_before(history, age), process))
            values[count - 1 - age] = values[count - age];
}

void history_read(struct history *history, const struct trail *trail, double *values, size_t count)
{
    struct row_search searches[TRAIL_LENGTH];

    for (size_t i = 0; i < TRAIL_LENGTH; i++)
        searches[i] = (struct row_search){.patience = SIZE_MAX};
    for (size_t age = 0; age < count; age++) {
        const struct frame *frame = frame_before(history, age);

        values[count - 1 - age] = frame ? follow(frame, trail, searches) : NAN;
    }
    if (is_of_process(trail, offsetof(struct process_row, rss_mib)))
        bridge_idleness(history, trail->steps[0].row, values, count);
}

double history_span(const struct history *history, size_t count)
{
    const size_t first = session_state(history->session).first;

    if (history->index <= first || count == 0)
        return 0;

    const size_t oldest = history->index - first < count ? first : history->index + 1 - count;
    return to_seconds(session_moment(history->session, history->index).offset -
                      session_moment(history->session, oldest).offset);
}

void history_free(struct history *history)
{
    for (size_t i = 0; i < HISTORY_LENGTH; i++)
        forget(history, &history->past[i]);
}
