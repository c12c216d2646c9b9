#include "ui/widget/strip.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

enum {
    GAP = 2
};

void strip_add(struct strip *strip, int priority, const char *label, enum style style,
               const char *format, ...)
{
    va_list args;

    if (strip->count == STRIP_LIMIT)
        return;

    struct strip_item *item = &strip->items[strip->count++];
    *item = (struct strip_item){label, .style = style, priority, strip->right};
    va_start(args, format);
    vsnprintf(item->value, sizeof item->value, format, args);
    va_end(args);
}

void strip_add_cut(struct strip *strip, int priority, const char *label, enum style style,
                   const char *text, size_t cells)
{
    struct strbuf cut = {0};

    text_add_cut(&cut, text, cells);
    strip_add(strip, priority, label, style, "%s", strbuf_text(&cut));
    strbuf_free(&cut);
}

static int width_of(const struct strip_item *item)
{
    return cells_of(item->label) + (*item->label != '\0') + cells_of(item->value) + GAP;
}

/* Returns the cells to spare. */
static int fit(struct strip *strip, int room)
{
    for (size_t i = 0; i < strip->count; i++)
        room -= width_of(&strip->items[i]);
    while (room < 0 && strip->count > 1) {
        size_t worst = 0;

        for (size_t i = 1; i < strip->count; i++)
            if (strip->items[i].priority >= strip->items[worst].priority)
                worst = i;
        room += width_of(&strip->items[worst]);
        memmove(&strip->items[worst], &strip->items[worst + 1],
                (--strip->count - worst) * sizeof *strip->items);
    }
    return int_max(room, 0);
}

void strip_draw(struct strip *strip, struct area line)
{
    int spare = fit(strip, line.width), x = 1;

    for (size_t i = 0; i < strip->count; i++) {
        const struct strip_item *item = &strip->items[i];

        if (item->right) {
            x += spare;
            spare = 0;
        }
        if (*item->label)
            x = draw_text(line, x, 0, STYLE_DIM, item->label) + 1;
        x = draw_text(line, x, 0, item->style, item->value) + GAP;
    }
}
