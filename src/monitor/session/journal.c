#include "monitor/session/journal.h"

#include "output/columns/columns.h"

struct journal_entry {
    union {
        struct finding_row finding;
        struct event_row event;
    } row;
    struct arena text;
    char *key;
    uint64_t last_frame;
};

static void set_row(struct journal_entry *entry, const struct table *table, const void *row)
{
    arena_free(&entry->text);
    memcpy(&entry->row, row, table->row_size);
    arena_reserve(&entry->text, table_owned_bytes(table, row));
    table_own_row(table, &entry->row, &entry->text);
}

static void free_entry(void *value)
{
    struct journal_entry *entry = value;

    arena_free(&entry->text);
    free(entry->key);
    free(entry);
}

void journal_init(struct journal *journal)
{
    *journal = (struct journal){.events = RING_OF(struct journal_entry *, JOURNAL_LIMIT)};
}

static struct journal_entry *event_at(const struct journal *journal, size_t index)
{
    return *(struct journal_entry **)ring_at(&journal->events, index);
}

static void add_event(struct journal *journal, const struct event_row *row)
{
    struct journal_entry *entry = xcalloc(1, sizeof *entry);

    set_row(entry, &event_table, row);
    if (journal->events.count == JOURNAL_LIMIT)
        free_entry(event_at(journal, 0));
    *(struct journal_entry **)ring_push(&journal->events) = entry;
}

/* Returns whether it is new. */
static bool add_finding(struct journal *journal, const struct finding_row *row)
{
    char *key = finding_row_key(row);
    struct journal_entry *entry = map_get_text(&journal->findings, key);
    const bool is_new = !entry;

    if (entry) {
        free(key);
    } else {
        entry = xcalloc(1, sizeof *entry);
        entry->key = key;
        map_put_text(&journal->findings, key, entry);
    }
    set_row(entry, &finding_table, row);
    entry->last_frame = journal->frames;
    if (!row->until)
        *array_push(&journal->holding) = entry;
    return is_new;
}

/* One that last held at the very time of a frame may be gone by the next, with its end untold. */
static void end_unlisted(const struct journal *journal, const journal_entries *held)
{
    for (size_t i = 0; i < held->count; i++)
        if (held->items[i]->last_frame != journal->frames)
            held->items[i]->row.finding.until = journal->last_time;
}

struct eviction {
    size_t wanted;
    uint64_t frame;
};

static bool evict_if_ended(void *value, void *context)
{
    struct journal_entry *entry = value;
    struct eviction *eviction = context;

    if (eviction->wanted == 0 || entry->last_frame == eviction->frame)
        return false;
    eviction->wanted--;
    free_entry(entry);
    return true;
}

struct kind_set journal_add(struct journal *journal, const struct frame *frame)
{
    journal_entries held = journal->holding;
    struct kind_set news = {0};

    journal->frames++;
    journal->holding = (journal_entries){0};
    if (held.count + frame->findings.count + frame->events.count > 0) {
        frame_release(journal->view);
        journal->view = NULL;
    }
    for (size_t i = 0; i < frame->findings.count; i++)
        if (add_finding(journal, &frame->findings.items[i]))
            news.findings |= 1U << frame->findings.items[i].kind;
    for (size_t i = 0; i < frame->events.count; i++) {
        add_event(journal, &frame->events.items[i]);
        news.events |= 1U << frame->events.items[i].kind;
    }
    end_unlisted(journal, &held);
    array_free(&held);
    journal->last_time = frame->time;
    /* Removal rebuilds the map, so it waits until there is a batch to remove. */
    if (journal->findings.count > JOURNAL_LIMIT + JOURNAL_LIMIT / 8)
        map_remove_if(&journal->findings, evict_if_ended,
                      &(struct eviction){journal->findings.count - JOURNAL_LIMIT, journal->frames});
    return news;
}

static int by_since(const void *left, const void *right)
{
    return table_compare_identity(&finding_table, left, right);
}

const struct frame *journal_frame(struct journal *journal)
{
    if (journal->view)
        return journal->view;

    struct frame *view = journal->view = frame_create();
    arena_array_reserve(&view->arena, &view->findings, journal->findings.count);
    arena_array_reserve(&view->arena, &view->events, journal->events.count);
    for (size_t i = 0; i < journal->findings.count; i++)
        *frame_push(view, findings) =
            ((struct journal_entry *)map_at(&journal->findings, i))->row.finding;
    for (size_t i = 0; i < journal->events.count; i++)
        *frame_push(view, events) = event_at(journal, i)->row.event;
    qsort(view->findings.items, view->findings.count, sizeof *view->findings.items, by_since);
    return view;
}

void journal_free(struct journal *journal)
{
    frame_release(journal->view);
    array_free(&journal->holding);
    map_free(&journal->findings, free_entry);
    for (size_t i = 0; i < journal->events.count; i++)
        free_entry(event_at(journal, i));
    ring_free(&journal->events);
}
