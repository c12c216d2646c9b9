/* Labelled values that flow over as many lines as they need. */
#pragma once

#include "output/table/table.h"
#include "ui/term/canvas.h"

struct facts {
    struct area area;
    int x, y;
};

/* Starts a new line, unless this one is empty. The lines that follow are indented past `label`. */
void facts_begin(struct facts *facts, const char *label);
PRINTF_LIKE(4)
void facts_add(struct facts *facts, const char *label, enum style style, const char *format, ...);
/* `unit` is left out when the value is unknown. */
void facts_add_number(struct facts *facts, const char *label, double value, int decimals,
                      const char *unit);
void facts_add_mib(struct facts *facts, const char *label, double mib);
/* Every known column that has a title, but for the name and the keys in `except`, a list or NULL.
 */
void facts_add_row(struct facts *facts, const struct table *table, const void *row,
                   const char *const *except);
/* Text that is wrapped over at most that many lines. */
void facts_add_text(struct facts *facts, const char *label, const char *text, int lines);
/* Room for a picture, after its label. */
struct area facts_add_cell(struct facts *facts, const char *label, int width);

/* The lines used. */
int facts_height(const struct facts *facts);
