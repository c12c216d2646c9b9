#include "monitor/files/folder_figures.h"

#include <limits.h>

#include "output/table/table_text.h"

struct measure_row {
    const char *name, *unit;
    double values[STATISTIC_NONE];
    bool has_data;
};

#define ROW struct measure_row
#define STATISTIC(key, title, type, which)                                                         \
    COLUMN(key, title, type, values[STATISTIC_##which], 6, 0, "over the capture")
static const struct column columns[] = {
    {COLUMN("name", "MEASURE", PATH, name, 24, 0, "as budgets name it"), .identity = true},
    {STATISTIC("mean", "MEAN", NUMBER, MEAN)},
    {STATISTIC("p50", "P50", NUMBER, P50)},
    {STATISTIC("p95", "P95", NUMBER, P95)},
    {STATISTIC("p99", "P99", NUMBER, P99)},
    {STATISTIC("min", "MIN", NUMBER, MIN)},
    {STATISTIC("max", "MAX", NUMBER, MAX)},
    {STATISTIC("count", "N", FIXED, COUNT)},
    {COLUMN("unit", "UNIT", TEXT, unit, 4, 0, "of all but the count")},
};
static const struct table measure_table = {TABLE("measures", "Measures", columns)};
#undef ROW

#define ROW struct figure
static const struct column plain_columns[] = {
    {COLUMN("name", "FIGURE", PATH, name, 24, 0, "as budgets name it"), .identity = true},
    {COLUMN("value", "VALUE", NUMBER, value, 6, 0, "over the capture")},
    {COLUMN("unit", "UNIT", TEXT, unit, 4, 0, "of the value")},
};
static const struct table plain_table = {TABLE("figures", "Figures", plain_columns)};

struct sheet {
    struct map measures; /* of struct measure_row */
    struct arena arena;
};

static void add_statistic(struct sheet *sheet, const struct figure *figure)
{
    const char *dot = strrchr(figure->name, '.');
    const size_t length = dot ? (size_t)(dot - figure->name) : strlen(figure->name);
    struct measure_row *row = map_get(&sheet->measures, figure->name, length);

    if (!row) {
        row = arena_alloc(&sheet->arena, sizeof *row);
        table_clear_row(&measure_table, row);
        row->name = arena_strndup(&sheet->arena, figure->name, length);
        map_put_text(&sheet->measures, row->name, row);
    }
    row->values[figure->statistic] = figure->value;
    if (figure->statistic != STATISTIC_COUNT) {
        row->unit = figure->unit;
        row->has_data = true;
    }
}

static void write_listing(struct listing *listing, struct strbuf *out)
{
    if (listing->rows.count > 0) {
        listing_sort(listing, (struct ordering){listing->table->columns});
        strbuf_add_char(out, '\n');
        listing_write_text(listing, UINT_MAX, out);
    }
    listing_free(listing);
}

void folder_write_figures(const struct figures *figures, struct strbuf *out)
{
    struct listing measures = {&measure_table}, plain = {&plain_table};
    struct sheet sheet = {0};

    for (size_t i = 0; i < figures->by_name.count; i++) {
        const struct figure *figure = map_at(&figures->by_name, i);

        if (isnan(figure->value) || figure->flags & FIGURE_ALIAS)
            continue;
        if (figure->statistic != STATISTIC_NONE)
            add_statistic(&sheet, figure);
        else if (!(figure->flags & FIGURE_PRESENCE))
            *array_push(&plain.rows) = figure;
    }
    for (size_t i = 0; i < sheet.measures.count; i++) {
        const struct measure_row *row = map_at(&sheet.measures, i);

        if (row->has_data)
            *array_push(&measures.rows) = row;
    }
    write_listing(&measures, out);
    write_listing(&plain, out);
    map_free(&sheet.measures, NULL);
    arena_free(&sheet.arena);
}
