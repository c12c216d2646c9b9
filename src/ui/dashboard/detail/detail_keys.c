/* The keys of a detail. */
#include "output/columns/columns.h"
#include "ui/dashboard/detail/cycle_view.h"
#include "ui/dashboard/detail/detail_state.h"
#include "ui/dashboard/list_view.h"
#include "ui/dashboard/why_page.h"

static struct message_tree *message_of(struct view *view)
{
    return ((struct detail *)view)->message;
}

static bool is_service(struct view *view)
{
    return ((const struct detail *)view)->kind->table == &service_table;
}

static bool has_two_tables(struct view *view)
{
    return message_of(view) || detail_of(view)->cycles.rows.count > 0;
}

static bool is_on_cycle(struct view *view)
{
    return detail_of(view)->focus == ON_CYCLES && grid_selected(detail_grid(view));
}

static void open_cycle(struct view *view)
{
    view_open(view, cycle_view_create(detail_of(view)->name, grid_selected(detail_grid(view))));
}

static bool is_on_subscribers(struct view *view)
{
    return is_service(view) && detail_of(view)->focus == ON_INNER;
}

static bool is_on_number(struct view *view)
{
    return detail_of(view)->focus == ON_MESSAGE && message_tree_can_plot(message_of(view));
}

static bool is_on_branch(struct view *view)
{
    return detail_of(view)->focus == ON_MESSAGE && message_tree_can_open(message_of(view));
}

static bool is_on_text(struct view *view)
{
    return detail_of(view)->focus == ON_MESSAGE && message_tree_can_read(message_of(view));
}

static void read_text(struct view *view)
{
    view_open(view, message_tree_page(message_of(view)));
}

static void plot_field(struct view *view)
{
    message_tree_plot(message_of(view));
}

static void toggle_field(struct view *view)
{
    message_tree_toggle(message_of(view));
}

static void switch_table(struct view *view)
{
    struct detail *detail = (struct detail *)view;

    detail->focus = detail->focus != ON_INNER ? ON_INNER : detail->message ? ON_MESSAGE : ON_CYCLES;
}

static void explain_no_message(struct view *view)
{
    view_complain(view, "cannot show the message: %s", ((struct detail *)view)->no_message.text);
}

static void open_process(struct view *view, int pid)
{
    const struct process_row *process =
        pid > 0 ? frame_find_process(view->player->frame, pid) : NULL;

    if (process)
        detail_of(view)->open(view, &process_table, process);
    else
        view_notify(view, "that process is not in this frame");
}

static void open_subscriber(struct view *view)
{
    const struct subscriber_row *subscriber = grid_selected(detail_grid(view));

    if (subscriber)
        open_process(view, subscriber->pid);
}

static void open_publisher(struct view *view)
{
    const struct service_row *service = detail_of(view)->row;

    if (service)
        open_process(view, service->publisher_pid);
}

static bool is_machine(struct view *view)
{
    return ((const struct detail *)view)->kind->table == &system_table;
}

static struct rows interrupts_of(const struct frame *frame)
{
    return ROWS_OF(frame->system->interrupts);
}

static void open_interrupts(struct view *view)
{
    static const struct grid_ops ops = {.when_empty = "None has been read."};
    const struct table *table = table_column(&system_table, "interrupts")->table;

    view_open(view, list_view_create(view->player, (struct list_kind){table, &ops, interrupts_of}));
}

static void ask_why(struct view *view)
{
    const struct detail *detail = detail_of(view);

    why_page_open(view, detail->kind->table, detail->row);
}

static const struct binding bindings[] = {
    {{'w'}, "why", "ask why, over the last minute", ask_why},
    {{K_ENTER},
     "subscriber",
     "open the selected subscriber",
     open_subscriber,
     .applies = is_on_subscribers,
     3},
    {{K_ENTER}, "plot", "plot the number, or stop", plot_field, .applies = is_on_number, 1},
    {{K_ENTER}, "open", "open or close the field", toggle_field, .applies = is_on_branch, 1},
    {{K_ENTER}, "read", "show all of the text", read_text, .applies = is_on_text, 1},
    {{K_ENTER}, "timeline", "show the cycle as a timeline", open_cycle, .applies = is_on_cycle, 1},
    {{K_TAB, K_BACK_TAB},
     "table",
     "go to the other table",
     switch_table,
     .applies = has_two_tables,
     1},
    {{K_TAB}, NULL, "say why there is no message", explain_no_message, .applies = is_service},
    {{'p'}, "publisher", "open a service's publisher", open_publisher, .applies = is_service, 2},
    {{'i'}, "interrupts", "interrupts and their cores", open_interrupts, .applies = is_machine, 1},
};

const struct keymap detail_keymap = KEYMAP("Detail", bindings);
