#include "output/frame/sheets.h"

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/log_words.h"
#include "output/frame/released_columns.h"
#include "output/table/table_text.h"

enum {
    TEXT_PRIORITY = 6,
    JOINED_COLUMN_LIMIT = 32
};

/* The rows of inner lists, each together with the row that it belongs to. */

struct tracker_line {
    const char *stage, *source;
    struct tracker_row tracker;
};

struct thread_line {
    int pid;
    const char *process;
    struct thread_row thread;
};

/* Completes a table that so far has the two columns of the outer row. */
static const struct table *join(struct table *table, struct column *columns,
                                const struct table *inner, size_t offset)
{
    for (size_t i = table->column_count - 2; i < inner->column_count; i++) {
        columns[table->column_count] = inner->columns[i];
        columns[table->column_count++].offset += offset;
    }
    return table;
}

static const struct table *tracker_line_table(void)
{
#define ROW struct tracker_line
    static struct column columns[JOINED_COLUMN_LIMIT] = {
        {COLUMN("stage", "STAGE", PATH, stage, 0, 0, "the stage")},
        {DATA_COLUMN("source", TEXT, source, "the node that runs it")},
    };
    static struct table table = {"trackers", "Trackers", columns, 2, sizeof(ROW)};

    return join(&table, columns, &tracker_table, offsetof(ROW, tracker));
#undef ROW
}

static const struct table *thread_line_table(void)
{
#define ROW struct thread_line
    static struct column columns[JOINED_COLUMN_LIMIT] = {
        {COLUMN("pid", "PID", INT, pid, 0, 0, "its process")},
        {COLUMN("process", "PROCESS", TEXT, process, 0, 1, "that process's name")},
    };
    static struct table table = {"threads", "Threads", columns, 2, sizeof(ROW)};

    return join(&table, columns, &thread_table, offsetof(ROW, thread));
#undef ROW
}

static const struct table *const tables[] = {
    &system_table,  &source_table, &finding_table, &event_table,   &unchecked_table,
    &service_table, &stage_table,  &tracker_table, &buffer_table,  &hop_table,
    &latency_table, &field_table,  &group_table,   &process_table, &thread_table,
};

_Static_assert(COUNT_OF(tables) < 32, "each sheet needs a bit of a uint32_t");

static bool is_chosen(uint32_t sheets, size_t sheet)
{
    return (sheets & 1U << sheet) && (sheets != ALL_SHEETS || tables[sheet] != &thread_table);
}

bool sheets_have_threads(uint32_t sheets)
{
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++)
        if (tables[sheet] == &thread_table)
            return is_chosen(sheets, sheet);
    return false;
}

static const struct table *sheet_table(size_t sheet)
{
    return tables[sheet] == &tracker_table  ? tracker_line_table()
           : tables[sheet] == &thread_table ? thread_line_table()
                                            : tables[sheet];
}

static struct rows tracker_lines(const struct frame *frame, struct arena *arena)
{
    ARRAY(struct tracker_line) lines = {0};

    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];

        for (size_t j = 0; j < stage->trackers.count; j++)
            *arena_push(arena, &lines) =
                (struct tracker_line){stage->name, stage->source, stage->trackers.items[j]};
    }
    return (struct rows){lines.items, lines.count, lines.capacity};
}

static struct rows thread_lines(const struct frame *frame, struct arena *arena)
{
    ARRAY(struct thread_line) lines = {0};

    for (size_t i = 0; i < frame->processes.count; i++) {
        const struct process_row *process = &frame->processes.items[i];

        for (size_t j = 0; process->detail && j < process->detail->threads.count; j++)
            *arena_push(arena, &lines) = (struct thread_line){process->pid, process->name,
                                                              process->detail->threads.items[j]};
    }
    return (struct rows){lines.items, lines.count, lines.capacity};
}

static struct rows sheet_rows(const struct frame *frame, size_t sheet, struct arena *arena)
{
    if (tables[sheet] == &system_table)
        return (struct rows){frame->system, 1, 1};
    if (tables[sheet] == &tracker_table)
        return tracker_lines(frame, arena);
    if (tables[sheet] == &thread_table)
        return thread_lines(frame, arena);
    return frame_rows(frame, tables[sheet]);
}

/* The same, with durations in a unit that suits them and log lines as sentences. */
static struct rows readable_rows(const struct frame *frame, size_t sheet, struct arena *arena)
{
    const struct rows rows = sheet_rows(frame, sheet, arena);

    if (rows.count == 0 || (tables[sheet] != &tracker_table && tables[sheet] != &event_table))
        return rows;

    const size_t size = rows.count * sheet_table(sheet)->row_size;
    void *copy = memcpy(arena_alloc(arena, size), rows.items, size);
    struct tracker_line *lines = copy;
    struct event_row *events = copy;

    for (size_t i = 0; i < rows.count; i++) {
        if (tables[sheet] == &tracker_table)
            lines[i].tracker = tracker_row_readable(&lines[i].tracker);
        else
            events[i].text = log_line_in_words(events[i].text, arena);
    }
    return (struct rows){copy, rows.count, rows.count};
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

static enum column_choice choice_of(const struct text_look *look, const struct table *table,
                                    const struct column *column)
{
    if (look->sort && table_guess_column(table, look->sort) == column)
        return CHOICE_SHOWN;
    return table == &process_table ? process_choice_of(&look->processes, column) : CHOICE_USUAL;
}

/*
 * The sheet's table, less the columns that are blank in every row. In a pipe or a file those of a
 * release stay, since someone may count fields.
 */
static const struct table *text_table(size_t sheet, struct rows rows, const struct text_look *look,
                                      struct arena *arena)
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
        const enum column_choice choice = choice_of(look, whole, column);
        const bool is_usual = choice == CHOICE_USUAL && !column->optional;
        const bool stays =
            i == 0 || (look->cells == SIZE_MAX && csv_header_has(&released, column->key));

        if (choice != CHOICE_SHOWN &&
            !(is_usual && (stays || !is_blank_throughout(column, rows, whole))))
            continue;
        columns[table->column_count] = *column;
        columns[table->column_count++].priority =
            is_usual ? column->priority : column->priority > 0;
    }
    csv_header_free(&released);
    return table;
}

void sheets_write_text(const struct frame *frame, uint32_t sheets, struct strbuf *out)
{
    sheets_write_fitted(frame, sheets, &(struct text_look){.cells = SIZE_MAX}, out);
}

void sheets_write_fitted(const struct frame *frame, uint32_t sheets, const struct text_look *look,
                         struct strbuf *out)
{
    struct listing listing = {0};
    struct arena arena = {0};
    struct strbuf heading = {0};

    write_heading(frame, &heading);
    text_add_cut(out, heading.data, look->cells);
    strbuf_add_char(out, '\n');
    strbuf_free(&heading);
    for (size_t sheet = 0; sheet < COUNT_OF(tables); sheet++) {
        if (!is_chosen(sheets, sheet) || tables[sheet] == &system_table)
            continue;
        const struct rows rows = readable_rows(frame, sheet, &arena);
        if (rows.count == 0)
            continue;
        listing_fill(&listing, text_table(sheet, rows, look, &arena), rows, NULL);
        strbuf_format(out, "\n%s", listing.table->title);
        if (tables[sheet] == &latency_table || tables[sheet] == &hop_table)
            strbuf_add_text(out, ", ms");
        if (tables[sheet] == &latency_table && !isnan(frame->window_seconds))
            strbuf_format(out, ", last %g s", frame->window_seconds);
        strbuf_add_char(out, '\n');
        listing_write_fitted(&listing, TEXT_PRIORITY, look->cells, out);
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

        for (size_t i = 0; is_chosen(sheets, sheet) && i < table->column_count; i++)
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
        if (is_chosen(sheets, sheet))
            write_csv_sheet(sheet_table(sheet), sheet_rows(frame, sheet, &arena), header, time,
                            out);
    arena_free(&arena);
}
