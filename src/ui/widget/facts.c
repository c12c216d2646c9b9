#include "ui/widget/facts.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/text.h"
#include "ui/dashboard/cells.h"

enum {
    INDENT = 10,
    GAP = 2,
    NUMBER_CELLS = 8,
    TEXT_CELLS = 120
};

void facts_begin(struct facts *facts, const char *label)
{
    facts->y += facts->x > 0;
    facts->x = INDENT;
    draw_text(facts->area, 1, facts->y, STYLE_BOLD, label);
}

struct area facts_add_cell(struct facts *facts, const char *label, int width)
{
    const int label_width = *label ? cells_of(label) + 1 : 0;

    if (facts->x > INDENT && facts->x + label_width + width > facts->area.width) {
        facts->x = INDENT;
        facts->y++;
    }
    draw_text(facts->area, facts->x, facts->y, STYLE_DIM, label);
    facts->x += label_width + width + GAP;
    return area_part(facts->area, facts->x - GAP - width, facts->y, width, 1);
}

void facts_add(struct facts *facts, const char *label, enum style style, const char *format, ...)
{
    char text[512];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    draw_text(facts_add_cell(facts, label, cells_of(text)), 0, 0, style, text);
}

void facts_add_number(struct facts *facts, const char *label, double value, int decimals,
                      const char *unit)
{
    char text[NUMBER_TEXT_SIZE];

    facts_add(facts, label, STYLE_PLAIN, "%s%s", number_fixed(text, value, decimals, NUMBER_CELLS),
              isnan(value) ? "" : unit);
}

void facts_add_mib(struct facts *facts, const char *label, double mib)
{
    char text[NUMBER_TEXT_SIZE];

    facts_add(facts, label, STYLE_PLAIN, "%s", number_bytes(text, mib * (1 << 20), 5));
}

void facts_add_row(struct facts *facts, const struct table *table, const void *row,
                   const char *const *except)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];

        if (!column->title || text_equal(column->key, "name") ||
            (except && text_index(except, column->key) >= 0) || column_is_unknown(column, row))
            continue;
        strbuf_clear(&text);
        if (column_show(column, row, column_is_numeric(column) ? NUMBER_CELLS : TEXT_CELLS, &text))
            facts_add(facts, column->title, cell_style(table, column, row), "%s", text.data);
    }
    strbuf_free(&text);
}

void facts_add_text(struct facts *facts, const char *label, const char *text, int lines)
{
    const struct area area =
        area_part(facts->area, INDENT, 0, facts->area.width, facts->area.height);

    if (!text || !*text)
        return;
    facts_begin(facts, label);
    for (; lines > 1 && cells_of(text) > area.width; lines--)
        text = draw_line_of(area, facts->y++, STYLE_PLAIN, text);
    draw_text(area, 0, facts->y, STYLE_PLAIN, text);
}

int facts_height(const struct facts *facts)
{
    return int_min(facts->y + (facts->x > 0), facts->area.height);
}
