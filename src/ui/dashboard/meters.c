#include "ui/dashboard/meters.h"

#include <math.h>
#include <stdio.h>

#include "ui/widget/chart.h"

enum {
    NARROWEST_CORE = 8, /* cells, with its number and the gap after it */
    FIGURED_CORE = 13,  /* from which it has a percentage too */
    WIDEST_CORE = 28,
    MEMORY_BAR = 8,
};

const char *meters_format_memory(char text[MEMORY_TEXT_SIZE], double used_mib, double total_mib)
{
    char used[NUMBER_TEXT_SIZE], total[NUMBER_TEXT_SIZE];

    snprintf(text, MEMORY_TEXT_SIZE, "%s/%s", number_bytes(used, used_mib * (1 << 20), 5),
             number_bytes(total, total_mib * (1 << 20), 5));
    return text;
}

/* A machine at work is not in trouble, so only a core that is all but full gets a warning. */
static enum style style_of_core(double percent)
{
    return percent >= 90 ? STYLE_HUE + 2 : STYLE_GOOD;
}

static void draw_core(struct area cell, const struct core_row *core, int digits)
{
    char text[NUMBER_TEXT_SIZE];
    const bool has_figure = cell.width >= FIGURED_CORE;

    area_take_right(&cell, 1);
    area_take_left(&cell, draw_format(cell, 0, 0, STYLE_DIM, "%*d ", digits, core->id));
    if (!core->online) {
        draw_text(cell, 0, 0, STYLE_DIM, "off");
        return;
    }
    if (has_figure)
        draw_format(area_take_right(&cell, 6), 1, 0, STYLE_PLAIN, "%3s%s",
                    number_fixed(text, core->busy_percent, 0, 3),
                    isnan(core->busy_percent) ? "" : "%");
    draw_parts(cell,
               &(struct bar_part){core->busy_percent, style_of_core(core->busy_percent), U'■'}, 1);
}

/* A cell for each core, or for the busiest of each few, as tall as it is busy. */
static void draw_core_blocks(struct area line, const struct system_row *system)
{
    const int x = draw_text(line, 0, 0, STYLE_DIM, "cores ");
    const size_t room = (size_t)int_max(1, line.width - x - 1), count = system->cores.count;
    const size_t each = count > room ? 1 + (count - 1) / room : 1;

    for (size_t first = 0, cell = 0; first < count; first += each, cell++) {
        double busiest = NAN;

        for (size_t i = first; i < first + each && i < count; i++)
            busiest = fmax(busiest, system->cores.items[i].busy_percent);
        draw_char(line, x + (int)cell, 0, style_of_core(busiest),
                  isnan(busiest) ? U'×'
                                 : U"▁▂▃▄▅▆▇"[lround(fmin(fmax(busiest, 0), 100) * 6 / 100)]);
    }
}

/* Against the right edge, which it takes from the line. */
static void draw_memory(struct area *line, const char *label, double used, double total, int bar)
{
    char text[MEMORY_TEXT_SIZE];

    if (!(total > 0) || isnan(used))
        return;
    meters_format_memory(text, used, total);

    const struct area cell = area_take_right(line, cells_of(label) + (bar ? bar + 1 : 0) +
                                                       int_max(cells_of(text), 10) + 3);
    const int x = draw_text(cell, 1, 0, STYLE_DIM, label) + 1;
    draw_parts(area_part(cell, x, 0, bar, 1),
               &(struct bar_part){100 * used / total, style_of_load(used / total), U'■'}, 1);
    draw_text(cell, x + (bar ? bar + 1 : 0), 0, STYLE_PLAIN, text);
}

int meters_draw(const struct system_row *system, struct area area)
{
    const int count = (int)size_min(system->cores.count, MACHINE_CORE_LIMIT),
              digits = count > 100  ? 3
                       : count > 10 ? 2
                                    : 1;
    struct area cores = area_part(area, 1, 0, area.width, area.height);
    const int bar = area.width >= 100 || !(system->swap_total_mib > 0) ? MEMORY_BAR : 0;

    draw_memory(&cores, "swap", system->swap_used_mib, system->swap_total_mib, 0);
    draw_memory(&cores, "mem", system->memory_total_mib - system->memory_available_mib,
                system->memory_total_mib, bar);

    const int most_across = cores.width / (NARROWEST_CORE + digits - 1);
    if (count == 0 || count > most_across * area.height) {
        draw_core_blocks(cores, system);
        return 1;
    }

    const int lines = (count + most_across - 1) / most_across, across = (count + lines - 1) / lines;
    const int width = int_min(cores.width / across, WIDEST_CORE);
    for (int i = 0; i < count; i++)
        draw_core(area_part(cores, i % across * width, i / across, width, 1),
                  &system->cores.items[i], digits);
    return lines;
}
