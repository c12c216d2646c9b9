/* Findings about stages: the bottleneck, one that is hung or starved, and frames dropped. */
#include "analysis/live/rules.h"
#include "base/number.h"
#include "base/strbuf.h"
#include "model/topology/flow.h"
#include "model/topology/throughput.h"

/* Percent of one core, for the stage's busiest thread. */
#define CPU_BOUND 80.0
#define CPU_IDLE 30.0
#define CORE_WAIT 20.0
/* Shares of the expected rate at which starving begins and ends. */
#define STARVED_BELOW 0.8
#define FED_ABOVE 0.9

enum {
    WALK_LIMIT = 64,
    VICTIMS_NAMED = 2
};

struct subject {
    const struct pipeline *pipeline;
    const struct stage *stage;
    struct findings *findings;
};

/* Stages found by walking the graph, nearest first. The first is where the walk began. */
struct walk {
    const struct stage *stages[WALK_LIMIT];
    size_t count;
};

static bool holds(const struct subject *subject, const struct stage *stage, enum finding_kind kind)
{
    return findings_hold(subject->findings, kind, subject->pipeline->source->name, stage->name);
}

static struct claim claim_on(const struct subject *subject, enum finding_kind kind)
{
    return (struct claim){
        .kind = kind,
        .subject = subject->stage->name,
        .source = subject->pipeline->source->name,
        .pid = subject->pipeline->pid,
    };
}

static void visit(struct walk *walk, const struct stage *stage)
{
    for (size_t i = 0; i < walk->count; i++)
        if (walk->stages[i] == stage)
            return;
    if (walk->count < WALK_LIMIT)
        walk->stages[walk->count++] = stage;
}

/* Against the flow: through every producer, or only through those that are blocked. */
static struct walk walk_upstream(const struct stage *start, bool blocked_only)
{
    struct walk walk = {{start}, 1};

    for (size_t i = 0; i < walk.count; i++) {
        const struct buffer *input = walk.stages[i]->flow.input;

        for (size_t j = 0; input && j < input->producers.count; j++)
            if (!blocked_only || input->producers.items[j].stage->flow.blocked)
                visit(&walk, input->producers.items[j].stage);
    }
    return walk;
}

/* With the flow, through the buffers that are full. */
static struct walk walk_downstream(const struct stage *start)
{
    struct walk walk = {{start}, 1};

    for (size_t i = 0; i < walk.count; i++) {
        const struct flow *flow = &walk.stages[i]->flow;
        const struct buffer *output = flow->blocked ? flow->output : NULL;

        for (size_t j = 0; output && j < output->consumers.count; j++)
            visit(&walk, output->consumers.items[j].stage);
    }
    return walk;
}

static bool is_culprit(const struct subject *subject, const struct stage *stage)
{
    return holds(subject, stage, FINDING_BOTTLENECK) || holds(subject, stage, FINDING_HUNG);
}

static const char *culprit_in(const struct subject *subject, const struct walk *walk)
{
    for (size_t i = 1; i < walk->count; i++)
        if (is_culprit(subject, walk->stages[i]))
            return walk->stages[i]->name;
    return NULL;
}

static void describe_cpu(const struct stage_cpu *cpu, bool hung, struct strbuf *text)
{
    const double total = cpu->user + cpu->system;

    if (isnan(total))
        return;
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

static void describe_victims(const struct stage *stage, struct strbuf *text)
{
    const struct walk walk = walk_upstream(stage, true);
    const size_t victims = walk.count - 1;

    for (size_t i = 1; i <= victims && i <= VICTIMS_NAMED; i++)
        strbuf_format(text, "%s%s",
                      i == 1         ? "; it holds up "
                      : i == victims ? " and "
                                     : ", ",
                      walk.stages[i]->name);
    if (victims > VICTIMS_NAMED)
        strbuf_format(text, " and %zu more", victims - VICTIMS_NAMED);
}

static void claim_backlog(const struct subject *subject, bool hung)
{
    const struct stage *stage = subject->stage;
    const struct flow *flow = &stage->flow;
    struct claim claim = claim_on(subject, hung ? FINDING_HUNG : FINDING_BOTTLENECK);
    struct strbuf text = {0};
    char span[TIME_TEXT_SIZE];

    claim.since = hung ? flow->moved_at : flow->suspect_since;
    strbuf_add_text(&text, stage->name);
    if (flow->ring)
        strbuf_format(&text, ", or a stage behind the ring buffer %s,", flow->ring->name);
    if (hung)
        strbuf_format(&text, " is hung: no frame taken for %s, with",
                      time_format_span(span, subject->pipeline->assessed_at - flow->moved_at));
    else
        strbuf_add_text(&text, " is the bottleneck:");
    strbuf_format(&text, " %d of %d frames queued in %s", flow->backlog, flow->input->frames,
                  flow->input->name);
    /* Neither the CPU of another moment nor that of a stage held up by a ring is evidence. */
    if (subject->pipeline->snapshot)
        strbuf_add_text(&text, " in the final snapshot");
    else if (!flow->ring || stage->cpu.busiest_thread >= CPU_BOUND)
        describe_cpu(&stage->cpu, hung, &text);
    if (flow->starves_join && !flow_is_high(flow->input, flow->backlog))
        strbuf_add_text(&text, "; a later stage waits for it, with its other input full");
    describe_victims(stage, &text);
    findings_claim(subject->findings, &claim, "%s", strbuf_text(&text));
    strbuf_free(&text);
}

static void check_backlog(const struct subject *subject)
{
    const struct stage *stage = subject->stage;

    if (stage->flow.suspect_readings == 0 || !stage->flow.input)
        return;
    if (flow_is_hung(subject->pipeline, stage))
        claim_backlog(subject, true);
    else if (flow_is_bottleneck(subject->pipeline, stage) ||
             holds(subject, stage, FINDING_BOTTLENECK))
        claim_backlog(subject, false);
}

static void check_drops(const struct subject *subject)
{
    const struct stage *stage = subject->stage;
    char rate[NUMBER_TEXT_SIZE];

    if (!(stage->drop_rate > 0))
        return;
    const struct walk downstream = walk_downstream(stage);
    struct claim claim = claim_on(subject, FINDING_DROPPING);

    claim.cause = culprit_in(subject, &downstream);
    findings_claim(subject->findings, &claim, "%s is dropping %s %s a second (%.0f in all)%s%s",
                   stage->name, number_any(rate, stage->drop_rate, 6), stage->drop_unit,
                   stage->drops.total, claim.cause ? ", held up by " : "",
                   claim.cause ? claim.cause : "");
}

/* A culprit if there is one, or else the farthest stage that is starved itself. */
static const char *cause_of_starving(const struct subject *subject)
{
    const struct walk upstream = walk_upstream(subject->stage, false);
    const char *cause = culprit_in(subject, &upstream);

    for (size_t i = upstream.count - 1; !cause && i > 0; i--)
        if (holds(subject, upstream.stages[i], FINDING_STARVED))
            cause = upstream.stages[i]->name;
    return cause;
}

/* Whether back-pressure, which has a finding of its own, can explain a low rate. */
static bool is_held_back(const struct subject *subject)
{
    const struct flow *flow = &subject->stage->flow;

    return flow->blocked || flow->suspect_readings > 0 || is_culprit(subject, subject->stage) ||
           subject->pipeline->assessed_at - flow->strained_at < THROUGHPUT_SHORTEST_SPAN;
}

static void check_supply(const struct subject *subject, double expected_hz)
{
    const struct stage *stage = subject->stage;
    char rate[NUMBER_TEXT_SIZE];

    if (!(expected_hz > 0) || subject->pipeline->snapshot || is_held_back(subject))
        return;
    const double hz = throughput_of(subject->pipeline, stage, expected_hz);
    if (!(hz < expected_hz * (holds(subject, stage, FINDING_STARVED) ? FED_ABOVE : STARVED_BELOW)))
        return;

    struct claim claim = claim_on(subject, FINDING_STARVED);
    claim.cause = cause_of_starving(subject);
    findings_claim(subject->findings, &claim,
                   "%s is starved: %s of %g frames a second, and nothing holds it up", stage->name,
                   number_any(rate, hz, 6), expected_hz);
}

/* Backlogs come first, since the other findings name them as causes. */
static void check_pipeline(const struct model *model, const struct pipeline *pipeline,
                           struct findings *findings)
{
    for (size_t i = 0; i < pipeline->stages.count; i++)
        check_backlog(&(struct subject){pipeline, map_at(&pipeline->stages, i), findings});
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const struct subject subject = {pipeline, map_at(&pipeline->stages, i), findings};

        check_drops(&subject);
        check_supply(&subject, model_expected_hz(model, subject.stage->name, NAN));
    }
}

void pipeline_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        if (!pipeline->stale && pipeline->assessed_at != LONG_AGO)
            check_pipeline(model, pipeline, findings);
    }
}
