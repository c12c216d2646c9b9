/* Whether what the user named, with -p, a command or --expect, is there and shows progress. */
#include "analysis/live/coverage/progress.h"
#include "analysis/live/flow/node_words.h"
#include "analysis/live/rules.h"
#include "base/nearest.h"
#include "base/text.h"
#include "model/threads/thread_log.h"

/* By then the command lines have been read, and the first messages have come. */
#define TIME_TO_APPEAR (1500 * MILLISECOND)

enum {
    GENERATION_LIMIT = 64
};

/* A pid, all the processes of a name, or a command: each with its descendants. */
struct clan {
    const struct watch *head;
    const struct node *node; /* of the head, or else of a descendant; NULL if there is none yet */
    size_t working;          /* nodes that show progress */
    bool has_links;
    bool is_told; /* source_coverage or a finding says why it shows none */
};

typedef ARRAY(struct clan) clan_list;

static bool are_one_clan(const struct watch *a, const struct watch *b)
{
    return a->origin == b->origin &&
           (a->origin == WATCH_COMMAND || a->pid == b->pid || (a->asked && a->asked == b->asked));
}

static struct clan *clan_of(const clan_list *clans, const struct watch *watch)
{
    for (size_t i = 0; i < clans->count; i++)
        if (are_one_clan(clans->items[i].head, watch))
            return &clans->items[i];
    return NULL;
}

static void count_node(const struct model *model, const struct node *node, struct clan *clan)
{
    clan->working += node_shows_progress(model, node);
    clan->has_links |= node->inputs.count + node->outputs.count > 0;
    clan->is_told |= node->blindness.reason || node->standing.is_held_up;
    if (!clan->node || (node->pid == clan->head->pid && clan->node->pid != node->pid))
        clan->node = node;
}

static void count_for_ancestors(const struct model *model, const struct node *node,
                                const clan_list *clans)
{
    const struct process *process = process_find(model, node->pid);
    const struct clan *last = NULL;

    for (int step = 0; process && step < GENERATION_LIMIT; step++) {
        for (size_t i = 0; process->row.watched && i < model->watchlist.watches.count; i++) {
            const struct watch *watch = &model->watchlist.watches.items[i];
            struct clan *clan = watch->pid == process->row.pid ? clan_of(clans, watch) : NULL;

            if (clan && clan != last) {
                count_node(model, node, clan);
                last = clan;
            }
        }
        process = process_find(model, process->row.parent_pid);
    }
}

static void explain_stillness(const struct clan *clan, struct coverage_row gap, struct frame *frame)
{
    const struct occupation *occupation = &clan->node->occupation;
    struct strbuf text = {0};

    strbuf_add_text(&text, clan->has_links ? "nothing flows in its pipes and sockets"
                                           : "no pipe, socket or cycle shows whether it keeps up");
    if (occupation->text && occupation->share > 0)
        node_add_occupation(clan->node, false, &text);
    gap.remedy = clan->has_links
                     ? "look at what feeds it, or watch it while it works"
                     : "watch it while it works, or give its rate with --expect NAME=HZ";
    coverage_unchecked(frame, gap, "%s", text.data);
    strbuf_free(&text);
}

static void cover_clan(const struct model *model, const struct clan *clan, struct frame *frame)
{
    const struct watch *head = clan->head;
    const struct process *process = head->running ? process_find(model, head->pid) : NULL;
    const char *name = head->asked ? head->asked : process ? process->row.name : watch_name(head);
    struct coverage_row row = {name ? name : arena_format(&frame->arena, "pid %d", head->pid),
                               "its progress", .pid = head->pid, .is_essential = true};

    if (clan->working > 0) {
        coverage_checked(frame, row, "the flow through %zu stage%s", clan->working,
                         plural(clan->working));
        return;
    }
    if (clan->is_told)
        return;
    row.is_early = !process || !clan->node || isnan(clan->node->shares.busy);
    if (row.is_early)
        coverage_unchecked(frame, row, "too few readings%s", process ? "" : " before it ended");
    else
        explain_stillness(clan, row, frame);
}

static void cover_clans(const struct model *model, struct frame *frame)
{
    clan_list clans = {0};

    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        const struct watch *watch = &model->watchlist.watches.items[i];

        if (watch_is_users(watch) && !clan_of(&clans, watch))
            *array_push(&clans) = (struct clan){watch};
    }
    for (size_t i = 0; clans.count > 0 && i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; !pipeline->stale && j < pipeline->nodes.count; j++)
            count_for_ancestors(model, map_at(&pipeline->nodes, j), &clans);
    }
    for (size_t i = 0; i < clans.count; i++)
        cover_clan(model, &clans.items[i], frame);
    array_free(&clans);
}

static void add_unmatched(const struct model *model, struct coverage_row gap, const char *things,
                          const struct nearest *nearest, struct frame *frame)
{
    gap.is_early = model->now - model->started < TIME_TO_APPEAR;
    coverage_unchecked(frame, gap, "no %s has that name%s%s", things,
                       nearest->name ? "; the nearest is " : "",
                       nearest->name ? nearest->name : "");
}

static void cover_process_name(const struct model *model, const char *name, struct frame *frame)
{
    struct nearest nearest = nearest_to(name, nearest_reach(name));

    for (size_t i = 0; i < model->watchlist.watches.count; i++) {
        const struct watch *watch = &model->watchlist.watches.items[i];

        if (watch->asked == name || (watch_is_users(watch) && text_equal(watch_name(watch), name)))
            return;
    }
    for (size_t i = 0; i < frame->processes.count; i++)
        if (frame->processes.items[i].name)
            nearest_consider(&nearest, frame->processes.items[i].name);
    add_unmatched(model, (struct coverage_row){name, "its progress", .is_essential = true},
                  "process", &nearest, frame);
}

/* A thread answers to its own name and to its process's, as well as to that of its stage. */
static bool answers_to(const struct stage_row *stage, const struct model *model, const char *name)
{
    const struct thread_log *log =
        thread_log_find(&model->threads, stage->tid > 0 ? stage->tid : stage->pid);

    return text_equal(stage->name, name) ||
           (log && (text_equal(log->process, name) || text_equal(log->comm, name)));
}

static void cover_expectation(const struct model *model, const struct expectation *expectation,
                              struct frame *frame)
{
    struct nearest nearest = nearest_to(expectation->name, nearest_reach(expectation->name));

    if (frame_find_service(frame, expectation->name))
        return;
    for (size_t i = 0; i < frame->services.count; i++)
        nearest_consider(&nearest, frame->services.items[i].name);
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];

        if (answers_to(stage, model, expectation->name))
            return;
        nearest_consider(&nearest, stage->name);
        if (text_ends_with(stage->name, expectation->name))
            nearest = (struct nearest){expectation->name, stage->name, 0};
    }
    add_unmatched(
        model,
        (struct coverage_row){expectation->name, "its rate", .is_essential = expectation->hz > 0},
        "service or stage", &nearest, frame);
}

void named_coverage(const struct model *model, struct frame *frame)
{
    cover_clans(model, frame);
    for (size_t i = 0; i < model->watchlist.names.count; i++)
        cover_process_name(model, model->watchlist.names.items[i], frame);
    for (size_t i = 0; i < model->expectation_count; i++)
        cover_expectation(model, &model->expectations[i], frame);
}
