#include "ui/widget/help.h"

#include "base/text.h"
#include "ui/widget/grid.h"
#include "ui/widget/page.h"
#include "ui/widget/stack.h"

enum {
    HINT_LIMIT = 48,
    HINT_GAP = 2
};

static const char help_title[] = "Help";

struct keymaps {
    const struct keymap *items[VIEW_KEYMAP_LIMIT + 2];
    size_t count;
};

struct hint {
    const struct binding *binding;
    char key[16];
};

static bool has_view_below(struct view *view)
{
    return view != view->stack->views.items[0];
}

static void repaint(struct view *view)
{
    view->stack->wants_repaint = true;
}

static void quit(struct view *view)
{
    view_close(view->stack->views.items[0]);
}

static void help_toggle(struct view *view);

static const struct binding general_bindings[] = {
    {{K_ESCAPE}, "back", "back to the view below", view_close, .applies = has_view_below},
    {{'?', 'h', K_F1}, "help", "show or hide the help", help_toggle, .is_unlisted = true},
    {{CONTROL('L')}, NULL, "draw the screen afresh", repaint, .is_unlisted = true},
    {{'q', K_F10}, "quit", "quit", quit},
};

const struct keymap general_keymap = KEYMAP("Everywhere", general_bindings);

static struct grid *grid_of(struct view *view)
{
    return view->ops->grid ? view->ops->grid(view) : NULL;
}

static struct keymaps keymaps_of(struct view *view)
{
    struct keymaps keymaps = {0};

    for (size_t i = 0; i < VIEW_KEYMAP_LIMIT && view->ops->keymaps[i]; i++)
        keymaps.items[keymaps.count++] = view->ops->keymaps[i];
    if (grid_of(view))
        keymaps.items[keymaps.count++] = &grid_keymap;
    keymaps.items[keymaps.count++] = &general_keymap;
    return keymaps;
}

const struct binding *view_binding(struct view *view, int key)
{
    const struct keymaps keymaps = keymaps_of(view);
    const struct binding *binding = NULL;

    for (size_t i = 0; i < keymaps.count && !binding; i++)
        binding = keymap_find(keymaps.items[i], view, key);
    return binding;
}

static size_t gather_hints(struct view *view, struct hint hints[HINT_LIMIT])
{
    const struct keymaps keymaps = keymaps_of(view);
    struct strbuf name = {0};
    size_t count = 0;

    for (size_t i = 0; i < keymaps.count; i++) {
        for (size_t b = 0; b < keymaps.items[i]->count && count < HINT_LIMIT; b++) {
            const struct binding *binding = &keymaps.items[i]->bindings[b];

            if (!binding->hint || view_binding(view, binding->keys[0]) != binding)
                continue;
            strbuf_clear(&name);
            key_add_name(&name, binding->keys[0]);
            hints[count].binding = binding;
            text_copy(hints[count++].key, sizeof hints->key, name.data);
        }
    }
    strbuf_free(&name);
    return count;
}

static int hint_width(const struct hint *hint)
{
    return cells_of(hint->key) + 1 + cells_of(hint->binding->hint) + HINT_GAP;
}

/* Among equals the first goes, so that help and quit, which come last, stay longest. */
static size_t fit_hints(struct hint *hints, size_t count, int room)
{
    int width = 1 - HINT_GAP;

    for (size_t i = 0; i < count; i++)
        width += hint_width(&hints[i]);
    while (count > 0 && width > room) {
        size_t worst = 0;

        for (size_t i = 1; i < count; i++)
            if (hints[i].binding->priority > hints[worst].binding->priority)
                worst = i;
        width -= hint_width(&hints[worst]);
        memmove(&hints[worst], &hints[worst + 1], (--count - worst) * sizeof *hints);
    }
    return count;
}

void footer_draw(struct view *view, struct area area)
{
    struct hint hints[HINT_LIMIT];
    const size_t count = fit_hints(hints, gather_hints(view, hints), area.width);
    int x = 1;

    for (size_t i = 0; i < count; i++) {
        x = draw_text(area, x, 0, STYLE_ACCENT, hints[i].key) + 1;
        x = draw_text(area, x, 0, STYLE_PLAIN, hints[i].binding->hint) + HINT_GAP;
    }
}

/* Of each binding only the first key that reaches it just now; the manual has the others. */
static void add_key_in_effect(struct view *view, const struct binding *binding,
                              struct strbuf *names)
{
    size_t k = 0;

    while (k < COUNT_OF(binding->keys) && view_binding(view, binding->keys[k]) != binding)
        k++;
    if (k == COUNT_OF(binding->keys) || binding->is_unlisted)
        return;
    strbuf_add_text(names, names->length ? " " : "");
    if (binding->run)
        binding_add_names(binding, names);
    else
        key_add_name(names, binding->keys[k]);
}

static void explain_keys(struct page *page, struct view *view, const struct keymap *keymap)
{
    struct strbuf names = {0};

    for (size_t i = 0; i < keymap->count;) {
        const char *help = keymap->bindings[i].help;

        strbuf_clear(&names);
        do
            add_key_in_effect(view, &keymap->bindings[i++], &names);
        while (i < keymap->count && !keymap->bindings[i].help);
        if (names.length > 0)
            page_add_key(page, names.data, help);
    }
    strbuf_free(&names);
}

static void explain_columns(struct page *page, const struct table *table)
{
    char *heading = xformat("Columns of %s", table->title ? table->title : "this table");

    page_add_heading(page, heading);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].title && table->columns[i].help)
            page_add_term(page, table->columns[i].title, table->columns[i].help);
    free(heading);
}

static void describe_views(struct page *page, const struct stack *stack, bool notes)
{
    struct strbuf text = {0};

    for (size_t i = 0; i < stack->views.count; i++) {
        struct view *view = stack->views.items[i];
        void (*add)(struct view *, struct strbuf *) =
            notes ? view->ops->add_notes : view->ops->describe;

        if (!notes && add)
            strbuf_clear(&text); /* the topmost view that has something to say is the one at hand */
        if (add)
            add(view, &text);
    }
    if (notes && text.length > 0)
        page_add_heading(page, "Just now");
    page_add_text(page, strbuf_text(&text));
    strbuf_free(&text);
}

/* Opens the help for the view, or closes the view if it is the help. */
static void help_toggle(struct view *view)
{
    if (page_has_title(view, help_title)) {
        view_close(view);
        return;
    }

    const struct keymaps keymaps = keymaps_of(view);
    struct page *page = page_create(help_title);
    describe_views(page, view->stack, false);
    for (size_t i = 0; i < keymaps.count; i++)
        explain_keys(page, view, keymaps.items[i]);
    describe_views(page, view->stack, true);
    if (grid_of(view))
        explain_columns(page, grid_of(view)->table);
    view_open(view, page_view(page));
}
