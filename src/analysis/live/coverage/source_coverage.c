/* What each source shows of its pipeline's progress. */
#include "analysis/live/coverage/progress.h"
#include "analysis/live/rules.h"
#include "base/text.h"

#define FIRST_LOOK (2 * SECOND)
#define NOTABLE_SILENCE (10 * SECOND)

enum {
    FEWEST_READINGS = 3,
    NAMES_LISTED = 3,
};

/* Some things, of which the first few are named. */
struct roll {
    size_t count;
    struct strbuf names;
};

static void roll_add(struct roll *roll, const char *name)
{
    if (roll->count < NAMES_LISTED)
        strbuf_format(&roll->names, "%s%s", roll->count ? ", " : "", name);
    else if (roll->count == NAMES_LISTED)
        strbuf_add_text(&roll->names, ", ...");
    roll->count++;
}

/* A source that pipetop came upon by itself cannot spoil the verdict on one that was named. */
static struct coverage_row gap_in(const struct source_state *source, const char *remedy)
{
    return (struct coverage_row){source->name, "its progress", .remedy = remedy,
                                 .is_essential = source->is_named || source_is_lost(source)};
}

static struct coverage_row progress_of(const struct source_state *source)
{
    return (struct coverage_row){source->name, "its progress", .is_essential = true};
}

static void cover_absence(const struct source_state *source, struct frame *frame)
{
    struct coverage_row gap = gap_in(source, NULL);

    gap.is_early = !source->has_tried;
    if (source->has_tried && !source_is_lost(source) && strcmp(source->type, SOURCE_FILE) != 0)
        gap.remedy = "check that it runs there, and that you may read it";
    if (gap.is_essential || source->status == SOURCE_ERROR)
        coverage_unchecked(frame, gap, "%s", source->has_tried ? source->detail : "no reply yet");
}

/* A service is judged in a thinned log once it has shown by how much it was thinned. */
static void cover_thinning(const struct model *model, const struct bus *bus, struct frame *frame)
{
    const char *name = bus->pipeline->source->name, *remedy = "use the rlog";
    struct roll unjudged = {0};

    for (size_t i = 0; i < bus->services.count; i++) {
        const struct service *service = bus->services.items[i];

        if (service->message_count >= FEWEST_READINGS && service_stride(service) == 0 &&
            service_health_checks(model, service) != CHECK_NONE)
            roll_add(&unjudged, service->name);
    }
    coverage_unchecked(frame, (struct coverage_row){name, "short stalls", .remedy = remedy},
                       "it is thinned, so one can hide between two kept messages");
    if (unjudged.count > 0)
        coverage_unchecked(frame, (struct coverage_row){name, "thinned rates", .remedy = remedy},
                           "no known thinning fits %s", strbuf_text(&unjudged.names));
    strbuf_free(&unjudged.names);
}

static void cover_bus(const struct model *model, const struct bus *bus, struct frame *frame)
{
    const struct source_state *source = bus->pipeline->source;
    struct coverage_row gap = gap_in(source, "give a service's rate with --expect NAME=HZ");
    struct roll unknown = {0};
    size_t judged = 0;

    for (size_t i = 0; i < bus->services.count; i++) {
        const struct service *service = bus->services.items[i];

        judged += service_shows_progress(model, service);
        if (service->message_count > 0 && isnan(service_expected_hz(model, service)))
            roll_add(&unknown, service->name);
    }
    gap.is_early = model->now - model->started < FIRST_LOOK;
    if (judged > 0)
        coverage_checked(frame, progress_of(source), "the rate%s of %zu service%s%s",
                         plural(judged), judged, plural(judged),
                         bus->parked     ? ", while parked"
                         : bus->starting ? ", while it starts"
                                         : "");
    else if (bus->thinned)
        coverage_unchecked(frame, gap_in(source, "use the rlog"),
                           "it is thinned, and no service comes at a known share of its rate");
    else
        coverage_unchecked(frame, gap, "no service with a known rate is running");
    if (judged > 0 && bus->thinned)
        cover_thinning(model, bus, frame);
    if (judged > 0 && unknown.count > 0)
        coverage_unchecked(frame,
                           (struct coverage_row){source->name, "some rates", .remedy = gap.remedy},
                           "no rate is known for %s", strbuf_text(&unknown.names));
    strbuf_free(&unknown.names);
}

static bool has_a_culprit(const struct frame *frame, const struct source_state *source)
{
    for (size_t i = 0; i < frame->findings.count; i++)
        if (text_equal(frame->findings.items[i].source, source->name) &&
            !frame->findings.items[i].is_background)
            return true;
    return false;
}

/* Of a jam, the first stage that is held up stands for the rest. */
static void cover_nodes(const struct pipeline *pipeline, struct frame *frame)
{
    bool is_explained = has_a_culprit(frame, pipeline->source);

    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        const struct node *node = map_at(&pipeline->nodes, i);

        if (node->unwatched || node->is_outsider)
            continue;
        if (node->blindness.reason)
            coverage_unchecked(frame,
                               (struct coverage_row){node->name, "its progress", .pid = node->pid,
                                                     .remedy = node->blindness.remedy,
                                                     .is_essential = true},
                               "%s", node->blindness.reason);
        if (node->standing.is_held_up && node->standing.output && !is_explained) {
            coverage_unchecked(frame,
                               (struct coverage_row){node->name, "what holds it up",
                                                     .remedy = "watch for longer",
                                                     .is_essential = true},
                               "its output %s stays full, and no later stage is plainly at fault",
                               node->standing.output->name);
            is_explained = true;
        }
    }
}

/* How long ago anything last arrived in those links; NEVER if nothing is known to have. */
static nanos shortest_silence(const struct model *model, struct link *const *links, size_t count)
{
    nanos silence = NEVER;

    for (size_t i = 0; i < count; i++)
        if (link_has_flowed(links[i]))
            silence = nanos_min(silence, model->now - links[i]->history.moved_at);
    return silence;
}

/* The first stage of a chain that stands still as a whole, which another's flow says nothing of. */
static bool heads_a_still_chain(const struct model *model, const struct node *node)
{
    size_t readers = 0;

    if (node->inputs.count > 0 || node_shows_progress(model, node) ||
        model_expected_hz(model, node->name, NAN) == 0 ||
        shortest_silence(model, node->outputs.items, node->outputs.count) < NOTABLE_SILENCE)
        return false;
    for (size_t i = 0; i < node->outputs.count; i++) {
        const port_list *ports = &node->outputs.items[i]->readers;

        for (size_t j = 0; j < ports->count; j++, readers++)
            if (node_shows_progress(model, ports->items[j].node))
                return false;
    }
    return readers > 0;
}

static void cover_still_chain(const struct model *model, const struct node *head,
                              struct frame *frame)
{
    const nanos silence = shortest_silence(model, head->outputs.items, head->outputs.count);
    const struct coverage_row gap = {
        head->name, "its progress", .is_essential = true,
        .is_early = model->now - model->started < FIRST_LOOK,
        .remedy = "look at what feeds it; --expect NAME=HZ gives its rate, and 0 lets it rest"};
    char span[TIME_TEXT_SIZE];

    if (silence == NEVER)
        coverage_unchecked(frame, gap, "it has never sent anything");
    else
        coverage_unchecked(frame, gap, "it has sent nothing for %s, and its usual rate is unknown",
                           time_format_span(span, silence));
}

static void cover_stillness(const struct model *model, const struct pipeline *pipeline,
                            struct frame *frame)
{
    struct coverage_row gap = gap_in(pipeline->source, pipeline->blindness.remedy);

    if (pipeline->blindness.reason) {
        coverage_unchecked(frame, gap, "%s", pipeline->blindness.reason);
    } else if (pipeline->readings < FEWEST_READINGS) {
        gap.is_early = true;
        gap.remedy = "watch for longer";
        coverage_unchecked(frame, gap, "too few readings: %d", (int)pipeline->readings);
    } else {
        gap.is_early = model->now - model->started < FIRST_LOOK;
        gap.remedy = "look at what feeds it, or give a stage's rate with --expect NAME=HZ";
        coverage_unchecked(frame, gap, "nothing flows");
    }
}

static void cover_flow(const struct model *model, const struct pipeline *pipeline,
                       struct frame *frame)
{
    struct roll still = {0};
    size_t working = 0;

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        working += node_shows_progress(model, map_at(&pipeline->nodes, i));
    for (size_t i = 0; i < pipeline->links.count; i++) {
        const struct link *link = map_at(&pipeline->links, i);

        if (!link_shows_progress(model, link) && !link->is_reported)
            roll_add(&still, link->name);
    }
    for (size_t i = 0; pipeline->readings >= FEWEST_READINGS && i < pipeline->nodes.count; i++)
        if (heads_a_still_chain(model, map_at(&pipeline->nodes, i)))
            cover_still_chain(model, map_at(&pipeline->nodes, i), frame);
    if (working == 0 || pipeline->readings < FEWEST_READINGS) {
        cover_stillness(model, pipeline, frame);
    } else {
        coverage_checked(frame, progress_of(pipeline->source), "the flow through %zu stage%s%s",
                         working, plural(working), pipeline->is_guess ? ", by a guess" : "");
        if (still.count > 0)
            coverage_unchecked(frame, (struct coverage_row){pipeline->source->name, "idle buffers"},
                               "nothing was seen to flow in %s", strbuf_text(&still.names));
    }
    strbuf_free(&still.names);
}

static void cover_pipeline(const struct model *model, const struct pipeline *pipeline,
                           struct frame *frame)
{
    if (pipeline->bus) {
        cover_bus(model, pipeline->bus, frame);
        return;
    }
    if (pipeline->snapshot_at)
        coverage_unchecked(frame, gap_in(pipeline->source, "read the log of the run that crashed"),
                           "a crash dump is one snapshot, and does not say why the run ended");
    /* The machine's own pipelines answer for the processes that were named. */
    else if (!source_is_machine(pipeline->source->type))
        cover_flow(model, pipeline, frame);
    if (!pipeline->stale)
        cover_nodes(pipeline, frame);
}

void source_coverage(const struct model *model, struct frame *frame)
{
    const struct source_state *proc = source_state_find(model, SOURCE_PROC);

    if (proc && proc->status == SOURCE_AVAILABLE)
        coverage_checked(frame, (struct coverage_row){"the machine", "its health"},
                         "its memory, heat and interfaces");
    for (size_t i = 0; i < model->sources.count; i++)
        if (model->sources.items[i]->status != SOURCE_AVAILABLE)
            cover_absence(model->sources.items[i], frame);
    for (size_t i = 0; i < model->pipelines.count; i++)
        if (model->pipelines.items[i]->source->status == SOURCE_AVAILABLE)
            cover_pipeline(model, model->pipelines.items[i], frame);
}
