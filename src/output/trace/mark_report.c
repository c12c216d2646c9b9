#include "output/trace/mark_report.h"

#include <math.h>

#include "output/table/table_text.h"
#include "wire/json/json_scan.h"

enum {
    MESSAGE_LIMIT = 1000
};

struct plot_row {
    const char *name;
    double count, last, min, max;
};

struct message_row {
    double seconds;
    const char *thread, *text;
};

// clang-format off
#define ROW struct plot_row
static const struct column plot_columns[] = {
    {COLUMN("name", "PLOT", TEXT, name, 22, 0, "the counter and its series")},
    {COLUMN("count", "SAMPLES", FIXED, count, 7, 0, "how many are held")},
    {COLUMN("last", "LAST", NUMBER, last, 9, 0, "the newest")},
    {COLUMN("min", "MIN", NUMBER, min, 9, 0, "the least")},
    {COLUMN("max", "MAX", NUMBER, max, 9, 0, "the greatest")},
};
static const struct table plot_table = {TABLE("plots", "Plots", plot_columns)};
#undef ROW

#define ROW struct message_row
static const struct column message_columns[] = {
    {COLUMN("seconds", "AT s", FIXED, seconds, 9, 0, "on the chart's axis"), .decimals = 3},
    {COLUMN("thread", "THREAD", TEXT, thread, 16, 0, "that wrote it")},
    {COLUMN("text", "MESSAGE, NEWEST FIRST", TEXT, text, 40, 0, "what it says")},
};
static const struct table message_table = {TABLE("messages", "Messages", message_columns)};
#undef ROW
// clang-format on

struct gatherer {
    const struct trace *trace;
    struct listing plots, messages;
    struct map plots_by_name;
    struct strbuf scratch;
    struct arena arena;
};

/* The marks come newest first. */
static void add_sample(struct gatherer *gatherer, const char *name, double value)
{
    struct plot_row *row = map_get_text(&gatherer->plots_by_name, name);

    if (!row) {
        row = arena_alloc(&gatherer->arena, sizeof *row);
        *row = (struct plot_row){arena_strdup(&gatherer->arena, name), 0, value, value, value};
        map_put_text(&gatherer->plots_by_name, row->name, row);
        *array_push(&gatherer->plots.rows) = row;
    }
    row->count++;
    row->min = fmin(row->min, value);
    row->max = fmax(row->max, value);
}

static void add_counter(struct gatherer *gatherer, const struct span *mark, const char *arguments)
{
    struct json_cursor cursor =
        json_inside(&(struct json_token){arguments, strlen(arguments), JSON_OBJECT});
    struct strbuf *name = &gatherer->scratch;

    for (struct json_token key, value; json_next_member(&cursor, &key, &value);) {
        if (!json_is_strict_number(&value))
            continue;
        strbuf_clear(name);
        strbuf_format(name, "%s%s", trace_name_at(gatherer->trace, mark->name),
                      key.length ? " " : "");
        json_add_unescaped(name, &key);
        add_sample(gatherer, name->data, strtod(value.text, NULL));
    }
}

static void add_message(struct gatherer *gatherer, const struct span *mark, nanos origin)
{
    const struct track *track = trace_note_of(gatherer->trace, mark)->track;
    const char *thread = trace_track_name(gatherer->trace, track);
    struct message_row *row = arena_alloc(&gatherer->arena, sizeof *row);

    *row = (struct message_row){to_seconds(mark->start - origin), thread ? thread : track->id,
                                trace_name_at(gatherer->trace, mark->name)};
    *array_push(&gatherer->messages.rows) = row;
}

static void write_table(struct listing *listing, struct strbuf *out)
{
    if (listing->rows.count > 0) {
        strbuf_add_text(out, out->length ? "\n" : "");
        listing_write_text(listing, 0, out);
    }
    listing_free(listing);
}

void marks_write_text(const struct trace *trace, nanos origin, struct strbuf *out)
{
    struct gatherer gatherer = {trace, {&plot_table}, {&message_table}};
    span_list marks = {0};

    for (size_t i = 0; i < trace->marks.count; i++)
        *array_push(&marks) = trace->marks.items[i];
    spans_sort(&marks, SPANS_BY_START);
    for (size_t i = marks.count; i-- > 0;) {
        const struct span *mark = &marks.items[i];
        const char *arguments = trace_note_of(trace, mark)->arguments;

        if (mark->kind == SPAN_COUNTER && arguments)
            add_counter(&gatherer, mark, arguments);
        else if (mark->kind == SPAN_INSTANT && gatherer.messages.rows.count < MESSAGE_LIMIT)
            add_message(&gatherer, mark, origin);
    }
    listing_sort(&gatherer.plots, (struct ordering){&plot_columns[0]});
    write_table(&gatherer.plots, out);
    write_table(&gatherer.messages, out);
    array_free(&marks);
    map_free(&gatherer.plots_by_name, NULL);
    strbuf_free(&gatherer.scratch);
    arena_free(&gatherer.arena);
}
