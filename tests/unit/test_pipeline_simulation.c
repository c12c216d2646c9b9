/* Random pipelines, with forks and joins, run frame by frame and read ten times a second. */
#include <stdio.h>

#include "../support/kotekan_rig.h"
#include "../support/support.h"

#include "analysis/live/analysis.h"

#define DURATION (8 * SECOND)
#define POLL_PERIOD (100 * MILLISECOND)

enum {
    PIPELINES = 500,
    MOST_STAGES = 14
};

/* Stage i writes to buffer i, which any later stage may read. Stage 0 is the source. */
struct simulated_stage {
    char name[8];
    unsigned inputs, readers; /* sets of stages */
    int slots;
    nanos cost, busy_until, last_output;
    int started, finished;
};

struct simulation {
    uint64_t *seed;
    struct simulated_stage stages[MOST_STAGES];
    size_t count;
    nanos period, now;
    nanos source_delay; /* the longest that a frame was kept waiting at the source */
};

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_fraction(seed);
}

static struct simulation invent(uint64_t *seed)
{
    struct simulation sim = {seed, .count = 3 + random_below(seed, MOST_STAGES - 2)};

    sim.period = from_seconds(uniform(seed, 0.005, 0.05));
    for (size_t i = 0; i < sim.count; i++) {
        struct simulated_stage *stage = &sim.stages[i];
        const int inputs = i == 0 ? 0 : random_below(seed, 4) == 0 ? 2 : 1;

        snprintf(stage->name, sizeof stage->name, "/s%d", (int)i % MOST_STAGES);
        stage->slots = 3 + (int)random_below(seed, 10);
        stage->cost = (nanos)((double)sim.period * uniform(seed, 0.05, 0.7));
        for (int j = 0; j < inputs; j++) {
            const size_t from = j == 0 && random_below(seed, 3) ? i - 1 : random_below(seed, i);

            stage->inputs |= 1U << from;
            sim.stages[from].readers |= 1U << i;
        }
    }
    return sim;
}

static int full_frames(const struct simulation *sim, size_t buffer)
{
    int full = 0;

    for (size_t i = 0; i < sim->count; i++)
        if (sim->stages[buffer].readers >> i & 1 &&
            sim->stages[buffer].finished - sim->stages[i].finished > full)
            full = sim->stages[buffer].finished - sim->stages[i].finished;
    return full;
}

static bool can_start(const struct simulation *sim, size_t index)
{
    const struct simulated_stage *stage = &sim->stages[index];

    if (stage->started > stage->finished || (index == 0 && stage->started * sim->period > sim->now))
        return false;
    for (size_t i = 0; i < index; i++)
        if (stage->inputs >> i & 1 && sim->stages[i].finished <= stage->started)
            return false;
    return full_frames(sim, index) < stage->slots;
}

/* Each frame's cost varies by a third, and one in fifty takes a frame period more. */
static void start_frame(struct simulation *sim, struct simulated_stage *stage)
{
    if (stage == sim->stages && sim->now - stage->started * sim->period > sim->source_delay)
        sim->source_delay = sim->now - stage->started * sim->period;
    stage->started++;
    stage->busy_until = sim->now + (nanos)((double)stage->cost * uniform(sim->seed, 0.67, 1.33)) +
                        (random_below(sim->seed, 50) == 0 ? sim->period : 0);
}

static void run_until(struct simulation *sim, nanos end)
{
    while (sim->now < end) {
        const nanos offer = sim->stages[0].started * sim->period;
        nanos next = offer > sim->now && offer < end ? offer : end;

        for (size_t i = 0; i < sim->count; i++) {
            struct simulated_stage *stage = &sim->stages[i];

            if (can_start(sim, i))
                start_frame(sim, stage);
            if (stage->started > stage->finished && stage->busy_until < next)
                next = stage->busy_until;
        }
        sim->now = next;
        for (size_t i = 0; i < sim->count; i++) {
            if (sim->stages[i].started > sim->stages[i].finished &&
                sim->stages[i].busy_until <= next) {
                sim->stages[i].finished++;
                sim->stages[i].last_output = next;
            }
        }
    }
}

static struct port port_of(const struct simulation *sim, struct pipeline *pipeline, size_t stage,
                           size_t buffer)
{
    const struct simulated_stage *own = &sim->stages[stage], *writer = &sim->stages[buffer];

    return (struct port){
        pipeline_node(pipeline, own->name), writer->finished - own->finished,
        (uint64_t)(own->started % writer->slots * writer->slots + own->finished % writer->slots)};
}

static void read_buffers(const struct simulation *sim, struct kotekan_rig *rig)
{
    struct pipeline *pipeline = rig->server.pipeline;

    for (size_t i = 0; i < sim->count; i++) {
        struct link *buffer = pipeline_link(pipeline, sim->stages[i].name);

        buffer->capacity = sim->stages[i].slots;
        buffer->fill = full_frames(sim, i);
        buffer->progress = sim->stages[i].finished;
        buffer->arrived = rig->model.started + sim->stages[i].last_output;
        buffer->writers.count = buffer->readers.count = 0;
        *array_push(&buffer->writers) = port_of(sim, pipeline, i, i);
        for (size_t j = i + 1; j < sim->count; j++)
            if (sim->stages[i].readers >> j & 1)
                *array_push(&buffer->readers) = port_of(sim, pipeline, j, i);
    }
    pipeline_index(pipeline);
    pipeline_mark_read(pipeline, rig->model.now);
}

/* The set of the stages that were blamed at any time. */
static unsigned watch(struct simulation *sim)
{
    struct kotekan_rig rig;
    struct findings *findings = &rig.model.findings;
    unsigned blamed = 0;

    rig_open(&rig, 1.8e12);
    while (sim->now < DURATION) {
        run_until(sim, sim->now + POLL_PERIOD);
        rig_pass(&rig, POLL_PERIOD);
        read_buffers(sim, &rig);
        analysis_begin_round(&rig.model);
        analysis_end_round(&rig.model);
        for (size_t i = 0; i < findings->open.count; i++)
            blamed |=
                1U << strtol(((struct finding *)map_at(&findings->open, i))->name + 2, NULL, 10);
    }
    rig_close(&rig);
    return blamed;
}

/* A random pipeline can be too slow by its shape alone: a short buffer beside a long branch. */
static bool kept_up(const struct simulation *sim)
{
    return sim->source_delay < 2 * sim->period;
}

static void nobody_is_blamed_in_a_pipeline_that_keeps_up(void **state)
{
    uint64_t seed = 4;
    int alarms = 0;

    (void)state;
    for (int healthy = 0; healthy < PIPELINES;) {
        struct simulation sim = invent(&seed);
        const unsigned blamed = watch(&sim);

        healthy += kept_up(&sim);
        alarms += kept_up(&sim) && blamed;
    }
    assert_int_equal(alarms, 0);
}

/* In each, the other input of a join is full for a reading or two, behind a short queue. */
static void a_join_that_fills_for_a_moment_blames_nobody(void **state)
{
    static const uint64_t seeds[] = {1005428, 1005541, 1005648, 1005801};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        uint64_t seed = seeds[i];
        struct simulation sim = invent(&seed);

        assert_int_equal(watch(&sim), 0);
        assert_true(kept_up(&sim));
    }
}

static void a_planted_slow_stage_and_no_other_is_named(void **state)
{
    uint64_t seed = 5;
    int named = 0;

    (void)state;
    for (int i = 0; i < PIPELINES; i++) {
        struct simulation sim = invent(&seed);
        const size_t slow = 1 + random_below(&seed, sim.count - 1);

        sim.stages[slow].cost = (nanos)((double)sim.period * uniform(&seed, 1.3, 5));
        named += watch(&sim) == 1U << slow;
    }
    print_message("named in %d of %d\n", named, PIPELINES);
    assert_true(named >= PIPELINES * 99 / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nobody_is_blamed_in_a_pipeline_that_keeps_up),
        cmocka_unit_test(a_join_that_fills_for_a_moment_blames_nobody),
        cmocka_unit_test(a_planted_slow_stage_and_no_other_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
