#include "ui/browser/browser_view.h"

#include "base/text.h"
#include "ui/browser/browser.h"

static struct browser *browser_of(struct view *view)
{
    return (struct browser *)view;
}

static const struct folder_row *selected(struct view *view)
{
    return grid_selected(&browser_of(view)->grid);
}

/* NULL if `path` is, or if no such file is listed. */
static const struct folder_row *find_row(const struct browser *browser, const char *path)
{
    for (size_t i = 0; path && i < browser->list.rows.count; i++)
        if (strcmp(browser->list.rows.items[i].path, path) == 0)
            return &browser->list.rows.items[i];
    return NULL;
}

static void draw_mark(const struct grid *grid, struct area cell, const void *row)
{
    const struct browser *browser = grid->context;

    for (size_t i = 0; i < MARK_LIMIT; i++)
        if (text_equal(browser->marks[i], ((const struct folder_row *)row)->path))
            draw_char(cell, 0, 0, STYLE_ACCENT, U'●');
}

static void draw_progress(const struct browser *browser, struct area line)
{
    const struct folder_list *list = &browser->list;
    int x = 1;

    if (browser->activity)
        x = draw_format(line, x, 0, STYLE_ACCENT, "%s…  ", browser->activity);
    x = draw_format(line, x, 0, STYLE_DIM, "%zu found%s", list->rows.count,
                    worker_backlog(browser->scanner) ? " so far…" : "");
    if (list->unreadable > 0)
        x = draw_format(line, x, 0, STYLE_WARNING, "  %zu unreadable", list->unreadable);
    if (list->truncated)
        draw_format(line, x, 0, STYLE_WARNING, "  only the first %d entries were looked at",
                    FOLDER_ENTRY_LIMIT);
}

static void draw(struct view *view, struct area area)
{
    struct browser *browser = browser_of(view);
    char *title = xformat("Files in %s", browser->dir);

    draw_progress(browser, area_take_bottom(&area, area.height > 4));
    grid_draw_titled(&browser->grid, area, title, true);
    free(title);
    area_take_left(&area, 1);
    if (browser->scan_failure.text[0])
        draw_wrapped(area, 2, STYLE_BAD, browser->scan_failure.text);
    else if (browser->list.rows.count == 0 && worker_backlog(browser->scanner) == 0)
        draw_wrapped(area, 2, STYLE_DIM,
                     "No captures, crash dumps, logs or traces here. On the live screen, s saves a "
                     "capture and r records a trace.");
}

static struct grid *focused_grid(struct view *view)
{
    return &browser_of(view)->grid;
}

static void wait_for_work(struct view *view, struct waitset *set)
{
    worker_wait(browser_of(view)->scanner, set);
    worker_wait(browser_of(view)->file_worker, set);
}

static bool collect_work(struct view *view, const struct waitset *set)
{
    struct browser *browser = browser_of(view);
    const bool busy = worker_backlog(browser->scanner) + worker_backlog(browser->file_worker) > 0;

    (void)set;
    worker_collect(browser->scanner);
    worker_collect(browser->file_worker);
    return busy;
}

static void destroy(struct view *view)
{
    struct browser *browser = browser_of(view);

    worker_destroy(browser->scanner);
    worker_destroy(browser->file_worker);
    grid_free(&browser->grid);
    folder_list_free(&browser->list);
    for (size_t i = 0; i < MARK_LIMIT; i++)
        free(browser->marks[i]);
    free(browser->path_to_delete);
    free(browser->dir);
    free(browser);
}

static bool has_selection(struct view *view)
{
    return selected(view) != NULL;
}

static bool has_file(struct view *view)
{
    return selected(view) && selected(view)->kind != FILE_FOLDER;
}

static void open_selected(struct view *view)
{
    struct browser *browser = browser_of(view);
    const struct folder_row *row = selected(view);

    if (row->kind == FILE_FOLDER)
        view_open(view, browser_view_create(browser->config, row->path));
    else
        browser_start_job(browser,
                          row->kind == FILE_TRACE ? FILE_JOB_OPEN_TRACE : FILE_JOB_OPEN_SESSION,
                          row, NULL);
}

static void describe_selected(struct view *view)
{
    browser_start_job(browser_of(view), FILE_JOB_DESCRIBE, selected(view), NULL);
}

/* A third mark pushes the oldest out. */
static void toggle_mark(struct view *view)
{
    char **marks = browser_of(view)->marks;
    const char *path = selected(view)->path;

    if (text_equal(marks[0], path)) {
        text_replace(&marks[0], marks[1]);
        text_replace(&marks[1], NULL);
    } else if (text_equal(marks[1], path)) {
        text_replace(&marks[1], NULL);
    } else {
        text_replace(&marks[1], marks[0]);
        text_replace(&marks[0], path);
    }
    grid_move(&browser_of(view)->grid, 1);
}

static void compare_marked(struct view *view)
{
    struct browser *browser = browser_of(view);
    const struct folder_row *first = find_row(browser, browser->marks[1]);
    const struct folder_row *second = find_row(browser, browser->marks[0]);

    if (!first)
        first = selected(view);
    if (!second)
        second = selected(view);
    if (first == second)
        view_complain(view, "mark two files with Space, and then compare them");
    else if (first->time <= second->time)
        browser_start_job(browser, FILE_JOB_COMPARE, first, second);
    else
        browser_start_job(browser, FILE_JOB_COMPARE, second, first);
}

static bool has_compressed_file(struct view *view)
{
    return selected(view) && selected(view)->compression;
}

static void unzip_selected(struct view *view)
{
    browser_start_job(browser_of(view), FILE_JOB_UNZIP, selected(view), NULL);
}

/* The file that the question named, wherever the cursor has gone since. */
static void remove_confirmed(struct view *view)
{
    struct browser *browser = browser_of(view);
    const struct folder_row *row = find_row(browser, browser->path_to_delete);

    if (row)
        browser_start_job(browser, FILE_JOB_REMOVE, row, NULL);
}

static void ask_to_remove(struct view *view)
{
    const struct folder_row *row = selected(view);

    if (row->is_folder) {
        view_complain(view, "%s is a folder, and pipetop removes only single files", row->name);
        return;
    }
    text_replace(&browser_of(view)->path_to_delete, row->path);
    view_confirm(view, remove_confirmed, "Remove %s?", row->name);
}

static void rescan(struct view *view)
{
    browser_scan(browser_of(view));
}

static const struct binding bindings[] = {
    {{K_ENTER}, "open", "open the file or folder", open_selected, .applies = has_selection},
    {{'s'}, "stats", "show its statistics", describe_selected, .applies = has_file, .priority = 1},
    {{' ', 'm'},
     "mark",
     "mark it for comparing, or take the mark off",
     toggle_mark,
     .applies = has_file,
     .priority = 1},
    {{'c'},
     "compare",
     "compare the two marked, or the marked with the selected; the older is before",
     compare_marked,
     .applies = has_file,
     .priority = 1},
    {{'u'},
     "unzip",
     "write a plain copy beside it",
     unzip_selected,
     .applies = has_compressed_file,
     .priority = 1},
    {{'d', K_DELETE},
     "remove",
     "remove it, after a confirmation",
     ask_to_remove,
     .applies = has_selection,
     .priority = 2},
    {{'r', K_F5}, "refresh", "read the folder again", rescan, .priority = 5},
};

const struct keymap browser_keymap = KEYMAP("Files", bindings);

struct view *browser_view_create(const struct session_config *config, const char *dir)
{
    static const struct grid_ops grid_ops = {.extras = {{"", "compression", 1, 1, 0, draw_mark}}};
    static const struct view_ops ops = {.keymaps = {&browser_keymap},
                                        .draw = draw,
                                        .grid = focused_grid,
                                        .wait = wait_for_work,
                                        .wake = collect_work,
                                        .destroy = destroy};
    struct browser *browser = xmalloc(sizeof *browser);

    *browser = (struct browser){{&ops}, config, xstrdup(dir), .file_worker = worker_create()};
    browser->dashboard = (struct dashboard_setup){
        .config = config, .owns_session = true, .browse = browser_view_create};
    grid_init(&browser->grid, &folder_table, &grid_ops, browser);
    browser_scan(browser);
    return &browser->view;
}
