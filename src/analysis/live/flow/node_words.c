#include "analysis/live/flow/node_words.h"

#include "analysis/live/flow/load.h"
#include "analysis/live/flow/usual_flow.h"
#include "analysis/live/walk.h"
#include "base/number.h"
#include "base/text.h"

/* Percent of one core, for the node's busiest thread. */
#define CPU_BOUND 80.0
#define CPU_IDLE 30.0
#define CORE_WAIT 20.0

enum {
    VICTIMS_NAMED = 2
};

static bool has_others_of_its_type(const struct model *model, const struct source_state *source)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (model->sources.items[i] != source &&
            strcmp(model->sources.items[i]->type, source->type) == 0)
            return true;
    return false;
}

void node_add_name(const struct model *model, const struct pipeline *pipeline,
                   const struct node *node, struct strbuf *text)
{
    const char *tag =
        node->is_process && text_ends_with(node->name, "]") ? strrchr(node->name, '[') : NULL;

    /* Namesakes have their pids in their names. */
    strbuf_add(text, node->name, tag ? (size_t)(tag - node->name) : strlen(node->name));
    if (node->is_process)
        strbuf_format(text, " (pid %d)", node->pid);
    if (has_others_of_its_type(model, pipeline->source))
        strbuf_format(text, " on %s", pipeline->source->name);
}

void node_add_backlog(const struct node *node, struct strbuf *text)
{
    const struct link *input = node->standing.fullest_input;

    if (input->is_reported) {
        load_add_evidence(node, text);
        return;
    }
    if (input->unit == UNIT_ITEMS) {
        strbuf_format(text, "%.0f of %.0f frames queued in %s", node->standing.most_stock,
                      input->capacity, input->name);
        return;
    }
    if (input->is_wait) {
        strbuf_add_text(text, "its parent waits for it to end");
        return;
    }
    strbuf_format(text, "its input %s is %s", input->name, link_level_names[input->level]);
    if (input->fill > 0)
        strbuf_format(text, " (%.0f KiB queued)", ceil(input->fill / 1024));
}

void link_add_rate(const struct link *link, double rate, struct strbuf *text)
{
    char amount[NUMBER_TEXT_SIZE];

    if (link->unit == UNIT_ITEMS)
        strbuf_format(text, rate < 9.95 ? "%#.2g %s a second" : "%.0f %s a second", rate,
                      link->items);
    else
        strbuf_format(text, "%s a second", number_bytes(amount, rate, 5));
}

static void add_growth(const struct link *link, struct strbuf *text)
{
    const bool is_watched = link->watchdog.fill > 0;
    const double seconds = link_seconds_to(link, is_watched ? link->watchdog.fill : link->capacity);
    char span[TIME_TEXT_SIZE];

    strbuf_add_text(text, "; the backlog grows by ");
    link_add_rate(link, link->history.growth, text);
    if (is_watched && seconds == 0)
        strbuf_add_text(text, ", and is past the watchdog's limit");
    else if (!isnan(seconds))
        strbuf_format(text, ", and %s in %s", is_watched ? "the watchdog fires" : "it will be full",
                      time_format_span(span, from_seconds(seconds)));
}

void link_add_forecast(const struct link *link, struct strbuf *text)
{
    const nanos left = link->watchdog.silence - link_silence(link);
    char span[TIME_TEXT_SIZE];

    if (link->watchdog.silence && link->arrived != LONG_AGO && left > 0 && flow_is_quiet(link))
        strbuf_format(text, "; the watchdog fires in %s", time_format_span(span, left));
    else if (link->level == LEVEL_FILLING && link->history.growth > 0 && !flow_is_quiet(link))
        add_growth(link, text);
}

void node_add_outside(const struct node *node, struct strbuf *text)
{
    if (node->profile.outside)
        strbuf_format(text, "; its class is %s, so %s", node->profile.class_name,
                      node->profile.outside);
}

static void add_cpu(const struct node_cpu *cpu, bool hung, struct strbuf *text)
{
    const double total = cpu->user + cpu->system;

    if (cpu->busiest_thread >= CPU_BOUND)
        strbuf_format(text, "; %sCPU-bound at %.0f%%", hung ? "spinning, " : "", total);
    else if (cpu->waiting >= CORE_WAIT)
        strbuf_format(text, "; short of a core %.0f%% of the time, at %.0f%% CPU", cpu->waiting,
                      total);
    else if (cpu->busiest_thread <= CPU_IDLE)
        strbuf_format(text, "; waiting on I/O, a lock or a device, at %.0f%% CPU", total);
    else
        strbuf_format(text, "; at %.0f%% CPU, part computing and part waiting", total);
}

void node_add_occupation(const struct node *node, bool hung, struct strbuf *text)
{
    const struct occupation *occupation = &node->occupation;

    if (occupation->text && occupation->share > 0)
        strbuf_format(text, "; it %s %.0f%% of the time", occupation->text,
                      100 * occupation->share);
    else if (occupation->text)
        strbuf_format(text, "; it %s", occupation->text);
    /* A node that may be held up by an opaque link shows nothing by being idle. */
    else if (!isnan(node->cpu.user) &&
             (!node->standing.opaque_output || node->cpu.busiest_thread >= CPU_BOUND))
        add_cpu(&node->cpu, hung, text);
}

void node_add_victims(const struct node *node, struct strbuf *text)
{
    struct walk walk;

    walk_from(&walk, node, WALK_TO_VICTIMS_UPSTREAM);
    if (walk.count == 1)
        walk_from(&walk, node, WALK_TO_VICTIMS_DOWNSTREAM);

    const size_t victims = walk.count - 1;
    for (size_t i = 1; i <= victims && i <= VICTIMS_NAMED; i++)
        strbuf_format(text, "%s%s",
                      i == 1         ? "; it holds up "
                      : i == victims ? " and "
                                     : ", ",
                      walk.steps[i].node->name);
    if (victims > VICTIMS_NAMED)
        strbuf_format(text, " and %zu more", victims - VICTIMS_NAMED);
}
