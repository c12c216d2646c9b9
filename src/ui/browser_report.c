#include "ui/browser_report.h"

#include <limits.h>

#include "base/arena.h"

enum {
    SIDEWAYS_STEP = 20,
    FAR = INT_MAX / 2,
};

struct report {
    struct view view;
    const char *title;
    ARRAY(const char *) lines;
    int width;
    int left, top, page;
    struct arena arena;
};

static void draw(struct view *view, struct area area)
{
    struct report *report = (struct report *)view;
    const struct area rule = area_take_top(&area, 1);
    const int count = (int)report->lines.count;

    area_take_left(&area, 1);
    report->page = int_max(1, area.height - 1);
    report->top = int_clamp(report->top, 0, count - area.height);
    report->left = int_clamp(report->left, 0, report->width - area.width);
    for (int y = 0; y < area.height && report->top + y < count; y++)
        draw_text(area, -report->left, y, STYLE_PLAIN, report->lines.items[report->top + y]);

    const int x = draw_rule(rule, STYLE_ACCENT, report->title);
    if (count > area.height)
        draw_format(rule, x + 1, 0, STYLE_DIM, " %d-%d of %d ", report->top + 1,
                    report->top + area.height, count);
}

static void destroy(struct view *view)
{
    arena_free(&((struct report *)view)->arena);
    free(view);
}

static void scroll(struct view *view, int lines)
{
    struct report *report = (struct report *)view;

    report->top = int_clamp(report->top + lines, 0, (int)report->lines.count);
}

static void turn(struct view *view, int pages)
{
    scroll(view, pages * ((struct report *)view)->page);
}

static void shift(struct view *view, int cells)
{
    struct report *report = (struct report *)view;

    report->left = int_clamp(report->left + cells, 0, report->width);
}

static const struct binding bindings[] = {
    {{K_UP, 'k'}, NULL, "scroll up", .act_with = scroll, -1},
    {{K_DOWN, 'j'}, "scroll", "scroll down", .act_with = scroll, 1, .priority = 2},
    {{K_LEFT}, NULL, "scroll left", .act_with = shift, -SIDEWAYS_STEP},
    {{K_RIGHT}, "sideways", "scroll right", .act_with = shift, SIDEWAYS_STEP, .priority = 1},
    {{K_PAGE_UP}, NULL, "the page before", .act_with = turn, -1},
    {{K_PAGE_DOWN, ' '}, "page", "the next page", .act_with = turn, 1, .priority = 1},
    {{K_HOME}, NULL, "the start", .act_with = scroll, -FAR},
    {{K_END}, NULL, "the end", .act_with = scroll, FAR},
};

const struct keymap browser_report_keymap = KEYMAP("Statistics and comparisons", bindings);

struct view *browser_report_create(const char *title, const char *text)
{
    static const struct view_ops ops = {
        .keymaps = {&browser_report_keymap}, .draw = draw, .destroy = destroy};
    struct report *report = xcalloc(1, sizeof *report);

    report->view.ops = &ops;
    report->title = arena_strdup(&report->arena, title);
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        const char *line = arena_strndup(&report->arena, text, length);

        *arena_push(&report->arena, &report->lines) = line;
        report->width = int_max(report->width, cells_of(line));
    }
    return &report->view;
}
