#include "monitor/session/finding_log.h"

#include "output/columns/columns.h"
#include "output/frame/frame_copy.h"

struct log_entry {
    union {
        struct finding_row finding;
        struct event_row event;
    } row;
    struct arena text;
    char *key;
    uint64_t last_frame;
};

static void set_row(struct log_entry *entry, const struct table *table, const void *row)
{
    arena_free(&entry->text);
    memcpy(&entry->row, row, table->row_size);
    arena_reserve(&entry->text, table_owned_bytes(table, row));
    table_own_row(table, &entry->row, &entry->text);
}

static void free_entry(void *value)
{
    struct log_entry *entry = value;

    arena_free(&entry->text);
    free(entry->key);
    free(entry);
}

void finding_log_init(struct finding_log *log)
{
    *log = (struct finding_log){.events = RING_OF(struct log_entry *, FINDING_LOG_LIMIT)};
}

static struct log_entry *event_at(const struct finding_log *log, size_t index)
{
    return *(struct log_entry **)ring_at(&log->events, index);
}

static void add_event(struct finding_log *log, const struct event_row *row)
{
    struct log_entry *entry = xcalloc(1, sizeof *entry);

    set_row(entry, &event_table, row);
    if (log->events.count == FINDING_LOG_LIMIT)
        free_entry(event_at(log, 0));
    *(struct log_entry **)ring_push(&log->events) = entry;
}

/* Returns whether it is new, or of another kind than before. */
static bool add_finding(struct finding_log *log, const struct finding_row *row)
{
    char *key = finding_row_key(row);
    struct log_entry *entry = map_get_text(&log->findings, key);
    const bool is_new = !entry || entry->row.finding.kind != row->kind;

    if (entry) {
        free(key);
    } else {
        entry = xcalloc(1, sizeof *entry);
        entry->key = key;
        map_put_text(&log->findings, key, entry);
    }
    set_row(entry, &finding_table, row);
    entry->last_frame = log->frames;
    if (!row->until)
        *array_push(&log->holding) = entry;
    return is_new;
}

/* One that last held at the very time of a frame may be gone by the next, with its end untold. */
static void end_unlisted(const struct finding_log *log, const log_entries *held)
{
    for (size_t i = 0; i < held->count; i++)
        if (held->items[i]->last_frame != log->frames)
            held->items[i]->row.finding.until = log->last_time;
}

/* Returns whether any was among the slowest so far. */
static bool add_slowest(struct finding_log *log, const struct frame *frame)
{
    struct frame merged = {0};
    bool changed = false;

    for (size_t i = 0; log->slowest && i < log->slowest->slowest.count; i++)
        slowest_add(&merged.slowest, &log->slowest->slowest.items[i], &merged.arena);
    for (size_t i = 0; i < frame->slowest.count; i++)
        changed |= slowest_add(&merged.slowest, &frame->slowest.items[i], &merged.arena) != NULL;
    if (changed) {
        struct frame *kept = frame_clone(&merged);

        frame_release(log->slowest);
        log->slowest = kept;
    }
    arena_free(&merged.arena);
    return changed;
}

struct eviction {
    size_t wanted;
    uint64_t frame;
};

static bool evict_if_ended(void *value, void *context)
{
    struct log_entry *entry = value;
    struct eviction *eviction = context;

    if (eviction->wanted == 0 || entry->last_frame == eviction->frame)
        return false;
    eviction->wanted--;
    free_entry(entry);
    return true;
}

struct kind_set finding_log_add(struct finding_log *log, const struct frame *frame)
{
    log_entries held = log->holding;
    struct kind_set news = {0};

    log->frames++;
    log->holding = (log_entries){0};
    if (add_slowest(log, frame) || held.count + frame->findings.count + frame->events.count > 0) {
        frame_release(log->view);
        log->view = NULL;
    }
    for (size_t i = 0; i < frame->findings.count; i++)
        if (add_finding(log, &frame->findings.items[i]))
            news.findings |= KIND_BIT(frame->findings.items[i].kind);
    for (size_t i = 0; i < frame->events.count; i++) {
        add_event(log, &frame->events.items[i]);
        news.events |= KIND_BIT(frame->events.items[i].kind);
    }
    end_unlisted(log, &held);
    array_free(&held);
    log->last_time = frame->time;
    /* Removal rebuilds the map, so it waits until there is a batch to remove. */
    if (log->findings.count > FINDING_LOG_LIMIT + FINDING_LOG_LIMIT / 8)
        map_remove_if(&log->findings, evict_if_ended,
                      &(struct eviction){log->findings.count - FINDING_LOG_LIMIT, log->frames});
    return news;
}

static int by_since(const void *left, const void *right)
{
    return table_compare_identity(&finding_table, left, right);
}

const struct frame *finding_log_frame(struct finding_log *log)
{
    if (log->view)
        return log->view;

    struct frame *view = log->view = frame_create();
    arena_array_reserve(&view->arena, &view->findings, log->findings.count);
    arena_array_reserve(&view->arena, &view->events, log->events.count);
    for (size_t i = 0; i < log->findings.count; i++)
        *frame_push(view, findings) = ((struct log_entry *)map_at(&log->findings, i))->row.finding;
    for (size_t i = 0; i < log->events.count; i++)
        *frame_push(view, events) = event_at(log, i)->row.event;
    if (log->slowest)
        view->slowest = log->slowest->slowest;
    qsort(view->findings.items, view->findings.count, sizeof *view->findings.items, by_since);
    return view;
}

void finding_log_free(struct finding_log *log)
{
    frame_release(log->view);
    frame_release(log->slowest);
    array_free(&log->holding);
    map_free(&log->findings, free_entry);
    for (size_t i = 0; i < log->events.count; i++)
        free_entry(event_at(log, i));
    ring_free(&log->events);
}
