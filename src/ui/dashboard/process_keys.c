/* The keys for the processes. Most work from any pane. */
#include "ui/dashboard/dashboard_state.h"
#include "ui/dashboard/watching.h"

/* The effect of a key must not be out of sight. */
static struct process_pane *reveal_processes(struct view *view)
{
    struct panes *panes = panes_of(view);

    if (panes_processes(panes)->grid.height == 0)
        panes->focus = pane_of(&process_table);
    return panes_processes(panes);
}

static void sort_by_cpu(struct view *view)
{
    grid_sort_by(&reveal_processes(view)->grid, table_column(&process_table, "cpuPercent"));
}

static void sort_by_memory(struct view *view)
{
    grid_sort_by(&reveal_processes(view)->grid, table_column(&process_table, "rssMiB"));
}

static void toggle_tree(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);

    pane->choice.tree = !pane->choice.tree;
    process_pane_choose(pane, pane->choice);
}

static void toggle_threads(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);
    struct attention *attention = session_attention(view->player->session);

    pane->choice.threads = !pane->choice.threads;
    process_pane_choose(pane, pane->choice);
    if (attention && pane->choice.threads) {
        attention->threads = true;
        player_hurry(view->player);
    }
}

static void toggle_kernel(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);

    pane->choice.hides_kernel = !pane->choice.hides_kernel;
    process_pane_choose(pane, pane->choice);
}

static void set_user(struct view *view, const char *name)
{
    struct process_pane *pane = reveal_processes(view);

    pane->choice.user = name;
    process_pane_choose(pane, pane->choice);
    grid_unselect(&pane->grid);
}

/* It offers the user of the selected process, unless one is chosen already. */
static void ask_for_user(struct view *view)
{
    struct process_pane *pane = reveal_processes(view);
    const struct process_row *row = pane->choice.user ? NULL : grid_selected(&pane->grid);

    view_ask(view, &(struct question){"User, or nothing for all", row ? row->user : NULL,
                                      .answered = set_user});
}

static bool is_in_tree(struct view *view)
{
    return panes_of(view)->focus == pane_of(&process_table) &&
           panes_processes(panes_of(view))->choice.tree;
}

static void fold(struct view *view)
{
    process_pane_fold(panes_processes(panes_of(view)));
}

static void fold_all(struct view *view)
{
    process_pane_fold_all(panes_processes(panes_of(view)));
}

static void toggle_watch(struct view *view)
{
    struct panes *panes = panes_of(view);
    struct grid *grid = panes_grid(panes, panes->focus);

    /* Watching moves the row, and the cursor is to go with it. */
    grid_move(grid, 0);
    watching_toggle(view, panes_selected(panes));
}

static void refuse_to_signal(struct view *view)
{
    const struct pick pick = panes_selected(panes_of(view));
    const struct process_row *row = pick.table == &process_table ? pick.row : NULL;

    if (row && row->pid > 0 && watching_is_possible(view))
        view_notify(view, "pipetop sends no signals; in a shell, use: kill %d", row->pid);
    else
        view_notify(view, "pipetop sends no signals: it never disturbs what it watches");
}

static bool can_save_defaults(struct view *view)
{
    return ((const struct dashboard *)view)->save_defaults != NULL;
}

static void list_chosen_columns(const struct grid *grid, struct strbuf *list)
{
    for (size_t i = 0; i < process_table.column_count; i++) {
        const struct column *column = &process_table.columns[i];
        const enum column_choice choice = grid->columns[i].choice;

        if (choice == CHOICE_SHOWN || (choice == CHOICE_HIDDEN && !column->optional))
            strbuf_format(list, "%s%s%s", list->length ? "," : "",
                          choice == CHOICE_HIDDEN ? "-" : "", column->key);
    }
}

static void save_defaults(struct view *view)
{
    const struct process_pane *pane = panes_processes(panes_of(view));
    const struct column *sorted = pane->grid.ordering.column;
    char *sort = sorted ? xformat("%s.%s", process_table.key, sorted->key) : NULL;
    struct process_choice choice = pane->choice;
    struct strbuf columns = {0};
    struct error error;

    list_chosen_columns(&pane->grid, &columns);
    choice.columns = columns.data;

    char *path = ((const struct dashboard *)view)->save_defaults(&choice, sort, &error);
    if (path)
        view_notify(view, "saved the defaults in %s", path);
    else
        view_complain(view, "%s", error.text);
    free(path);
    free(sort);
    strbuf_free(&columns);
}

static void offer_to_save_defaults(struct view *view)
{
    view_confirm(view, save_defaults, "Always start with the processes listed this way?");
}

static const struct binding bindings[] = {
    {{'p'},
     "watch",
     "watch a process, or let go",
     toggle_watch,
     .applies = watching_is_possible,
     1},
    {{'P'}, "cpu", "sort by CPU, or by memory", sort_by_cpu, .priority = 2},
    {{'M'}, "rss", .act = sort_by_memory, .priority = 2},
    {{'t', K_F5}, "tree", "processes as a tree, or not", toggle_tree, .priority = 8},
    {{'-'}, "fold", "fold a branch, or all", fold, .applies = is_in_tree, 1},
    {{'*'}, .act = fold_all, .applies = is_in_tree},
    {{'H'}, "threads", "show threads, or not", toggle_threads, .priority = 8},
    {{'K'}, NULL, "hide kernel threads, or not", toggle_kernel},
    {{'u'}, NULL, "only one user's processes", ask_for_user},
    {{'D'},
     NULL,
     "save these as the default",
     offer_to_save_defaults,
     .applies = can_save_defaults},
    {{K_F9}, NULL, "nothing: no signal is sent", refuse_to_signal, .is_unlisted = true},
};

const struct keymap process_keymap = KEYMAP("Processes", bindings);
