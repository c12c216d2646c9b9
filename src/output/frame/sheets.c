#include "output/frame/sheets.h"

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/released_columns.h"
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
    &system_table,  &source_table, &finding_table, &event_table,  &unchecked_table,
    &service_table, &stage_table,  &tracker_table, &buffer_table, &hop_table,
    &latency_table, &field_table,  &group_table,   &process_table,
};

_Static_assert(COUNT_OF(tables) <= 32, "each sheet needs a bit of a uint32_t");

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

struct csv_header sheets_released_header(uint32_t sheets)
{
    struct csv_header header = csv_header_parse("time,table");

    for (size_t i = 0; i < released_columns_count; i++)
        for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++)
            if ((sheets & 1U << sheet) && text_equal(tables[sheet]->key, released_columns[i].sheet))
                csv_header_add(&header, released_columns[i].keys);
    return header;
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
    if (frame->origin && frame->origin->segment >= 0)
        strbuf_format(out, "  segment %d", frame->origin->segment);
    add_figure(out, "cpu ", system->cpu_percent, 1, "%");
    add_figure(out, "mem ", system->memory_percent, 1, "%");
    add_figure(out, "load ", system->load1, 2, "");
    add_figure(out, "", system->temperature_c, 0, "C");
    add_figure(out, "end to end ", system->end_to_end_ms, 1, " ms");
    add_figure(out, "pipetop ", system->self_cpu_percent, 1, "%");
    strbuf_add_char(out, '\n');
}

static bool is_blank(const struct column *column, const void *row)
{
    if (column->type == COLUMN_FLAG)
        return !*(const bool *)column_field(column, row);
    if (column->type == COLUMN_TEXTS)
        return column_rows(column, row).count == 0;
    return column_is_unknown(column, row);
}

static bool is_blank_throughout(const struct column *column, struct rows rows,
                                const struct table *table)
{
    for (size_t i = 0; i < rows.count; i++)
        if (!is_blank(column, table_row(table, rows, i)))
            return false;
    return true;
}

/* The sheet's table, less the columns that are newer than any release and blank in every row. */
static const struct table *text_table(size_t sheet, struct rows rows, struct arena *arena)
{
    const struct table *whole = sheet_table(sheet);
    struct csv_header released = sheets_released_header(1U << sheet);
    struct column *columns = arena_alloc(arena, whole->column_count * sizeof *columns);
    struct table *table = arena_alloc(arena, sizeof *table);

    *table = *whole;
    table->columns = columns;
    table->column_count = 0;
    for (size_t i = 0; i < whole->column_count; i++) {
        const struct column *column = &whole->columns[i];

        if (csv_header_has(&released, column->key) || !is_blank_throughout(column, rows, whole))
            columns[table->column_count++] = *column;
    }
    csv_header_free(&released);
    return table;
}

void sheets_write_text(const struct frame *frame, uint32_t sheets, struct strbuf *out)
{
    struct listing listing = {0};
    struct arena arena = {0};

    write_heading(frame, out);
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++) {
        if (!(sheets & 1U << sheet) || tables[sheet] == &system_table)
            continue;
        const struct rows rows = sheet_rows(frame, sheet, &arena);
        if (rows.count == 0)
            continue;
        listing_fill(&listing, text_table(sheet, rows, &arena), rows, NULL);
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

struct csv_header sheets_csv_header(uint32_t sheets)
{
    struct csv_header header = sheets_released_header(sheets);

    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++) {
        const struct table *table = sheet_table(sheet);

        for (size_t i = 0; (sheets & 1U << sheet) && i < table->column_count; i++)
            if (column_fits_csv(&table->columns[i]))
                csv_header_add(&header, table->columns[i].key);
    }
    return header;
}

/* Where a field of a line comes from: a column of the row, or else text that all rows share. */
struct csv_field {
    const struct column *column;
    const char *text;
};

static struct csv_field csv_field(const struct table *table, const char *key, const char *time)
{
    const struct column *column = table_column(table, key);

    if (column && column_fits_csv(column))
        return (struct csv_field){.column = column};
    if (text_equal(key, "time"))
        return (struct csv_field){.text = time};
    return (struct csv_field){.text = text_equal(key, "table") ? table->key : ""};
}

static void write_csv_sheet(const struct table *table, struct rows rows,
                            const struct csv_header *header, const char *time, struct strbuf *out)
{
    struct csv_field *fields = xcalloc(header->keys.count, sizeof *fields);

    for (size_t i = 0; i < header->keys.count; i++)
        fields[i] = csv_field(table, header->keys.items[i], time);
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t i = 0; i < header->keys.count; i++) {
            if (fields[i].column)
                csv_add_cell(out, fields[i].column, table_row(table, rows, row));
            else
                strbuf_add_text(out, fields[i].text);
            strbuf_add_text(out, csv_header_separator(header, i));
        }
    }
    free(fields);
}

void sheets_write_csv(const struct frame *frame, uint32_t sheets, const struct csv_header *header,
                      struct strbuf *out)
{
    struct arena arena = {0};
    char time[TIME_TEXT_SIZE];

    time_format_iso(time, frame->time);
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++)
        if (sheets & 1U << sheet)
            write_csv_sheet(sheet_table(sheet), sheet_rows(frame, sheet, &arena), header, time,
                            out);
    arena_free(&arena);
}
