#include "ui/dashboard/detail/cycle_view.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "ui/dashboard/detail/late_cycles.h"
#include "ui/widget/facts.h"

enum {
    DURATION_CELLS = 7,
    WIDEST_NAME = 24,
    CELLS_PER_TICK = 10, /* the fewest */
};

struct cycle_view {
    struct view view;
    const char *stage;
    struct late_cycle_row cycle;
    ARRAY(const char *) lanes; /* threads */
    struct grid grid;
    struct arena arena;
};

/* Where the lanes begin and end. */
struct axis {
    double from_ms, to_ms;
    int width;
};

static double place_of(struct axis axis, double ms)
{
    const double place = (ms - axis.from_ms) / (axis.to_ms - axis.from_ms) * axis.width;

    return fmin(fmax(place, 0), axis.width);
}

static int cell_of(struct axis axis, double ms)
{
    return int_min((int)place_of(axis, ms), axis.width - 1);
}

static struct axis axis_of(const struct late_cycle_row *cycle, int width)
{
    struct axis axis = {0, 0, width};

    for (size_t i = 0; i < cycle->stints.count; i++) {
        const struct stint_row *stint = &cycle->stints.items[i];

        axis.from_ms = fmin(axis.from_ms, stint->start_ms);
        axis.to_ms = fmax(axis.to_ms, stint->start_ms + stint->length_ms);
    }
    return axis;
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_scale(struct axis axis, struct area line)
{
    const double step = round_step((axis.to_ms - axis.from_ms) * CELLS_PER_TICK / axis.width);
    const double first = ceil(axis.from_ms / step);
    char text[NUMBER_TEXT_SIZE];

    draw_fill(line, STYLE_DIM, U'─');
    for (int i = 0; i < axis.width && (first + i) * step < axis.to_ms; i++) {
        const int x = cell_of(axis, (first + i) * step);

        number_duration(text, (first + i) * step, DURATION_CELLS);
        if (x + 1 + cells_of(text) <= line.width)
            draw_format(line, x, 0, STYLE_DIM, "┬%s", text);
    }
}

/* The thread's stint that covers most of that cell, or NULL. */
static const struct stint_row *stint_at(const struct late_cycle_row *cycle, const char *thread,
                                        struct axis axis, int x)
{
    const struct stint_row *best = NULL;
    double most = 0;

    for (size_t i = 0; i < cycle->stints.count; i++) {
        const struct stint_row *stint = &cycle->stints.items[i];
        const double overlap = fmin(place_of(axis, stint->start_ms + stint->length_ms), x + 1) -
                               fmax(place_of(axis, stint->start_ms), x);

        if (overlap > most && text_equal(stint->thread, thread)) {
            best = stint;
            most = overlap;
        }
    }
    return best;
}

/* It is named by the longest words that leave some of it showing at either end. */
static void draw_stint(const struct stint_row *stint, struct area block)
{
    const struct delay_look *look = &delay_looks[stint->kind];
    char *in_full = look->towards && stint->other ? xformat("%s %s", look->towards, stint->other)
                                                  : xstrdup(look->words);
    const char *const labels[] = {in_full, look->words, delay_kind_names[stint->kind]};

    draw_fill(block, look->style, look->glyph);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const int spare = block.width - cells_of(labels[i]) - 2;

        if (spare >= 2) {
            draw_format(block, spare / 2, 0, look->style, " %s ", labels[i]);
            break;
        }
    }
    free(in_full);
}

static void draw_lane(const struct late_cycle_row *cycle, const char *thread, struct axis axis,
                      struct area line)
{
    for (int x = 0, end; x < axis.width; x = end) {
        const struct stint_row *stint = stint_at(cycle, thread, axis, x);

        for (end = x + 1; end < axis.width && stint_at(cycle, thread, axis, end) == stint;)
            end++;
        if (stint)
            draw_stint(stint, area_part(line, x, 0, end - x, 1));
    }
}

static void underline(const struct stint_row *stint, struct axis axis, struct area line)
{
    const int from = cell_of(axis, stint->start_ms);
    const int end = (int)lround(place_of(axis, stint->start_ms + stint->length_ms));

    draw_fill(area_part(line, from, 0, int_max(1, end - from), 1), STYLE_ACCENT, U'▔');
}

/* Each lane has a line beneath it, which marks the selected stint. Returns the lines taken. */
static int draw_lanes(struct cycle_view *shown, struct area area)
{
    const struct stint_row *selected = grid_selected(&shown->grid);
    int name_width = 0, y = 1;

    for (size_t i = 0; i < shown->lanes.count; i++)
        name_width =
            int_max(name_width, cells_of(shown->lanes.items[i] ? shown->lanes.items[i] : "?"));

    const struct area names = area_take_left(&area, int_min(name_width, WIDEST_NAME) + 2);
    const struct axis axis = axis_of(&shown->cycle, area.width - 1);
    if (axis.width <= 0 || !isnormal(axis.to_ms - axis.from_ms))
        return 0;
    area_take_right(&area, 1);
    draw_scale(axis, area_line(area, 0));
    for (size_t i = 0; i < shown->lanes.count && y < area.height; i++, y += 2) {
        const char *thread = shown->lanes.items[i];

        draw_text(area_part(names, 1, y, names.width - 2, 1), 0, 0, STYLE_BOLD,
                  thread ? thread : "?");
        draw_lane(&shown->cycle, thread, axis, area_line(area, y));
        if (selected && text_equal(selected->thread, thread))
            underline(selected, axis, area_line(area, y + 1));
    }
    return int_min(y, area.height);
}

static int draw_account(const struct late_cycle_row *cycle, struct area area)
{
    struct facts facts = {area};
    char text[NUMBER_TEXT_SIZE];

    facts_add_text(&facts, "Cause", cycle->text, 3);
    facts_begin(&facts, "Late by");
    facts_add(&facts, "", STYLE_BAD, "%s%s", cycle->estimate ? "about " : "",
              number_duration(text, cycle->delay_ms, DURATION_CELLS));
    for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++)
        if (late_cycle_has_part(cycle, kind))
            facts_add(&facts, "", delay_looks[kind].style, "%s %s",
                      number_duration(text, cycle->part_ms[kind], DURATION_CELLS),
                      delay_looks[kind].words);
    if (cycle->period_ms > 0) {
        facts_begin(&facts, "Period");
        facts_add(&facts, "", STYLE_PLAIN, "%s",
                  number_duration(text, cycle->period_ms, DURATION_CELLS));
    }
    return facts_height(&facts);
}

static void draw(struct view *view, struct area area)
{
    struct cycle_view *shown = (struct cycle_view *)view;
    const struct area rule = area_take_top(&area, 1);
    char time[TIME_TEXT_SIZE];

    draw_format(rule, draw_rule(rule, STYLE_ACCENT, "Late cycle"), 0, STYLE_ACCENT, "of %s at %s ",
                shown->stage ? shown->stage : "?", time_format_local(time, shown->cycle.time));
    area_take_top(&area, draw_account(&shown->cycle, area) + 1);
    if (shown->cycle.stints.count == 0) {
        draw_wrapped(area_part(area, 1, 0, area.width - 2, area.height), 0, STYLE_PLAIN,
                     "This stall was seen only in samples, so it has no timeline. That takes the "
                     "kernel's switch records: run pipetop as root, without --cycles off.");
        return;
    }
    area_take_top(&area, draw_lanes(shown, area_part(area, 0, 0, area.width, area.height * 2 / 3)));
    grid_draw_titled(&shown->grid, area, "Its longest stints", true);
}

static void draw_cell(const struct grid *grid, struct grid_cell cell)
{
    const struct stint_row *stint = cell.row;

    (void)grid;
    if (cell.column->type == COLUMN_ENUM)
        cell.style = delay_looks[stint->kind].style;
    grid_draw_cell(cell);
}

static struct grid *grid_of(struct view *view)
{
    struct cycle_view *shown = (struct cycle_view *)view;

    return shown->cycle.stints.count > 0 ? &shown->grid : NULL;
}

static void destroy(struct view *view)
{
    struct cycle_view *shown = (struct cycle_view *)view;

    grid_free(&shown->grid);
    arena_free(&shown->arena);
    free(shown);
}

/* The threads get their lanes in the order in which they first appear. */
static void list_lanes(struct cycle_view *shown)
{
    for (size_t i = 0; i < shown->cycle.stints.count; i++) {
        const char *thread = shown->cycle.stints.items[i].thread;
        size_t lane = 0;

        while (lane < shown->lanes.count && !text_equal(shown->lanes.items[lane], thread))
            lane++;
        if (lane == shown->lanes.count)
            *arena_push(&shown->arena, &shown->lanes) = thread;
    }
}

static void select_longest(struct cycle_view *shown)
{
    const struct stint_row *longest = shown->cycle.stints.items;

    for (size_t i = 1; i < shown->cycle.stints.count; i++)
        if (shown->cycle.stints.items[i].length_ms > longest->length_ms)
            longest = &shown->cycle.stints.items[i];
    if (shown->cycle.stints.count > 0)
        grid_select(&shown->grid, longest);
}

struct view *cycle_view_create(const char *stage, const struct late_cycle_row *cycle)
{
    static const struct view_ops ops = {.draw = draw, .grid = grid_of, .destroy = destroy};
    static const struct grid_ops grid_ops = {.draw_cell = draw_cell, .hides_blank = true};
    struct cycle_view *shown = xmalloc(sizeof *shown);

    *shown = (struct cycle_view){{&ops}, .cycle = *cycle};
    shown->stage = arena_strdup(&shown->arena, stage);
    table_own_row(&late_cycle_table, &shown->cycle, &shown->arena);
    /* A file may hold any number. */
    shown->cycle.stints.count = size_min(shown->cycle.stints.count, STINT_LIMIT);
    list_lanes(shown);
    grid_init(&shown->grid, &stint_table, &grid_ops, NULL);
    grid_set_rows(&shown->grid, ROWS_OF(shown->cycle.stints));
    select_longest(shown);
    return &shown->view;
}
