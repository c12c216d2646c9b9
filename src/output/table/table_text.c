#include "output/table/table_text.h"

#include "base/text.h"

enum {
    WIDEST_PADDED = 72, /* a column of text that has another after it */
    WIDEST_CELL = 1024, /* the last one */
    NUMBER_CELLS = 12,
    GAP = 2
};

static bool is_shown(const struct column *column, unsigned priority)
{
    return column->title && column->priority <= priority;
}

static size_t show_in_full(const struct column *column, const void *row, size_t most,
                           struct strbuf *out)
{
    return column_show(column, row, column_is_numeric(column) ? NUMBER_CELLS : most, out);
}

static size_t measure(const struct listing *listing, const struct column *column,
                      struct strbuf *scratch)
{
    size_t widest = text_width(column->title);

    for (size_t i = 0; i < listing->rows.count; i++) {
        strbuf_clear(scratch);
        const size_t width = show_in_full(column, listing->rows.items[i], WIDEST_PADDED, scratch);
        widest = width > widest ? width : widest;
    }
    return widest;
}

/* A NULL row is the header. A width of 0 hides its column. */
static void write_text_line(const struct table *table, const size_t *widths, size_t last,
                            const void *row, struct strbuf *out)
{
    struct strbuf cell = {0};
    size_t owed = 0; /* spaces are held back, so that no line ends in them */

    for (size_t i = 0; i <= last; i++) {
        const struct column *column = &table->columns[i];
        const size_t most = i == last ? WIDEST_CELL : widths[i];

        if (widths[i] == 0)
            continue;
        strbuf_clear(&cell);
        const size_t used =
            row ? show_in_full(column, row, most, &cell) : text_add_cut(&cell, column->title, most);
        const size_t padding = used < widths[i] ? widths[i] - used : 0;
        const size_t before = column_is_numeric(column) ? padding : 0;

        if (used > 0) {
            strbuf_repeat(out, ' ', owed + before);
            strbuf_add(out, cell.data, cell.length);
            owed = 0;
        }
        owed += padding - before + GAP;
    }
    strbuf_add_char(out, '\n');
    strbuf_free(&cell);
}

/* Of the columns after the first, with the gap before each. */
static size_t width_of_rest(const struct table *table, const size_t *widths)
{
    size_t total = 0;

    for (size_t i = 1; i < table->column_count; i++)
        total += widths[i] ? GAP + widths[i] : 0;
    return total;
}

/* Returns false if only those that must stay are left. */
static bool hide_least_wanted(const struct table *table, size_t *widths)
{
    size_t least = 0;

    for (size_t i = 1; i < table->column_count; i++)
        if (widths[i] && table->columns[i].priority >= table->columns[least].priority)
            least = i;
    if (table->columns[least].priority == 0)
        return false;
    widths[least] = 0;
    return true;
}

/* The first column gives way down to two fifths of the line. Returns how many others it hid. */
static size_t fit(const struct table *table, size_t *widths, size_t cells)
{
    const size_t share = cells / 5 * 2;
    const size_t kept =
        size_min(widths[0], share > table->columns->width ? share : table->columns->width);
    size_t hidden = 0;

    while (kept + width_of_rest(table, widths) > cells && hide_least_wanted(table, widths))
        hidden++;

    const size_t rest = width_of_rest(table, widths);
    widths[0] = kept + rest < cells ? size_min(widths[0], cells - rest) : kept;
    return hidden;
}

size_t listing_write_fitted(const struct listing *listing, unsigned priority, size_t cells,
                            struct strbuf *out)
{
    const struct table *table = listing->table;
    size_t *widths = xcalloc(table->column_count, sizeof *widths);
    struct strbuf scratch = {0};

    for (size_t i = 0; i < table->column_count; i++)
        if (is_shown(&table->columns[i], priority))
            widths[i] = measure(listing, &table->columns[i], &scratch);

    const size_t hidden = fit(table, widths, cells);
    size_t last = table->column_count - 1;

    while (last > 0 && widths[last] == 0)
        last--;
    write_text_line(table, widths, last, NULL, out);
    for (size_t i = 0; i < listing->rows.count; i++)
        write_text_line(table, widths, last, listing->rows.items[i], out);
    strbuf_free(&scratch);
    free(widths);
    return hidden;
}

void listing_write_text(const struct listing *listing, unsigned priority, struct strbuf *out)
{
    listing_write_fitted(listing, priority, SIZE_MAX, out);
}

void markdown_add_text(struct strbuf *out, const char *text)
{
    struct strbuf safe = {0};

    text_add_safe(&safe, text);
    for (const char *byte = strbuf_text(&safe); *byte; byte++) {
        if (strchr("\\`*_[]<>|~&#@$", *byte))
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, *byte);
    }
    strbuf_free(&safe);
}

static void add_markdown_cell(const struct column *column, const void *row, struct strbuf *out)
{
    const char *text = column_text(column, row);
    struct strbuf cell = {0};

    if (!text)
        show_in_full(column, row, WIDEST_CELL, &cell);
    markdown_add_text(out, text ? text : strbuf_text(&cell));
    strbuf_free(&cell);
}

void listing_write_markdown(const struct listing *listing, unsigned priority, struct strbuf *out)
{
    enum {
        HEADER,
        RULE,
        FIRST_ROW
    };
    const struct table *table = listing->table;

    for (size_t line = HEADER; line < FIRST_ROW + listing->rows.count; line++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const struct column *column = &table->columns[i];

            if (!is_shown(column, priority))
                continue;
            strbuf_add_text(out, "| ");
            if (line == HEADER)
                markdown_add_text(out, column->title);
            else if (line == RULE)
                strbuf_add_text(out, column_is_numeric(column) ? "---:" : "---");
            else
                add_markdown_cell(column, listing->rows.items[line - FIRST_ROW], out);
            strbuf_add_char(out, ' ');
        }
        strbuf_add_text(out, "|\n");
    }
}

bool column_fits_csv(const struct column *column)
{
    return column->type != COLUMN_LIST && column->type != COLUMN_OBJECT;
}

static void csv_add_text(struct strbuf *out, const char *text)
{
    const char first = text[strspn(text, " ")];
    const bool formula = first && strchr("=+-@", first);
    const bool quoted = formula || strpbrk(text, ",;\"");
    struct strbuf safe = {0};

    text_add_safe(&safe, text);
    strbuf_add_text(out, formula ? "\"'" : quoted ? "\"" : "");
    for (const char *byte = strbuf_text(&safe); *byte; byte++)
        strbuf_repeat(out, *byte, *byte == '"' ? 2 : 1);
    strbuf_add_text(out, quoted ? "\"" : "");
    strbuf_free(&safe);
}

void csv_add_cell(struct strbuf *out, const struct column *column, const void *row)
{
    struct strbuf text = {0};

    if (column_is_numeric(column)) {
        column_spell(column, row, out);
        return;
    }
    column_spell(column, row, &text);
    csv_add_text(out, strbuf_text(&text));
    strbuf_free(&text);
}

/* A NULL row is the header. */
static void write_csv_line(const struct table *table, const void *row, struct strbuf *out)
{
    const char *separator = "";

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (!column_fits_csv(column))
            continue;
        strbuf_add_text(out, separator);
        if (row)
            csv_add_cell(out, column, row);
        else
            csv_add_text(out, column->key);
        separator = ",";
    }
    strbuf_add_char(out, '\n');
}

void listing_write_csv(const struct listing *listing, struct strbuf *out)
{
    write_csv_line(listing->table, NULL, out);
    for (size_t i = 0; i < listing->rows.count; i++)
        write_csv_line(listing->table, listing->rows.items[i], out);
}
