#include "thread_script.h"

#include "support.h"

#include "analysis/live/analysis.h"
#include "base/text.h"
#include "source/threads/intake.h"
#include "source/threads/stages.h"

#define WAKE_LATENCY (20 * MICROSECOND)
#define READ_EVERY (100 * MILLISECOND)

struct script *script_create(uint64_t seed)
{
    struct script *script = xcalloc(1, sizeof *script);

    script->clock = manual_clock_at(SCRIPT_START, SCRIPT_START);
    model_init(&script->model, &script->clock.clock, 10 * SECOND);
    script->pipeline = pipeline_add(
        &script->model, source_state_add(&script->model, SOURCE_THREADS, SOURCE_THREADS));
    script->random = seed;
    return script;
}

void script_free(struct script *script)
{
    for (size_t i = 0; i < script->count; i++) {
        array_free(&script->actors[i].acts);
        array_free(&script->actors[i].unread);
    }
    frame_release(script->frame);
    model_free(&script->model);
    free(script);
}

static struct act *act(struct actor *actor, enum sched_change change, int other,
                       enum posture posture)
{
    const struct thread_log *log = actor->log;
    struct act *act = array_push(&actor->acts);

    *act = (struct act){{actor->time, change, log->tid, log->core, other,
                         .on_core = change == SCHED_RUNS ? other : 0},
                        posture,
                        change == SCHED_WAITS ? actor->address : 0};
    if (other == SCRIPT_INTRUDER)
        text_copy(act->record.other_name, SCHED_NAME_SIZE, "intruder");
    return act;
}

struct actor *script_thread(struct script *script, const char *name)
{
    const int index = (int)script->count++;
    struct actor *actor = &script->actors[index];
    struct thread_log *log = thread_log_add(&script->model.threads, SCRIPT_PID, SCRIPT_PID + index);

    text_copy(log->comm, sizeof log->comm, name);
    text_copy(log->label, sizeof log->label, name);
    text_copy(log->process, sizeof log->process, "program");
    log->source = script->pipeline->source;
    log->core = index;
    log->cores = SCRIPT_THREAD_LIMIT;
    *actor = (struct actor){log, SCRIPT_START, .totals.time = SCRIPT_START};
    act(actor, SCHED_RUNS, 0, POSTURE_RUNNING);
    return actor;
}

void actor_compute(struct actor *actor, nanos length)
{
    actor->time += length;
}

void actor_lose_core(struct actor *actor, nanos length)
{
    act(actor, SCHED_PREEMPTED, SCHED_OTHER_UNKNOWN, POSTURE_RUNNING);
    actor->time += length;
    act(actor, SCHED_RUNS, SCRIPT_INTRUDER, POSTURE_RUNNING);
}

void actor_be_stolen_from(struct actor *actor, nanos length)
{
    actor->acts.items[actor->acts.count - 1].is_stolen = true;
    actor->time += length;
}

void actor_wait_until(struct actor *actor, nanos time, enum posture posture,
                      const struct actor *waker)
{
    if (time <= actor->time)
        return;
    act(actor, SCHED_WAITS, SCHED_OTHER_UNKNOWN, posture);
    actor->time = time;
    act(actor, SCHED_WOKEN, waker ? waker->log->tid : 0, POSTURE_RUNNING);
    actor->time += WAKE_LATENCY;
    act(actor, SCHED_RUNS, 0, POSTURE_RUNNING);
}

void script_sleep_until(struct script *script, struct actor *actor, nanos time)
{
    if (time > actor->time)
        actor_wait_until(
            actor, time + 50 * MICROSECOND + (nanos)random_below(&script->random, 40 * MICROSECOND),
            POSTURE_SLEEPING, NULL);
}

static void count_until(struct actor *actor, nanos time)
{
    const struct act *last = actor->played ? &actor->acts.items[actor->played - 1] : NULL;
    const nanos passed = time - actor->totals.time;

    if (last && last->record.change == SCHED_RUNS)
        actor->totals.ran += last->is_stolen ? 0 : passed;
    else if (last && last->record.change != SCHED_WAITS)
        actor->totals.waited += passed;
    actor->totals.time = time;
}

static void advance(struct actor *actor, nanos until)
{
    while (actor->played < actor->acts.count &&
           actor->acts.items[actor->played].record.time <= until) {
        const struct act *next = &actor->acts.items[actor->played];

        count_until(actor, next->record.time);
        actor->totals.turns += next->record.change == SCHED_RUNS;
        actor->totals.posture = next->posture;
        actor->totals.address = next->address;
        *array_push(&actor->unread) = next->record;
        actor->played++;
    }
    count_until(actor, until);
    *(struct glance *)ring_push(&actor->log->glances) = actor->totals;
}

static int by_time(const void *left, const void *right)
{
    const struct sched_record *a = left, *b = right;

    return (a->time > b->time) - (a->time < b->time);
}

static void read_records(struct script *script, enum vantage vantage, struct core_history *cores)
{
    sched_records records = {0};

    for (struct actor *actor = script->actors; actor < script->actors + script->count; actor++) {
        for (size_t i = 0; i < actor->unread.count; i++) {
            const struct sched_record *record = &actor->unread.items[i];
            const bool is_dropped = script->drop_one_in && record->change == SCHED_RUNS &&
                                    random_below(&script->random, script->drop_one_in) == 0;

            if (vantage == VANTAGE_WAKES ? !is_dropped : record->change != SCHED_WOKEN)
                *array_push(&records) = *record;
        }
        actor->unread.count = 0;
        actor->log->vantage = vantage;
        if (vantage == VANTAGE_WAKES)
            continue;
        /* The kernel adds a wait for a core to its total only once that is over. */
        const struct act *last = &actor->acts.items[actor->played - 1];
        const bool is_queued =
            last->record.change == SCHED_WOKEN || last->record.change == SCHED_PREEMPTED;
        const nanos waited =
            actor->totals.waited - (is_queued ? script->model.now - last->record.time : 0);

        intake_switches(actor->log, &records, waited - actor->read_waited, &actor->latency);
        actor->read_waited = waited;
        records.count = 0;
    }
    if (records.count > 0)
        qsort(records.items, records.count, sizeof *records.items, by_time);
    intake_tracepoints(&script->model.threads, cores, &records);
    for (size_t i = 0; i < script->count; i++)
        script->actors[i].log->traced_until = script->model.now;
    array_free(&records);
}

/* What the census learns once a frame. */
static void take_census(struct script *script)
{
    for (struct actor *actor = script->actors; actor < script->actors + script->count; actor++) {
        struct thread_log *log = actor->log;
        size_t rests = 0;

        for (size_t i = 0; i < actor->played; i++)
            rests += actor->acts.items[i].record.change == SCHED_WAITS;
        log->rests_per_second = counter_advance(&log->rests, script->model.now, (double)rests);
        log->cpu_percent = 100 * log->habit.running;
        if (log->cpu_percent > 0)
            log->ran_at = script->model.now;
    }
    threads_publish_stages(&script->model, script->pipeline);
    analysis_begin_round(&script->model);
    analysis_end_round(&script->model);
}

void script_play(struct script *script, enum vantage vantage, nanos length)
{
    struct model *model = &script->model;
    struct core_history cores = {0};
    nanos read_at = SCRIPT_START, framed_at = SCRIPT_START;

    while (model->now < SCRIPT_START + length) {
        model->now += 15 * MILLISECOND + (nanos)random_below(&script->random, 31 * MILLISECOND);
        for (size_t i = 0; i < script->count; i++)
            advance(&script->actors[i], model->now);
        if (vantage != VANTAGE_SAMPLES && model->now - read_at >= READ_EVERY) {
            read_records(script, vantage, &cores);
            read_at = model->now;
        }
        analysis_follow(model);
        if (model->now - framed_at >= SECOND) {
            take_census(script);
            framed_at = model->now;
        }
    }
    core_history_free(&cores);
    script->frame =
        analysis_frame(model, model_window(model), (struct period){SCRIPT_START, model->now});
}

const struct finding_row *script_first_finding(const struct script *script)
{
    assert_true(script->frame->findings.count > 0);
    return script->frame->findings.items;
}
