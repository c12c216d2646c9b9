#include "ui/dashboard/watching.h"

#include "base/text.h"
#include "output/columns/columns.h"

bool watching_is_possible(struct view *view)
{
    return session_watchlist(view->player->session) != NULL;
}

static const struct process_row *process_behind(const struct frame *frame, struct pick pick)
{
    if (pick.table == &stage_table)
        return frame_find_process(frame, ((const struct stage_row *)pick.row)->pid);
    if (pick.table == &service_table)
        return frame_find_process(frame, ((const struct service_row *)pick.row)->publisher_pid);
    return pick.table == &process_table ? pick.row : NULL;
}

/* A process that is down has only its name left. */
static const struct watch *watch_of(const struct watchlist *list, const struct process_row *process)
{
    for (size_t i = 0; i < list->watches.count && process->awaited; i++)
        if (!list->watches.items[i].running &&
            text_equal(watch_name(&list->watches.items[i]), process->awaited))
            return &list->watches.items[i];
    return watchlist_find(list, process->pid);
}

static void watch(struct view *view, struct watchlist *list, const struct process_row *process)
{
    const char *name = process->name ? process->name : "it";
    size_t named = 0;

    for (size_t i = 0; i < list->watches.count; i++)
        named += list->watches.items[i].origin == WATCH_EXPLICIT;
    if (view->player->mode != PLAYER_FOLLOWING) {
        view_complain(view, "cannot watch %s: this is the past; z returns to the present", name);
    } else if (named >= TARGETS_PER_POLL_LIMIT || list->watches.count >= WATCH_LIMIT) {
        view_complain(view, "cannot watch %s: %zu processes are watched already", name,
                      list->watches.count);
    } else {
        watchlist_add(list, WATCH_EXPLICIT, process->pid);
        view_notify(view, "watching %s (%d); p on its row lets it go", name, process->pid);
        player_hurry(view->player);
    }
}

void watching_toggle(struct view *view, struct pick pick)
{
    struct watchlist *list = session_watchlist(view->player->session);
    const struct process_row *process = process_behind(view->player->frame, pick);
    const struct watch *known = process ? watch_of(list, process) : NULL;
    const char *name = process && process->name ? process->name : "it";

    if (!process || (!known && process->pid <= 0)) {
        view_complain(view, "cannot watch this row: no process here is behind it");
    } else if (!known) {
        watch(view, list, process);
    } else if (known->origin != WATCH_EXPLICIT || known->asked) {
        view_notify(view, "%s stays watched: %s", name,
                    known->asked ? "--pid names it" : "it is part of the pipeline");
    } else {
        view_notify(view, "let %s go", name);
        watchlist_remove(list, WATCH_EXPLICIT, known->pid);
        player_hurry(view->player);
    }
}

void watching_begin(struct view *view, struct pick pick)
{
    const struct frame *frame = view->player->frame;
    struct watchlist *list = session_watchlist(view->player->session);
    const bool is_candidate = list && pick.row && view->player->mode == PLAYER_FOLLOWING &&
                              (pick.table == &process_table ||
                               (pick.table == &stage_table && !frame_has_watched_process(frame)));
    const struct process_row *process = is_candidate ? process_behind(frame, pick) : NULL;

    if (process && process->pid > 0 && !process->watched && !watch_of(list, process))
        watch(view, list, process);
}
