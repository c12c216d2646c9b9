#include "output/frame/sheets.h"

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/table/table_text.h"

enum {
    TEXT_PRIORITY = 6,
    JOINED_COLUMN_LIMIT = 32
};

/* A tracker together with the stage that it belongs to. */
struct tracker_line {
    const char *stage, *source;
    struct tracker_row tracker;
};

static const struct table *tracker_line_table(void)
{
#define ROW struct tracker_line
    static struct column columns[JOINED_COLUMN_LIMIT] = {
        {COLUMN("stage", "STAGE", PATH, stage, 0, 0, "the stage")},
        {DATA_COLUMN("source", TEXT, source, "the node that runs it")},
    };
    static struct table table = {"trackers", "Trackers", columns, 2, sizeof(ROW)};

    for (size_t i = table.column_count - 2; i < tracker_table.column_count; i++) {
        columns[table.column_count] = tracker_table.columns[i];
        columns[table.column_count++].offset += offsetof(ROW, tracker);
    }
    return &table;
}

static const struct table *const tables[] = {
    &system_table,  &source_table, &finding_table, &event_table,   &service_table, &stage_table,
    &tracker_table, &buffer_table, &hop_table,     &latency_table, &process_table,
};

static const struct table *sheet_table(size_t sheet)
{
    return tables[sheet] == &tracker_table ? tracker_line_table() : tables[sheet];
}

static struct rows sheet_rows(const struct frame *frame, size_t sheet, struct arena *arena)
{
    ARRAY(struct tracker_line) lines = {0};

    if (tables[sheet] == &system_table)
        return (struct rows){frame->system, 1, 1};
    if (tables[sheet] != &tracker_table)
        return frame_rows(frame, tables[sheet]);
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];

        for (size_t j = 0; j < stage->trackers.count; j++)
            *arena_push(arena, &lines) =
                (struct tracker_line){stage->name, stage->source, stage->trackers.items[j]};
    }
    return (struct rows){lines.items, lines.count, lines.capacity};
}

bool sheets_parse(const char *names, uint32_t *sheets, struct error *error)
{
    *sheets = 0;
    for (const char *name = names;; name += strcspn(name, ",") + 1) {
        const size_t length = strcspn(name, ",");
        size_t sheet = 0;

        while (sheet < COUNT_OF(tables) &&
               (strncmp(tables[sheet]->key, name, length) != 0 || tables[sheet]->key[length]))
            sheet++;
        if (sheet == COUNT_OF(tables)) {
            struct strbuf known = {0};

            for (size_t i = 0; i < COUNT_OF(tables); i++)
                strbuf_format(&known, "%s%s", i ? ", " : "", tables[i]->key);
            error_set(error, "there is no table '%.*s'; there are %s", (int)length, name,
                      known.data);
            strbuf_free(&known);
            return false;
        }
        *sheets |= 1U << sheet;
        if (!name[length])
            return true;
    }
}

static void add_figure(struct strbuf *out, const char *label, double value, int decimals,
                       const char *unit)
{
    char text[NUMBER_TEXT_SIZE];

    if (!isnan(value))
        strbuf_format(out, "  %s%s%s", label, number_fixed(text, value, decimals, 10), unit);
}

static void write_heading(const struct frame *frame, struct strbuf *out)
{
    const struct system_row *system = frame->system;
    char time[TIME_TEXT_SIZE];

    strbuf_add_text(out, time_format_dated(time, frame->time));
    if (frame->host) {
        strbuf_add_text(out, "  ");
        text_add_safe(out, frame->host);
    }
    add_figure(out, "cpu ", system->cpu_percent, 1, "%");
    add_figure(out, "mem ", system->memory_percent, 1, "%");
    add_figure(out, "load ", system->load1, 2, "");
    add_figure(out, "", system->temperature_c, 0, "C");
    add_figure(out, "end to end ", system->end_to_end_ms, 1, " ms");
    add_figure(out, "pipetop ", system->self_cpu_percent, 1, "%");
    strbuf_add_char(out, '\n');
}

void sheets_write_text(const struct frame *frame, uint32_t sheets, struct strbuf *out)
{
    struct listing listing = {0};
    struct arena arena = {0};

    write_heading(frame, out);
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++) {
        if (!(sheets & 1U << sheet) || tables[sheet] == &system_table)
            continue;
        listing_fill(&listing, sheet_table(sheet), sheet_rows(frame, sheet, &arena), NULL);
        if (listing.rows.count == 0)
            continue;
        strbuf_format(out, "\n%s", listing.table->title);
        if (tables[sheet] == &latency_table || tables[sheet] == &hop_table)
            strbuf_add_text(out, ", ms");
        if (tables[sheet] == &latency_table && !isnan(frame->window_seconds))
            strbuf_format(out, ", last %g s", frame->window_seconds);
        strbuf_add_char(out, '\n');
        listing_write_text(&listing, TEXT_PRIORITY, out);
    }
    strbuf_add_char(out, '\n');
    listing_free(&listing);
    arena_free(&arena);
}

typedef ARRAY(const char *) key_list;

static void add_key(key_list *keys, const char *key)
{
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i], key) == 0)
            return;
    *array_push(keys) = key;
}

enum {
    KEY_TIME,
    KEY_TABLE
};

static key_list csv_keys(uint32_t sheets)
{
    key_list keys = {0};

    add_key(&keys, "time");
    add_key(&keys, "table");
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++) {
        const struct table *table = sheet_table(sheet);

        for (size_t i = 0; (sheets & 1U << sheet) && i < table->column_count; i++)
            if (column_fits_csv(&table->columns[i]))
                add_key(&keys, table->columns[i].key);
    }
    return keys;
}

void sheets_write_csv_header(uint32_t sheets, struct strbuf *out)
{
    key_list keys = csv_keys(sheets);

    for (size_t i = 0; i < keys.count; i++)
        strbuf_format(out, "%s%c", keys.items[i], i + 1 < keys.count ? ',' : '\n');
    array_free(&keys);
}

static void write_csv_sheet(const struct table *table, struct rows rows, const key_list *keys,
                            const char *time, struct strbuf *out)
{
    const struct column **columns = xcalloc(keys->count, sizeof *columns);

    for (size_t i = 0; i < keys->count; i++)
        columns[i] = table_column(table, keys->items[i]);
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t i = 0; i < keys->count; i++) {
            if (columns[i] && column_fits_csv(columns[i]))
                csv_add_cell(out, columns[i], table_row(table, rows, row));
            else if (i == KEY_TIME || i == KEY_TABLE)
                strbuf_add_text(out, i == KEY_TIME ? time : table->key);
            strbuf_add_char(out, i + 1 < keys->count ? ',' : '\n');
        }
    }
    free(columns);
}

void sheets_write_csv(const struct frame *frame, uint32_t sheets, struct strbuf *out)
{
    key_list keys = csv_keys(sheets);
    struct arena arena = {0};
    char time[TIME_TEXT_SIZE];

    time_format_iso(time, frame->time);
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++)
        if (sheets & 1U << sheet)
            write_csv_sheet(sheet_table(sheet), sheet_rows(frame, sheet, &arena), &keys, time, out);
    arena_free(&arena);
    array_free(&keys);
}
