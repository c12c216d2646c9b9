/*
 * Random pipelines, run frame by frame and read as kotekan's are. With a number as its argument,
 * it prints the score on that many fresh pipelines of each kind.
 */
#include <stdio.h>

#include "../support/kotekan_rig.h"
#include "../support/support.h"

#include "analysis/live/analysis.h"

enum {
    MOST_STAGES = 14
};

/* Stage i writes to buffer i, which any later stage may read. Stage 0 is a source. */
struct simulated_stage {
    char name[8];
    unsigned inputs, readers; /* sets of stages */
    int slots;
    int hold; /* frames that it keeps back, as a delay line does */
    nanos cost, busy_until, last_output;
    nanos offer, offer_period; /* of a source: when its next frame comes */
    int started, finished;
    int seen; /* of its output, at the last reading */
};

enum fault {
    NO_FAULT,
    SLOW_STAGE,
    HUNG_STAGE,
    BAD_SHAPE, /* a short buffer beside a long branch, which any finding may name */
    INPUT_STOPS,
    INPUT_HALVES,
    INPUT_NEVER_STARTS,
};

/* A kind of pipeline, what goes wrong in it, and how it is watched. */
struct trial {
    const char *name;
    enum fault fault;
    bool is_deep; /* it has deep buffers, delay lines and two sources, and fails after a while */
    int poll_ms;
    int least_percent; /* of pipelines in which the verdict must be right */
};

struct simulation {
    uint64_t *seed;
    struct simulated_stage stages[MOST_STAGES];
    size_t count;
    nanos period, now;
    nanos source_delay; /* the longest that a frame was kept waiting at a source */
};

struct outcome {
    unsigned blamed;     /* the set of the stages that were, at any time */
    bool is_unexplained; /* in the end a source had long been blocked, and nothing was found */
};

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_fraction(seed);
}

static void join(struct simulation *sim, size_t writer, size_t reader)
{
    sim->stages[reader].inputs |= 1U << writer;
    sim->stages[writer].readers |= 1U << reader;
}

static struct simulation invent(uint64_t *seed, size_t sources)
{
    struct simulation sim = {seed, .count = 3 + random_below(seed, MOST_STAGES - 2)};

    sim.period = from_seconds(uniform(seed, 0.005, 0.05));
    for (size_t i = 0; i < sim.count; i++) {
        struct simulated_stage *stage = &sim.stages[i];
        const int inputs = i < sources ? 0 : random_below(seed, 4) == 0 ? 2 : 1;

        snprintf(stage->name, sizeof stage->name, "/s%d", (int)i % MOST_STAGES);
        stage->slots = 3 + (int)random_below(seed, 10);
        stage->cost = (nanos)((double)sim.period * uniform(seed, 0.05, 0.7));
        stage->offer_period = sim.period;
        for (int j = 0; j < inputs; j++)
            join(&sim, j == 0 && random_below(seed, 3) ? i - 1 : random_below(seed, i), i);
    }
    return sim;
}

/* The two sources meet at a join. A delay line's input has room for at least what it holds. */
static struct simulation invent_deep(uint64_t *seed)
{
    struct simulation sim = invent(seed, 2);
    const size_t meeting = 2 + random_below(seed, sim.count - 2);

    join(&sim, 0, meeting);
    join(&sim, 1, meeting);
    for (size_t i = 0; i < sim.count; i++)
        if (i < 2 || random_below(seed, 2))
            sim.stages[i].slots = 64 << random_below(seed, 7);
    for (size_t i = 2; i < sim.count; i++) {
        const unsigned inputs = sim.stages[i].inputs;
        struct simulated_stage *writer = &sim.stages[__builtin_ctz(inputs)];

        if (inputs & (inputs - 1) || random_below(seed, 5))
            continue;
        sim.stages[i].hold = 4 + (int)random_below(seed, (size_t)(SECOND / sim.period));
        if (writer->slots < sim.stages[i].hold + 4)
            writer->slots = sim.stages[i].hold + 4;
    }
    return sim;
}

/* What it has released of its inputs, and so what it has written. */
static int passed(const struct simulated_stage *stage)
{
    return stage->finished > stage->hold ? stage->finished - stage->hold : 0;
}

static int full_frames(const struct simulation *sim, size_t buffer)
{
    int full = 0;

    for (size_t i = 0; i < sim->count; i++)
        if (sim->stages[buffer].readers >> i & 1 &&
            passed(&sim->stages[buffer]) - passed(&sim->stages[i]) > full)
            full = passed(&sim->stages[buffer]) - passed(&sim->stages[i]);
    return full;
}

static bool can_start(const struct simulation *sim, size_t index)
{
    const struct simulated_stage *stage = &sim->stages[index];

    if (stage->started > stage->finished || (!stage->inputs && stage->offer > sim->now))
        return false;
    for (size_t i = 0; i < index; i++)
        if (stage->inputs >> i & 1 && passed(&sim->stages[i]) <= stage->started)
            return false;
    return full_frames(sim, index) < stage->slots;
}

/* Each frame's cost varies by a third, and one in fifty takes a frame period more. */
static void start_frame(struct simulation *sim, struct simulated_stage *stage)
{
    if (!stage->inputs)
        sim->source_delay = nanos_max(sim->source_delay, sim->now - stage->offer);
    stage->offer += stage->offer_period;
    stage->started++;
    stage->busy_until = sim->now + (nanos)((double)stage->cost * uniform(sim->seed, 0.67, 1.33)) +
                        (random_below(sim->seed, 50) == 0 ? sim->period : 0);
}

static void run_until(struct simulation *sim, nanos end)
{
    while (sim->now < end) {
        nanos next = end;

        for (size_t i = 0; i < sim->count; i++) {
            struct simulated_stage *stage = &sim->stages[i];

            if (can_start(sim, i))
                start_frame(sim, stage);
            if (stage->started > stage->finished)
                next = nanos_min(next, stage->busy_until);
            else if (!stage->inputs && stage->offer > sim->now)
                next = nanos_min(next, stage->offer);
        }
        sim->now = next;
        for (size_t i = 0; i < sim->count; i++) {
            struct simulated_stage *stage = &sim->stages[i];

            if (stage->started > stage->finished && stage->busy_until <= next &&
                ++stage->finished > stage->hold)
                stage->last_output = next;
        }
    }
}

static struct port port_of(const struct simulation *sim, struct pipeline *pipeline, size_t stage,
                           size_t buffer)
{
    const struct simulated_stage *own = &sim->stages[stage], *writer = &sim->stages[buffer];

    return (struct port){
        pipeline_node(pipeline, own->name), passed(writer) - passed(own),
        (uint64_t)(own->started % writer->slots * writer->slots + passed(own) % writer->slots),
        .held = stage == buffer ? 0 : fmax(0, own->started - passed(own) - 1)};
}

/* Whole laps go unseen, as they do in kotekan. */
static void read_buffer(struct simulation *sim, struct kotekan_rig *rig, size_t index)
{
    struct pipeline *pipeline = rig->server.pipeline;
    struct simulated_stage *writer = &sim->stages[index];
    struct link *buffer = pipeline_link(pipeline, writer->name);
    const int stride = passed(writer) - writer->seen;

    buffer->capacity = writer->slots;
    buffer->fill = full_frames(sim, index);
    buffer->wraps = true;
    buffer->progress += stride > 0 ? 1 + (stride - 1) % writer->slots : 0;
    buffer->arrived = passed(writer) ? rig->model.started + writer->last_output : LONG_AGO;
    writer->seen = passed(writer);
    buffer->writers.count = buffer->readers.count = 0;
    *array_push(&buffer->writers) = port_of(sim, pipeline, index, index);
    for (size_t i = index + 1; i < sim->count; i++)
        if (writer->readers >> i & 1)
            *array_push(&buffer->readers) = port_of(sim, pipeline, i, index);
}

static void plant(struct simulation *sim, enum fault fault, size_t culprit)
{
    struct simulated_stage *stage = &sim->stages[culprit];

    if (fault == SLOW_STAGE)
        stage->cost = (nanos)((double)sim->period * uniform(sim->seed, 1.3, 5));
    else if (fault == HUNG_STAGE)
        stage->cost = 3600 * SECOND;
    else if (fault == INPUT_HALVES)
        stage->offer_period *= 2;
    else if (fault >= INPUT_STOPS)
        stage->offer = 3600 * SECOND;
}

static bool is_jammed(const struct pipeline *pipeline, int poll_ms)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        const struct node *node = map_at(&pipeline->nodes, i);

        if (node->inputs.count == 0 && node->standing.blocked_readings > (unsigned)(5000 / poll_ms))
            return true;
    }
    return false;
}

static struct outcome watch(struct simulation *sim, const struct trial *trial, size_t culprit)
{
    const nanos onset = trial->is_deep && trial->fault != INPUT_NEVER_STARTS ? 10 * SECOND : 0;
    struct kotekan_rig rig;
    const struct map *open = &rig.model.findings.open;
    struct outcome outcome = {0};
    enum fault fault = trial->fault;

    rig_open(&rig, 1.8e12);
    while (sim->now < onset + (trial->is_deep ? 12 : 8) * SECOND) {
        const nanos pause = from_seconds(trial->poll_ms * uniform(sim->seed, 0.75, 1.25) / 1000);

        if (sim->now >= onset) {
            plant(sim, fault, culprit);
            fault = NO_FAULT;
        }
        run_until(sim, sim->now + pause);
        rig_pass(&rig, pause);
        for (size_t i = 0; i < sim->count; i++)
            read_buffer(sim, &rig, i);
        pipeline_index(rig.server.pipeline);
        pipeline_mark_read(rig.server.pipeline, rig.model.now);
        analysis_begin_round(&rig.model);
        analysis_end_round(&rig.model);
        for (size_t i = 0; i < open->count; i++) {
            const struct finding *finding = map_at(open, i);

            outcome.blamed |= (unsigned)finding->confirmed << strtol(finding->name + 2, NULL, 10);
        }
    }
    outcome.is_unexplained = open->count == 0 && is_jammed(rig.server.pipeline, trial->poll_ms);
    rig_close(&rig);
    return outcome;
}

/* The frames by which the stage that is furthest behind trails the first source. */
static int lag_of(const struct simulation *sim)
{
    int least = passed(sim->stages);

    for (size_t i = 1; i < sim->count; i++)
        least = passed(&sim->stages[i]) < least ? passed(&sim->stages[i]) : least;
    return passed(sim->stages) - least;
}

static bool is_stuck(const struct simulation *sim)
{
    return sim->now - sim->stages[0].offer > 10 * sim->period ||
           (!sim->stages[1].inputs && sim->now - sim->stages[1].offer > 10 * sim->period);
}

static bool keeps_up(const struct simulation *sim)
{
    return sim->source_delay < 2 * sim->period && !is_stuck(sim);
}

/* A random pipeline can be too slow by its shape alone. */
static struct simulation invent_for(const struct trial *trial, uint64_t *seed)
{
    const bool is_deep = trial->is_deep;

    for (;;) {
        const struct simulation sim = is_deep ? invent_deep(seed) : invent(seed, 1);
        struct simulation rehearsal = sim;

        run_until(&rehearsal, 4 * SECOND);
        if (trial->fault == BAD_SHAPE && is_stuck(&rehearsal))
            return sim;
        const int lag = lag_of(&rehearsal);

        run_until(&rehearsal, (is_deep ? 24 : 8) * SECOND);
        if (trial->fault != BAD_SHAPE && keeps_up(&rehearsal) && lag_of(&rehearsal) <= lag + 2)
            return sim;
    }
}

struct score {
    int right, missed, others_too, wrong, unexplained;
};

static struct score try_out(const struct trial *trial, int count, uint64_t seed)
{
    struct score score = {0};

    for (int done = 0; done < count;) {
        struct simulation sim = invent_for(trial, &seed);
        const size_t sources = trial->is_deep ? 2 : 1;
        const size_t culprit = trial->fault >= INPUT_STOPS
                                   ? random_below(&seed, sources)
                                   : sources + random_below(&seed, sim.count - sources);
        const struct outcome outcome = watch(&sim, trial, culprit);
        const unsigned planted = trial->fault == NO_FAULT                      ? 0
                                 : trial->fault == BAD_SHAPE && outcome.blamed ? outcome.blamed
                                                                               : 1U << culprit;

        if (trial->fault == NO_FAULT && !keeps_up(&sim))
            continue;
        done++;
        score.unexplained += outcome.is_unexplained;
        ++*(outcome.blamed == planted  ? &score.right
            : outcome.blamed == 0      ? &score.missed
            : outcome.blamed & planted ? &score.others_too
                                       : &score.wrong);
    }
    printf("%-27s %4d ms: right %d, missed %d, another too %d, wrong %d; jams unexplained %d\n",
           trial->name, trial->poll_ms, score.right, score.missed, score.others_too, score.wrong,
           score.unexplained);
    return score;
}

static const struct trial trials[] = {
    {"shallow, healthy", NO_FAULT, false, 100, 99},
    {"shallow, slow stage", SLOW_STAGE, false, 100, 98},
    {"shallow, slow stage", SLOW_STAGE, false, 1000, 90},
    {"deep, healthy", NO_FAULT, true, 100, 98},
    {"deep, healthy", NO_FAULT, true, 1000, 98},
    {"deep, slow stage", SLOW_STAGE, true, 100, 96},
    {"deep, slow stage", SLOW_STAGE, true, 1000, 90},
    {"deep, hung stage", HUNG_STAGE, true, 100, 98},
    {"deep, hung stage", HUNG_STAGE, true, 1000, 96},
    {"deep, input stops", INPUT_STOPS, true, 100, 98},
    {"deep, input stops", INPUT_STOPS, true, 1000, 96},
    {"deep, input halves", INPUT_HALVES, true, 100, 96},
    {"deep, input halves", INPUT_HALVES, true, 1000, 90},
    {"deep, input never starts", INPUT_NEVER_STARTS, true, 100, 98},
    {"deep, jammed by its shape", BAD_SHAPE, true, 100, 92},
};

static void the_planted_fault_and_no_other_is_named(void **state)
{
    (void)state;
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        const int count = trial->is_deep ? 25 : 150;
        const struct score score = try_out(trial, count, 5);

        assert_in_range(score.right, count * trial->least_percent / 100, count);
        assert_int_equal(score.unexplained, 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_planted_fault_and_no_other_is_named),
    };

    if (argc == 1)
        return cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(trials); i++)
        try_out(&trials[i], (int)strtol(argv[1], NULL, 10), 2026 + i);
    return 0;
}
