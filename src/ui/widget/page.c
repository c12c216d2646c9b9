#include "ui/widget/page.h"

#include <limits.h>

#include "base/arena.h"

enum {
    TERM_WIDTH = 16,
    KEYS_WIDTH = 10,
    KEY_COLUMN_WIDTH = 39,
    COLUMN_WIDTH = 80,
    SIDEWAYS_STEP = 20,
};

struct paragraph {
    const char *term; /* NULL for none */
    const char *text;
    enum style style;
    bool is_key;
};

struct page {
    struct view view;
    char *title;
    ARRAY(struct paragraph) paragraphs;
    int top, visible; /* lines */
    int left, width;  /* cells; the width is 0 where lines wrap */
    struct arena arena;
    void (*refresh)(struct page *page, void *context);
    void *context;
};

static const struct view_ops page_ops;

struct page *page_create(const char *title)
{
    struct page *page = xcalloc(1, sizeof *page);

    page->view.ops = &page_ops;
    page->title = xstrdup(title);
    return page;
}

static void add(struct page *page, const char *term, const char *text, size_t length,
                enum style style)
{
    const struct paragraph paragraph = {arena_strdup(&page->arena, term),
                                        arena_strndup(&page->arena, text, length), style};

    *arena_push(&page->arena, &page->paragraphs) = paragraph;
}

void page_add_heading(struct page *page, const char *text)
{
    if (page->paragraphs.count > 0)
        add(page, NULL, "", 0, STYLE_PLAIN);
    add(page, NULL, text, strlen(text), STYLE_BOLD);
}

void page_add_term(struct page *page, const char *term, const char *meaning)
{
    add(page, term, meaning, strlen(meaning), STYLE_PLAIN);
}

void page_add_key(struct page *page, const char *keys, const char *meaning)
{
    page_add_term(page, keys, meaning);
    page->paragraphs.items[page->paragraphs.count - 1].is_key = true;
}

void page_follow(struct page *page, void (*refresh)(struct page *page, void *context),
                 void *context)
{
    page->refresh = refresh;
    page->context = context;
}

void page_clear(struct page *page)
{
    arena_free(&page->arena);
    memset(&page->paragraphs, 0, sizeof page->paragraphs);
}

void page_add_text(struct page *page, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        add(page, NULL, text, length, STYLE_PLAIN);
    }
}

struct view *page_view(struct page *page)
{
    return &page->view;
}

struct view *page_of_tables(const char *title, const char *text)
{
    struct page *page = page_create(title);

    page_add_text(page, text);
    for (size_t i = 0; i < page->paragraphs.count; i++)
        page->width = int_max(page->width, cells_of(page->paragraphs.items[i].text));
    return &page->view;
}

bool page_has_title(const struct view *view, const char *title)
{
    return view->ops == &page_ops && strcmp(((const struct page *)view)->title, title) == 0;
}

/* These return the lines that they need. */

static int draw_paragraph(const struct paragraph *paragraph, struct area area, int y)
{
    const int term_width = int_min(paragraph->is_key ? KEYS_WIDTH : TERM_WIDTH, area.width / 2);

    if (paragraph->term)
        draw_text(area_take_left(&area, term_width), !paragraph->is_key, y, STYLE_ACCENT,
                  paragraph->term);
    return draw_wrapped(area, y, paragraph->style, paragraph->text);
}

static int draw_keys(const struct paragraph *keys, size_t count, struct area area, int y)
{
    const int columns = int_max(1, area.width / KEY_COLUMN_WIDTH), width = area.width / columns;
    const size_t each = (count + (size_t)columns - 1) / (size_t)columns;
    int tallest = 0, lines = 0;

    for (size_t i = 0; i < count; i++) {
        lines = i % each ? lines : 0;
        lines += draw_paragraph(&keys[i],
                                area_part(area, (int)(i / each) * width, 0, width - 1, area.height),
                                y + lines);
        tallest = int_max(tallest, lines);
    }
    return tallest;
}

/* Draws the lines from `top` on. */
static int draw_column(const struct page *page, struct area area, int top)
{
    const struct paragraph *paragraphs = page->paragraphs.items;
    int y = -top;

    area_take_left(&area, 1);
    for (size_t i = 0; i < page->paragraphs.count;) {
        size_t keys = 0;

        while (i + keys < page->paragraphs.count && paragraphs[i + keys].is_key)
            keys++;
        y += keys ? draw_keys(&paragraphs[i], keys, area, y)
                  : draw_paragraph(&paragraphs[i], area, y);
        i += keys ? keys : 1;
    }
    return y + top;
}

/* These two draw what is in view, and return how many lines there are in all. */

static int draw_in_columns(struct page *page, struct area area)
{
    const bool overflows = draw_column(page, area_part(area, 0, 0, area.width, 0), 0) > area.height;
    const int columns = overflows ? int_max(1, area.width / COLUMN_WIDTH) : 1;
    const int width = area.width / columns;
    const int lines = draw_column(page, area_part(area, 0, 0, width, 0), 0);

    page->visible = area.height * columns;
    page->top = int_clamp(page->top, 0, lines - page->visible);
    for (int i = 0; i < columns; i++)
        draw_column(page, area_take_left(&area, width), page->top + i * area.height);
    return lines;
}

static int draw_unwrapped(struct page *page, struct area area)
{
    const int lines = (int)page->paragraphs.count;

    area_take_left(&area, 1);
    page->visible = area.height;
    page->top = int_clamp(page->top, 0, lines - page->visible);
    page->left = int_clamp(page->left, 0, page->width - area.width);
    for (int y = 0; y < area.height && page->top + y < lines; y++)
        draw_text(area, -page->left, y, STYLE_PLAIN, page->paragraphs.items[page->top + y].text);
    return lines;
}

static bool is_unwrapped(struct view *view)
{
    return ((const struct page *)view)->width > 0;
}

static void draw(struct view *view, struct area area)
{
    struct page *page = (struct page *)view;

    if (page->refresh)
        page->refresh(page, page->context);

    const struct area rule = area_take_top(&area, 1);
    const int lines = is_unwrapped(view) ? draw_unwrapped(page, area) : draw_in_columns(page, area);
    const int x = draw_rule(rule, STYLE_ACCENT, page->title);

    if (lines > page->visible)
        draw_format(rule, x + 1, 0, STYLE_DIM, " lines %d-%d of %d ", page->top + 1,
                    page->top + page->visible, lines);
}

static void destroy(struct view *view)
{
    struct page *page = (struct page *)view;

    arena_free(&page->arena);
    free(page->title);
    free(page->context);
    free(page);
}

static void scroll(struct view *view, int lines)
{
    struct page *page = (struct page *)view;

    page->top = int_clamp(page->top + lines, 0, INT_MAX / 2);
}

static void turn(struct view *view, int pages)
{
    scroll(view, pages * int_max(1, ((struct page *)view)->visible - 1));
}

static void shift(struct view *view, int cells)
{
    struct page *page = (struct page *)view;

    page->left = int_clamp(page->left + cells, 0, page->width);
}

static const struct binding bindings[] = {
    {{K_UP, 'k'}, NULL, "scroll up", .act_with = scroll, -1},
    {{K_DOWN, 'j'}, "scroll", "scroll down", .act_with = scroll, 1, .priority = 2},
    {{K_LEFT}, NULL, "scroll left", .act_with = shift, -SIDEWAYS_STEP, is_unwrapped},
    {{K_RIGHT}, "sideways", "scroll right", .act_with = shift, SIDEWAYS_STEP, is_unwrapped, 1},
    {{K_PAGE_UP}, NULL, "the page before", .act_with = turn, -1},
    {{K_PAGE_DOWN, ' '}, "page", "the next page", .act_with = turn, 1, .priority = 1},
    {{K_HOME}, NULL, "the start", .act_with = scroll, -INT_MAX / 2},
    {{K_END}, NULL, "the end", .act_with = scroll, INT_MAX / 2},
};

const struct keymap page_keymap = KEYMAP("Text", bindings);

static const struct view_ops page_ops = {
    .keymaps = {&page_keymap}, .draw = draw, .destroy = destroy};
