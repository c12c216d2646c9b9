#include "output/table/table_text.h"

#include "base/short_names.h"
#include "base/text.h"

enum {
    WIDEST_PADDED = 72, /* longer text pushes the rest of its line along */
    WIDEST_CELL = 4096,
    WIDEST_NAME = 48,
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

/* Sentences and command lines, which take what the other columns leave. */
static bool is_prose(const struct column *column)
{
    return column->type == COLUMN_TEXTS ||
           (column->widest > WIDEST_NAME && !column_is_name(column));
}

struct text_column {
    size_t width; /* 0 hides it */
    size_t least;
    const char **texts; /* a row's each, where they had to be shortened; otherwise NULL */
};

struct text_table {
    const struct listing *listing;
    struct text_column *columns;
    size_t cells, last;
    struct arena arena;
};

static struct text_column measure(const struct text_table *table, const struct column *column)
{
    const struct listing *listing = table->listing;
    const size_t title = text_width(column->title);
    const size_t share = is_prose(column) ? column->width : table->cells / 5 * 2;
    struct strbuf scratch = {0};
    size_t widest = title;

    for (size_t i = 0; i < listing->rows.count; i++) {
        strbuf_clear(&scratch);
        const size_t width = show_in_full(column, listing->rows.items[i], WIDEST_PADDED, &scratch);
        widest = width > widest ? width : widest;
    }
    strbuf_free(&scratch);
    if (!column_is_name(column) && !is_prose(column) && column != listing->table->columns)
        return (struct text_column){widest, widest};
    return (struct text_column){widest, size_min(widest, share > title ? share : title)};
}

static size_t width_of(const struct text_table *table, bool least)
{
    size_t total = 0;

    for (size_t i = 0; i < table->listing->table->column_count; i++)
        if (table->columns[i].width)
            total +=
                (total ? GAP : 0) + (least ? table->columns[i].least : table->columns[i].width);
    return total;
}

/* Returns false if only those that must stay are left. */
static bool hide_least_wanted(struct text_table *table)
{
    const struct column *columns = table->listing->table->columns;
    size_t least = 0;

    for (size_t i = 1; i < table->listing->table->column_count; i++)
        if (table->columns[i].width && columns[i].priority >= columns[least].priority)
            least = i;
    if (least == 0 || columns[least].priority == 0)
        return false;
    table->columns[least].width = 0;
    return true;
}

static void narrow(struct text_table *table, bool prose)
{
    for (size_t i = table->last + 1; i-- > 0 && width_of(table, false) > table->cells;) {
        struct text_column *column = &table->columns[i];

        if (column->width && is_prose(&table->listing->table->columns[i]) == prose)
            column->width -=
                size_min(column->width - column->least, width_of(table, false) - table->cells);
    }
}

static void shorten(struct text_table *table, size_t index)
{
    const struct listing *listing = table->listing;
    const char **texts = arena_alloc(&table->arena, (listing->rows.count + 1) * sizeof *texts);

    for (size_t i = 0; i < listing->rows.count; i++)
        texts[i] = column_text(&listing->table->columns[index], listing->rows.items[i]);
    names_shorten(texts, listing->rows.count, table->columns[index].width, &table->arena);
    table->columns[index].texts = texts;
}

/* Names give way down to two fifths of the line before a column does. Returns how many did. */
static size_t fit(struct text_table *table)
{
    size_t hidden = 0;

    while (width_of(table, true) > table->cells && hide_least_wanted(table))
        hidden++;
    while (table->last > 0 && table->columns[table->last].width == 0)
        table->last--;
    narrow(table, true);
    narrow(table, false);
    for (size_t i = 0; i <= table->last && table->cells != SIZE_MAX; i++)
        if (table->columns[i].width && column_is_name(&table->listing->table->columns[i]))
            shorten(table, i);
    return hidden;
}

/* Goes on beneath itself, between words. */
static void add_wrapped(const char *text, size_t indent, size_t cells, struct strbuf *out)
{
    char *words = xstrdup(text), *rest;
    size_t used = 0;

    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (used > 0 && used + 1 + text_width(word) > cells) {
            strbuf_add_char(out, '\n');
            strbuf_repeat(out, ' ', indent);
            used = 0;
        }
        strbuf_repeat(out, ' ', used > 0);
        used += (used > 0) + text_add_cut(out, word, cells);
    }
    free(words);
}

/* Returns the cells that it took. Without a limit on the line, nothing is cut to its column. */
static size_t add_cell(const struct text_table *table, size_t index, size_t line, size_t x,
                       struct strbuf *out)
{
    const struct column *column = &table->listing->table->columns[index];
    const struct text_column *shape = &table->columns[index];
    const size_t room = table->cells > x ? table->cells - x : 1;
    const size_t most = table->cells == SIZE_MAX ? WIDEST_CELL
                        : index == table->last   ? room
                                                 : shape->width;

    if (line == 0)
        return text_add_cut(out, column->title, most);

    const void *row = table->listing->rows.items[line - 1];
    const char *text = shape->texts ? shape->texts[line - 1] : column_text(column, row);
    if (text && index == table->last && column->priority == 0 && is_prose(column) &&
        table->cells != SIZE_MAX) {
        add_wrapped(text, x, room, out);
        return *text ? room : 0;
    }
    return text ? text_add_cut(out, text, most) : show_in_full(column, row, most, out);
}

/* Line 0 is the header. */
static void write_text_line(const struct text_table *table, size_t line, struct strbuf *out)
{
    struct strbuf cell = {0};
    size_t x = 0, owed = 0; /* spaces are held back, so that no line ends in them */

    for (size_t i = 0; i <= table->last; i++) {
        const size_t width = table->columns[i].width;

        if (width == 0)
            continue;
        strbuf_clear(&cell);
        const size_t used = add_cell(table, i, line, x, &cell);
        const size_t padding = used < width ? width - used : 0;
        const size_t before = column_is_numeric(&table->listing->table->columns[i]) ? padding : 0;

        if (used > 0) {
            strbuf_repeat(out, ' ', owed + before);
            strbuf_add(out, cell.data, cell.length);
            owed = 0;
        }
        owed += padding - before + GAP;
        x += width + GAP;
    }
    strbuf_add_char(out, '\n');
    strbuf_free(&cell);
}

size_t listing_write_fitted(const struct listing *listing, unsigned priority, size_t cells,
                            struct strbuf *out)
{
    const size_t count = listing->table->column_count;
    struct text_table table = {listing, .cells = cells, .last = count - 1};

    table.columns = arena_alloc(&table.arena, count * sizeof *table.columns);
    for (size_t i = 0; i < count; i++)
        if (is_shown(&listing->table->columns[i], priority))
            table.columns[i] = measure(&table, &listing->table->columns[i]);

    const size_t hidden = fit(&table);
    for (size_t line = 0; line <= listing->rows.count; line++)
        write_text_line(&table, line, out);
    arena_free(&table.arena);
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
