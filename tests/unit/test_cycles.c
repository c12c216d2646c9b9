/* Cycles and their causes, in made-up threads at each of the three levels. */
#include "../support/support.h"
#include "../support/thread_script.h"

#include "base/text.h"

#define PERIOD (10 * MILLISECOND)
#define LENGTH (9 * SECOND)
#define END (SCRIPT_START + LENGTH + SECOND)
#define FOR_EACH_LEVEL(level)                                                                      \
    for (enum vantage level = VANTAGE_SAMPLES; level <= VANTAGE_WAKES; level++)
#define FOR_EACH_TRACED_LEVEL(level)                                                               \
    for (enum vantage level = VANTAGE_SWITCHES; level <= VANTAGE_WAKES; level++)

enum {
    STAGES = 4,
};

static struct script *start(uint64_t seed)
{
    struct script *script = script_create(seed);

    actor_wait_until(script_thread(script, "main"), END, POSTURE_JOINING, NULL);
    return script;
}

static void add_sleeper(struct script *script, const char *name, nanos period)
{
    for (struct actor *actor = script_thread(script, name); actor->time < END;) {
        actor_compute(actor, 30 * MICROSECOND);
        script_sleep_until(script, actor, actor->time + period);
    }
}

static void suffer(struct script *script, struct actor *victim, enum delay_kind fault, nanos length,
                   struct actor *holder)
{
    if (fault == DELAY_COMPUTING) {
        actor_compute(victim, length);
    } else if (fault == DELAY_CORE) {
        actor_lose_core(victim, length);
    } else if (fault == DELAY_SLEEP) {
        script_sleep_until(script, victim, victim->time + length);
    } else if (fault == DELAY_LOCK) {
        script_sleep_until(script, holder, victim->time + length);
        actor_compute(holder, 20 * MICROSECOND);
        actor_wait_until(victim, holder->time, POSTURE_MUTEX_WAIT, holder);
        actor_compute(holder, 20 * MICROSECOND);
    }
}

static void assert_first(const struct script *script, enum finding_kind kind, const char *subject,
                         const char *words)
{
    const struct finding_row *first = script_first_finding(script);

    assert_contains(first->text, words);
    assert_string_equal(finding_kind_name(first->kind), finding_kind_name(kind));
    assert_string_equal(first->subject, subject);
}

static void assert_all_well(const struct script *script)
{
    if (script->frame->findings.count > 0)
        fail_msg("%s", script->frame->findings.items[0].text);
}

static int count_events(const struct frame *frame)
{
    int count = 0;

    for (size_t i = 0; i < frame->events.count; i++)
        count += frame->events.items[i].count;
    return count;
}

struct planted {
    ARRAY(struct stint) faults;
};

static void script_chain(struct script *script, struct planted *planted)
{
    static const enum delay_kind kinds[] = {DELAY_COMPUTING, DELAY_CORE, DELAY_LOCK, DELAY_SLEEP};
    static const char *const names[] = {"capture", "decode", "filter", "render"};
    const size_t pausing = random_below(&script->random, 2 * STAGES);
    struct actor *stages[STAGES];
    nanos work[STAGES];

    for (size_t i = 0; i < STAGES; i++) {
        stages[i] = script_thread(script, names[i]);
        work[i] = 100 * MICROSECOND + (nanos)random_below(&script->random, 400 * MICROSECOND);
    }

    struct actor *gui = script_thread(script, "gui");
    for (nanos cycle = 1; SCRIPT_START + cycle * PERIOD < END; cycle++) {
        const bool is_faulty = planted && cycle >= 200 && cycle < 850 && cycle % 25 == 0;
        const size_t struck = is_faulty ? random_below(&script->random, STAGES) : STAGES;

        script_sleep_until(script, stages[0], SCRIPT_START + cycle * PERIOD);
        for (size_t i = 0; i < STAGES; i++) {
            if (i > 0)
                actor_wait_until(stages[i], stages[i - 1]->time - 10 * MICROSECOND,
                                 POSTURE_PEER_WAIT, stages[i - 1]);
            actor_compute(stages[i], work[i]);
            if (i == pausing)
                script_sleep_until(script, stages[i], stages[i]->time + MILLISECOND);
            if (i == struck) {
                const struct stint fault = {
                    stages[i]->time,
                    6 * MILLISECOND + (nanos)random_below(&script->random, 12 * MILLISECOND),
                    kinds[random_below(&script->random, COUNT_OF(kinds))], stages[i]->log->tid};

                *array_push(&planted->faults) = fault;
                suffer(script, stages[i], fault.kind, fault.length, gui);
            }
            actor_compute(stages[i], work[i]);
        }
    }
    script_sleep_until(script, gui, END);
}

static bool is_explained(const struct thread_log *last, const struct stint *fault)
{
    for (size_t i = 0; i < last->late_cycles.count; i++) {
        const struct late_cycle *cycle = late_cycle_at(last, i);
        nanos sum = 0;

        for (enum delay_kind kind = 0; kind < DELAY_KIND_COUNT; kind++)
            sum += cycle->parts[kind];
        assert_int_equal(sum, cycle->delay);
        if (cycle->end > fault->start && cycle->start < fault->start + fault->length)
            return cycle->cause.kind == fault->kind && cycle->cause.tid == fault->tid;
    }
    return false;
}

static double score_chains(enum vantage level, unsigned drop_one_in)
{
    double right = 0, all = 0;

    for (uint64_t seed = 1; seed <= 8; seed++) {
        struct script *script = start(seed);
        struct planted planted = {0};

        script->drop_one_in = drop_one_in;
        script_chain(script, &planted);
        script_play(script, level, LENGTH);
        assert_close(latency_named(script->frame, "render.period")->p50_ms, 10, 0.1);
        for (size_t i = 0; i < planted.faults.count; i++, all++)
            right += is_explained(script->actors[STAGES].log, &planted.faults.items[i]);
        array_free(&planted.faults);
        script_free(script);
    }
    return right / all;
}

static void the_last_stage_of_a_chain_knows_which_thread_made_it_late_and_how(void **state)
{
    (void)state;
    assert_true(score_chains(VANTAGE_WAKES, 0) >= 0.95);
    assert_true(score_chains(VANTAGE_WAKES, 50) >= 0.9);
    assert_true(score_chains(VANTAGE_SWITCHES, 0) >= 0.85);
}

static void a_healthy_chain_has_rates_and_with_wakes_links(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        struct script *script = start(11);

        script_chain(script, NULL);
        add_sleeper(script, "heartbeat", 100 * MILLISECOND);
        script_play(script, level, LENGTH);
        assert_all_well(script);
        assert_int_equal(script->frame->events.count, 0);
        assert_int_equal(script->frame->buffers.count, level == VANTAGE_WAKES ? STAGES - 1 : 0);
        assert_close(stage_named(script->frame, "render")->rate_hz,
                     level == VANTAGE_SAMPLES ? NAN : 100, 1);
        assert_close(stage_named(script->frame, "heartbeat")->rate_hz, 10, 1);
        assert_true(stage_named(script->frame, "render")->starved_percent > 70);
        script_free(script);
    }
}

/* A 100 Hz loop that skips the cycles that it misses. */
static struct script *script_loop(enum delay_kind fault, nanos length, nanos every, bool is_stolen)
{
    struct script *script = start(3);
    struct actor *audio = script_thread(script, "audio"), *gui = script_thread(script, "gui");

    for (nanos next_fault = SCRIPT_START + 2 * SECOND; audio->time < END;) {
        script_sleep_until(script, audio, audio->time - audio->time % PERIOD + PERIOD);
        actor_compute(audio, 500 * MICROSECOND);
        if (audio->time >= next_fault && is_stolen)
            actor_be_stolen_from(audio, length);
        else if (audio->time >= next_fault)
            suffer(script, audio, fault, length, gui);
        next_fault += audio->time >= next_fault ? every : 0;
        actor_compute(audio, 500 * MICROSECOND);
    }
    script_sleep_until(script, gui, END);
    return script;
}

static void a_stall_of_80_ms_each_second_gets_its_cause_at_every_level(void **state)
{
    static const struct {
        enum delay_kind fault;
        enum finding_kind kind;
        const char *subject, *words, *with_wakes;
    } cases[] = {
        {DELAY_COMPUTING, FINDING_CPU_BOUND, "audio", "audio computed", "for up to 80 ms"},
        {DELAY_CORE, FINDING_CPU_CONTENTION, "program", "audio waited for core 1",
         "behind intruder"},
        {DELAY_LOCK, FINDING_LOCK_WAIT, "audio", "audio waited for a lock",
         "that gui held while it slept"},
    };

    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct script *script = script_loop(cases[i].fault, 80 * MILLISECOND, SECOND, false);

            script_play(script, level, LENGTH);
            assert_first(script, cases[i].kind, cases[i].subject, cases[i].words);
            if (level == VANTAGE_WAKES)
                assert_contains(script_first_finding(script)->text, cases[i].with_wakes);
            assert_int_equal(script->frame->findings.items[1].kind, FINDING_LATE);
            assert_string_equal(script->frame->findings.items[1].cause, cases[i].subject);
            assert_in_range(count_events(script->frame), 6, 8);

            const struct late_cycle_row *worst =
                stage_named(script->frame, "audio")->late_cycles.items;
            assert_close(worst->delay_ms, 80, level == VANTAGE_SAMPLES ? 25 : 1);
            assert_int_equal(worst->stints.count > 0, level != VANTAGE_SAMPLES);
            script_free(script);
        }
    }
}

static void one_late_cycle_is_an_event_and_no_finding(void **state)
{
    struct script *script = script_loop(DELAY_COMPUTING, 30 * MILLISECOND, 100 * SECOND, false);

    (void)state;
    script_play(script, VANTAGE_WAKES, LENGTH);
    assert_all_well(script);
    assert_int_equal(script->frame->events.count, 1);
    assert_string_equal(script->frame->events.items[0].text,
                        "audio was late by 30 ms: audio computed");
    script_free(script);
}

/* A loop that sleeps for the same time after each piece of work, and so drifts. */
static void a_loop_without_fixed_times_may_rest_longer_but_not_stall_in_its_work(void **state)
{
    static const struct {
        enum delay_kind fault;
        bool is_in_work;
        const char *words;
    } cases[] = {
        {DELAY_SLEEP, true, "scan slept"},
        {DELAY_LOCK, true, "scan waited for a lock"},
        {DELAY_SLEEP, false, NULL},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct script *script = start(4);
        struct actor *scan = script_thread(script, "scan"), *gui = script_thread(script, "gui");

        for (int cycle = 1; scan->time < END; cycle++) {
            const nanos stall = cycle % 100 == 0 ? 120 * MILLISECOND : 0;

            actor_compute(scan, 400 * MICROSECOND);
            if (stall && cases[i].is_in_work)
                suffer(script, scan, cases[i].fault, stall, gui);
            actor_compute(scan, MILLISECOND + (nanos)random_below(&script->random, PERIOD / 50));
            script_sleep_until(script, scan, scan->time + PERIOD + !cases[i].is_in_work * stall);
        }
        script_sleep_until(script, gui, END);
        script_play(script, VANTAGE_WAKES, LENGTH);
        assert_false(scan->log->rhythm.keeps_time);
        if (cases[i].words)
            assert_contains(script_first_finding(script)->text, cases[i].words);
        else
            assert_all_well(script);
        script_free(script);
    }
}

static bool is_unchecked(const struct frame *frame, const char *what)
{
    for (size_t i = 0; i < frame->unchecked.count; i++)
        if (text_equal(frame->unchecked.items[i].what, what))
            return true;
    return false;
}

static void a_loop_that_keeps_time_and_skips_beats_is_neither_blamed_nor_well(void **state)
{
    (void)state;
    for (nanos skipped = 0; skipped <= 12; skipped += 12) {
        struct script *script = start(5);
        struct actor *camera = script_thread(script, "camera");

        for (nanos beat = 1; camera->time < END; beat += 1 + skipped * (beat % 100 == 0)) {
            script_sleep_until(script, camera, SCRIPT_START + beat * PERIOD);
            actor_compute(camera, MILLISECOND);
        }
        script_play(script, VANTAGE_WAKES, LENGTH);
        assert_all_well(script);
        assert_int_equal(is_unchecked(script->frame, "its pauses"), skipped > 0);
        script_free(script);
    }
}

static void a_single_stall_is_a_finding_only_if_it_is_long(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (nanos length = 100 * MILLISECOND; length <= SECOND; length *= 10) {
            struct script *script = script_loop(DELAY_COMPUTING, length, 100 * SECOND, false);

            script_play(script, level, LENGTH);
            if (length == SECOND)
                assert_first(script, FINDING_CPU_BOUND, "audio", "audio computed");
            else
                assert_all_well(script);
            script_free(script);
        }
    }
}

/* None of them is three periods long, so none is a miss. */
static void many_overruns_are_no_stray_cycles(void **state)
{
    (void)state;
    for (int every = 12; every <= 120; every *= 10) {
        struct script *script = start(22);
        struct actor *convert = script_thread(script, "convert");

        for (int cycle = 1; convert->time < END; cycle++) {
            actor_compute(convert, (cycle % every ? 10 : 90) * MILLISECOND +
                                       (nanos)random_below(&script->random, MILLISECOND));
            script_sleep_until(script, convert, convert->time + 3 * PERIOD);
        }
        script_play(script, VANTAGE_WAKES, LENGTH);
        assert_all_well(script);
        assert_int_equal(is_unchecked(script->frame, "its pauses"), every == 12);
        script_free(script);
    }
}

/* It keeps taking turns as often, so only the place tells. */
static void a_loop_that_never_gets_back_to_its_sleep_is_not_well(void **state)
{
    (void)state;
    for (int is_blocked = 0; is_blocked <= 1; is_blocked++) {
        struct script *script = start(21);
        struct actor *axis = script_thread(script, "axis");

        while (axis->time < END) {
            const bool has_changed = is_blocked && axis->time > SCRIPT_START + 2 * SECOND;

            actor_wait_until(axis, axis->time + PERIOD,
                             has_changed ? POSTURE_READING : POSTURE_SLEEPING, NULL);
            actor_compute(axis, 500 * MICROSECOND);
        }
        script_play(script, VANTAGE_SAMPLES, LENGTH);
        assert_all_well(script);
        assert_int_equal(is_unchecked(script->frame, "its pauses"), is_blocked);
        script_free(script);
    }
}

/* A loop at 100 Hz that waits once, for so long, in that posture. Returns whether it is doubted. */
static bool is_doubted_after_one_wait(nanos work, enum posture posture, nanos length)
{
    struct script *script = start(23);
    struct actor *logger = script_thread(script, "logger");

    for (int cycle = 1; logger->time < END; cycle++) {
        actor_wait_until(logger, logger->time + PERIOD, POSTURE_READING, NULL);
        actor_compute(logger, work);
        if (cycle == 300)
            actor_wait_until(logger, logger->time + length, posture, NULL);
    }
    script_play(script, VANTAGE_SAMPLES, LENGTH);
    assert_all_well(script);

    const bool is_doubted = is_unchecked(script->frame, "its pauses");
    script_free(script);
    return is_doubted;
}

static void one_stall_for_a_child_or_for_room_is_not_well(void **state)
{
    const nanos work = 50 * MICROSECOND;

    (void)state;
    assert_true(is_doubted_after_one_wait(work, POSTURE_JOINING, 100 * MILLISECOND));
    assert_true(is_doubted_after_one_wait(work, POSTURE_WRITING, 100 * MILLISECOND));
    assert_false(is_doubted_after_one_wait(work, POSTURE_JOINING, 15 * MILLISECOND));
    assert_false(is_doubted_after_one_wait(work, POSTURE_READING, 100 * MILLISECOND));
}

static void a_quick_loop_that_freezes_is_not_well_however_light_its_work(void **state)
{
    (void)state;
    assert_true(is_doubted_after_one_wait(50 * MICROSECOND, POSTURE_READING, SECOND));
    assert_false(is_doubted_after_one_wait(50 * MICROSECOND, POSTURE_READING, 250 * MILLISECOND));
}

/* Each reply comes in an interrupt: as the server ends its work, or from afar and a little later.
 */
static struct script *script_slow_replies(nanos transit)
{
    struct script *script = start(24);
    struct actor *client = script_thread(script, "client"),
                 *server = script_thread(script, "server");

    server->log->pid = server->log->tid;
    for (int cycle = 1; client->time < END; cycle++) {
        script_sleep_until(script, client, client->time + PERIOD);
        actor_compute(client, 500 * MICROSECOND);
        actor_wait_until(server, client->time, POSTURE_READING, NULL);
        actor_compute(server, cycle % 80 ? 300 * MICROSECOND : 200 * MILLISECOND);
        actor_wait_until(client, server->time + transit, POSTURE_READING, NULL);
        actor_compute(client, 500 * MICROSECOND);
        actor_compute(server, 20 * MICROSECOND);
    }
    script_play(script, VANTAGE_WAKES, LENGTH);
    return script;
}

static const struct finding_row *find_kind(const struct frame *frame, enum finding_kind kind)
{
    for (size_t i = 0; i < frame->findings.count; i++)
        if (frame->findings.items[i].kind == kind)
            return &frame->findings.items[i];
    return NULL;
}

static void a_reply_over_loopback_is_followed_to_its_sender(void **state)
{
    struct script *near = script_slow_replies(0), *far = script_slow_replies(2 * MILLISECOND);

    (void)state;
    assert_first(near, FINDING_CPU_BOUND, "server", "server computed");
    assert_null(find_kind(near->frame, FINDING_BLOCKED));
    assert_non_null(find_kind(far->frame, FINDING_BLOCKED));
    assert_contains(find_kind(far->frame, FINDING_BLOCKED)->advice, "the other end");
    script_free(near);
    script_free(far);
}

static void check_input_that_ends_after(nanos span)
{
    struct script *script = start(25);
    struct actor *parser = script_thread(script, "parser"),
                 *writer = script_thread(script, "writer");

    while (parser->time < SCRIPT_START + span) {
        script_sleep_until(script, parser, parser->time + 2 * PERIOD);
        actor_compute(parser, 500 * MICROSECOND);
        actor_wait_until(writer, parser->time, POSTURE_TIMED_WAIT, parser);
        actor_compute(parser, 20 * MICROSECOND);
        actor_compute(writer, 500 * MICROSECOND);
    }
    actor_wait_until(parser, END, POSTURE_READING, NULL);
    while (writer->time < END) {
        actor_wait_until(writer, writer->time + 200 * MILLISECOND, POSTURE_TIMED_WAIT, NULL);
        actor_compute(writer, 300 * MICROSECOND);
    }
    script_play(script, VANTAGE_WAKES, LENGTH);
    assert_null(find_kind(script->frame, FINDING_BOTTLENECK));
    script_free(script);
}

/* The first inputs end before the writer's usual pace has been learnt. */
static void a_worker_that_only_times_out_is_no_bottleneck(void **state)
{
    (void)state;
    for (nanos span = 1500 * MILLISECOND; span <= 3500 * MILLISECOND; span += 250 * MILLISECOND)
        check_input_that_ends_after(span);
}

static bool is_taken_for_the_intruder(double cpu_percent, bool is_real_time)
{
    struct script *script = script_loop(DELAY_CORE, 80 * MILLISECOND, SECOND, false);
    struct process_row *other = &process_add(&script->model, 9, sizeof(struct process))->row;

    other->name = "other";
    other->core = script->actors[1].log->core;
    other->cpu_percent = cpu_percent;
    other->kernel_priority = is_real_time ? -50 : 20;
    script_play(script, VANTAGE_SAMPLES, LENGTH);

    const struct finding_row *contention = find_kind(script->frame, FINDING_CPU_CONTENTION);
    assert_non_null(contention);

    const bool is_named = strstr(contention->text, "behind other") != NULL;
    script_free(script);
    return is_named;
}

static void a_light_process_on_the_same_core_is_not_blamed_for_long_waits(void **state)
{
    (void)state;
    assert_false(is_taken_for_the_intruder(8, false));
    assert_true(is_taken_for_the_intruder(8, true));
    assert_true(is_taken_for_the_intruder(40, false));
}

/* Now and then the sink has little to do with an item, and the next comes off the beat. */
static void the_usual_rest_of_a_source_makes_nobody_late(void **state)
{
    struct script *script = start(6);
    struct actor *source = script_thread(script, "source"), *scale = script_thread(script, "scale"),
                 *sink = script_thread(script, "sink");

    (void)state;
    for (nanos beat = 1; source->time < END; beat++) {
        script_sleep_until(script, source, SCRIPT_START + beat * PERIOD);
        actor_compute(source, 500 * MICROSECOND);
        actor_wait_until(scale, source->time - 10 * MICROSECOND, POSTURE_PEER_WAIT, source);
        actor_compute(scale, beat % 30 == 1 ? 2 * MILLISECOND : 500 * MICROSECOND);
        actor_wait_until(sink, scale->time - 10 * MICROSECOND, POSTURE_PEER_WAIT, scale);
        actor_compute(sink, beat % 30 == 0 ? 20 * MICROSECOND : 400 * MICROSECOND);
    }
    script_play(script, VANTAGE_SWITCHES, LENGTH);
    assert_all_well(script);
    assert_int_equal(script->frame->events.count, 0);
    script_free(script);
}

/* A thread that a condition wakes often finds that the waker still holds the mutex. */
static void a_moments_wait_after_the_rest_is_not_the_rest(void **state)
{
    struct script *script = start(7);
    struct actor *source = script_thread(script, "source"), *sink = script_thread(script, "sink");

    (void)state;
    for (nanos beat = 1; source->time < END; beat++) {
        script_sleep_until(script, source, SCRIPT_START + beat * PERIOD);
        actor_compute(source, MILLISECOND + (nanos)random_below(&script->random, PERIOD / 50));
        actor_wait_until(sink, source->time - 50 * MICROSECOND, POSTURE_PEER_WAIT, source);
        actor_compute(sink, 10 * MICROSECOND);
        actor_wait_until(sink, sink->time + 5 * MICROSECOND, POSTURE_MUTEX_WAIT, source);
        actor_compute(sink, 300 * MICROSECOND);
    }
    script_play(script, VANTAGE_WAKES, LENGTH);
    assert_all_well(script);
    assert_true(latency_named(script->frame, "sink.cycle")->max_ms < 1);
    script_free(script);
}

/* Python's threads ask for its lock every 5 ms, and the holder need not pause as it lets go. */
static void timeouts_beside_a_busy_thread_are_waits_for_an_interpreter(void **state)
{
    struct script *script = start(8);
    struct actor *sampler = script_thread(script, "sampler"), *sort = script_thread(script, "sort");

    (void)state;
    while (sampler->time < END) {
        script_sleep_until(script, sampler, sampler->time - sampler->time % PERIOD + PERIOD);
        if (sampler->time > sort->time + SECOND) {
            script_sleep_until(script, sort, sampler->time - MILLISECOND);
            actor_compute(sort, 150 * MILLISECOND);
            for (int i = 0; i < 20; i++) {
                actor_compute(sampler, 20 * MICROSECOND);
                actor_wait_until(sampler, sampler->time + 5070 * MICROSECOND, POSTURE_TIMED_WAIT,
                                 NULL);
            }
        }
        actor_compute(sampler, MILLISECOND);
    }
    script_sleep_until(script, sort, END);
    script_play(script, VANTAGE_SWITCHES, LENGTH);
    assert_first(script, FINDING_LOCK_WAIT, "sampler", "that sort held while it computed");
    script_free(script);
}

static void a_sleep_blocks_an_event_loop_but_not_a_client_that_polls(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (int uses_epoll = 0; uses_epoll <= 1; uses_epoll++) {
            struct script *script = start(10);
            struct actor *loop = script_thread(script, "loop");

            loop->totals.is_in_epoll = uses_epoll;
            for (int cycle = 1; loop->time < END; cycle++) {
                actor_wait_until(loop, loop->time + PERIOD, POSTURE_POLLING, NULL);
                actor_compute(loop,
                              MILLISECOND + (nanos)random_below(&script->random, PERIOD / 50));
                if (cycle % 100 == 0)
                    script_sleep_until(script, loop, loop->time + 300 * MILLISECOND);
            }
            script_play(script, level, LENGTH);
            if (uses_epoll)
                assert_first(script, FINDING_BOTTLENECK, "loop", "loop slept");
            else
                assert_all_well(script);
            script_free(script);
        }
    }
}

/* It rests in `rest` at 50 Hz. From 4 s on it waits in `trouble` for `wait` after each turn. */
static struct script *script_change(enum posture rest, enum posture trouble, nanos wait)
{
    struct script *script = start(11);
    struct actor *worker = script_thread(script, "worker");

    worker->totals.is_in_epoll = rest == POSTURE_POLLING;
    while (worker->time < END) {
        const bool has_changed = worker->time > SCRIPT_START + 4 * SECOND;

        actor_wait_until(worker, worker->time + (has_changed ? wait : 2 * PERIOD),
                         has_changed ? trouble : rest, NULL);
        actor_compute(worker, MILLISECOND);
    }
    script_play(script, VANTAGE_SAMPLES, LENGTH);
    return script;
}

static void a_thread_that_falls_from_its_usual_pace_is_found_by_samples(void **state)
{
    static const struct {
        enum posture rest, trouble;
        nanos wait;
        enum finding_kind kind;
        const char *words;
    } cases[] = {
        {POSTURE_PEER_WAIT, POSTURE_PEER_WAIT, 3 * PERIOD},
        {POSTURE_PEER_WAIT, POSTURE_PEER_WAIT, 10 * PERIOD, FINDING_LATE, "has slowed"},
        {POSTURE_TIMED_WAIT, POSTURE_TIMED_WAIT, 20 * PERIOD, FINDING_LATE, "has slowed"},
        {POSTURE_POLLING, POSTURE_POLLING, LENGTH, FINDING_LATE, "all but stopped"},
        {POSTURE_POLLING, POSTURE_PEER_WAIT, LENGTH, FINDING_HUNG, "its event loop"},
        {POSTURE_PEER_WAIT, POSTURE_TIMED_WAIT, 10 * PERIOD, FINDING_BOTTLENECK, "no longer waits"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct script *script = script_change(cases[i].rest, cases[i].trouble, cases[i].wait);

        if (cases[i].words)
            assert_first(script, cases[i].kind, "worker", cases[i].words);
        else
            assert_all_well(script);
        script_free(script);
    }
}

static void a_light_loop_that_waits_for_a_files_lock_is_late(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        struct script *script = start(12);
        struct actor *writer = script_thread(script, "writer");

        for (int cycle = 1; writer->time < END; cycle++) {
            script_sleep_until(script, writer, writer->time + 2 * PERIOD);
            actor_compute(writer, 30 * MICROSECOND);
            if (cycle % 50 == 0)
                actor_wait_until(writer, writer->time + 400 * MILLISECOND, POSTURE_FILE_LOCK, NULL);
            actor_compute(writer, 30 * MICROSECOND);
        }
        script_play(script, level, LENGTH);
        assert_first(script, FINDING_LOCK_WAIT, "writer", "waited for a lock");
        script_free(script);
    }
}

/* As a collector stops every thread of its runtime. */
static void a_light_loop_is_late_after_three_periods_behind_a_lock(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (nanos wait = 10 * MILLISECOND; wait <= 80 * MILLISECOND; wait *= 8) {
            struct script *script = start(14);
            struct actor *loop = script_thread(script, "loop"), *gc = script_thread(script, "gc");

            for (int cycle = 1; loop->time < END; cycle++) {
                script_sleep_until(script, loop, loop->time + 2 * PERIOD);
                actor_compute(loop, 30 * MICROSECOND);
                if (cycle % 50 == 0)
                    suffer(script, loop, DELAY_LOCK, wait, gc);
                actor_compute(loop, (nanos)random_below(&script->random, 100 * MICROSECOND));
            }
            script_sleep_until(script, gc, END);
            script_play(script, level, LENGTH);
            if (wait > 6 * PERIOD)
                assert_first(script, FINDING_LOCK_WAIT, "loop", "waited for a lock");
            else
                assert_all_well(script);
            script_free(script);
        }
    }
}

/* As Node.js runs a child synchronously. */
static void a_nested_event_loop_holds_up_the_outer_one(void **state)
{
    (void)state;
    for (int is_nested = 0; is_nested <= 1; is_nested++) {
        struct script *script = start(23);
        struct actor *loop = script_thread(script, "loop");

        loop->totals.is_in_epoll = true;
        for (int cycle = 1; loop->time < END; cycle++) {
            const bool is_long = cycle % 50 == 0;

            loop->address = is_long && is_nested ? 8192 : 4096;
            actor_wait_until(loop, loop->time + (is_long ? 30 : 2) * PERIOD, POSTURE_POLLING, NULL);
            actor_compute(loop, MILLISECOND);
        }
        script_play(script, VANTAGE_SAMPLES, LENGTH);
        if (is_nested)
            assert_first(script, FINDING_BOTTLENECK, "loop", "loop slept");
        else
            assert_all_well(script);
        script_free(script);
    }
}

static void waits_for_a_lock_that_samples_barely_time_are_not_well(void **state)
{
    (void)state;
    for (nanos wait = 2 * MILLISECOND; wait <= 40 * MILLISECOND; wait *= 20) {
        struct script *script = script_loop(DELAY_LOCK, wait, 2 * SECOND / 3, false);

        script_play(script, VANTAGE_SAMPLES, LENGTH);
        assert_all_well(script);
        assert_int_equal(is_unchecked(script->frame, "its pauses"), wait > PERIOD);
        script_free(script);
    }
}

/* The twin's longer sleeps are in the usual place, and so its own choice. */
static void a_sleep_at_another_place_is_within_the_work(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (int is_elsewhere = 0; is_elsewhere <= 1; is_elsewhere++) {
            struct script *script = start(18);
            struct actor *meter = script_thread(script, "meter");

            for (int cycle = 1; meter->time < END; cycle++) {
                meter->address = 0x7000;
                script_sleep_until(script, meter, meter->time - meter->time % PERIOD + PERIOD);
                actor_compute(meter, 30 * MICROSECOND);
                meter->address -= is_elsewhere ? 16 : 0;
                if (cycle % 100 == 0)
                    script_sleep_until(script, meter, meter->time + 100 * MILLISECOND);
            }
            script_play(script, level, LENGTH);
            if (is_elsewhere)
                assert_first(script, FINDING_BOTTLENECK, "meter", "meter slept");
            else
                assert_all_well(script);
            script_free(script);
        }
    }
}

/* Four tries take one period, and each does as much as a cycle of so light a loop. */
static void tries_for_an_interpreters_lock_are_no_cycles(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        struct script *script = start(19);
        struct actor *beat = script_thread(script, "beat"),
                     *parser = script_thread(script, "parser");

        for (int cycle = 1; beat->time < END; cycle++) {
            script_sleep_until(script, beat, beat->time - beat->time % (2 * PERIOD) + 2 * PERIOD);
            if (cycle % 50 == 0) {
                script_sleep_until(script, parser, beat->time - MILLISECOND);
                actor_compute(parser, 110 * MILLISECOND);
            }
            while (beat->time < parser->time) {
                actor_compute(beat, 20 * MICROSECOND);
                actor_wait_until(beat, nanos_min(beat->time + 5020 * MICROSECOND, parser->time),
                                 POSTURE_TIMED_WAIT,
                                 beat->time + 5020 * MICROSECOND > parser->time ? parser : NULL);
            }
            actor_compute(beat, 30 * MICROSECOND);
        }
        script_sleep_until(script, parser, END);
        script_play(script, level, LENGTH);
        assert_first(script, FINDING_LOCK_WAIT, "beat", "that parser held while it computed");
        script_free(script);
    }
}

/* A source deals 100 items a second at random, and each keeps its worker asleep for 17 ms. */
static struct script *script_shards(unsigned percent_to_first)
{
    static const char *const names[] = {"shard-0", "shard-1", "shard-2", "shard-3"};
    struct script *script = start(20);
    struct actor *source = script_thread(script, "source"), *shards[COUNT_OF(names)];

    for (size_t i = 0; i < COUNT_OF(names); i++)
        shards[i] = script_thread(script, names[i]);
    for (nanos beat = 1; source->time < END; beat++) {
        struct actor *shard = random_below(&script->random, 100) < percent_to_first
                                  ? shards[0]
                                  : shards[1 + random_below(&script->random, 3)];

        script_sleep_until(script, source, SCRIPT_START + beat * PERIOD);
        actor_compute(source, 300 * MICROSECOND);
        actor_wait_until(shard, source->time - 10 * MICROSECOND, POSTURE_PEER_WAIT, source);
        actor_compute(shard, 150 * MICROSECOND);
        script_sleep_until(script, shard, shard->time + 17 * MILLISECOND);
        actor_compute(shard, 150 * MICROSECOND);
    }
    return script;
}

static void a_worker_that_never_waits_as_its_fellows_do_has_too_much(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        struct script *hot = script_shards(75), *even = script_shards(25);

        script_play(hot, level, LENGTH);
        if (level == VANTAGE_WAKES)
            assert_first(hot, FINDING_BOTTLENECK, "shard-0", "as the other workers do");
        else
            assert_true(is_unchecked(hot->frame, "its sleep"));
        script_play(even, level, LENGTH);
        assert_all_well(even);
        assert_false(is_unchecked(even->frame, "its sleep"));
        script_free(hot);
        script_free(even);
    }
}

static void time_that_the_hypervisor_took_is_not_computing(void **state)
{
    (void)state;
    FOR_EACH_TRACED_LEVEL(level)
    {
        struct script *seldom = script_loop(DELAY_CORE, 40 * MILLISECOND, SECOND, true);
        struct script *often = script_loop(DELAY_CORE, 40 * MILLISECOND, SECOND / 5, true);

        script_play(seldom, level, LENGTH);
        assert_all_well(seldom);
        assert_contains(seldom->frame->events.items[0].text, "behind the hypervisor");
        script_play(often, level, LENGTH);
        assert_first(often, FINDING_CPU_CONTENTION, "program", "behind the hypervisor");
        script_free(seldom);
        script_free(often);
    }
}

/* A source at 50 Hz, a worker and a sink. A worker that needs over 20 ms has a full queue. */
static struct script *script_workers(nanos cost, bool computes)
{
    struct script *script = start(5);

    add_sleeper(script, "heartbeat", 100 * MILLISECOND);

    struct actor *source = script_thread(script, "source"),
                 *worker = script_thread(script, "worker");
    struct actor *sink = script_thread(script, "sink");
    for (nanos due = SCRIPT_START; worker->time < END; due += 2 * PERIOD) {
        if (cost > 2 * PERIOD) {
            actor_wait_until(source, worker->time + 10 * MICROSECOND, POSTURE_PEER_WAIT, worker);
            actor_compute(source, 50 * MICROSECOND);
        } else {
            script_sleep_until(script, source, due);
            actor_compute(source, 50 * MICROSECOND);
            actor_wait_until(worker, source->time, POSTURE_PEER_WAIT, source);
        }
        actor_compute(worker, computes ? cost : 50 * MICROSECOND);
        script_sleep_until(script, worker, worker->time + (computes ? 0 : cost));
        actor_compute(worker, 50 * MICROSECOND);
        actor_wait_until(sink, worker->time, POSTURE_PEER_WAIT, worker);
        actor_compute(sink, 50 * MICROSECOND);
    }
    return script;
}

static void a_slow_worker_is_blamed_and_not_the_source_or_the_heartbeat(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (int computes = 0; computes <= 1; computes++) {
            struct script *slow = script_workers(35 * MILLISECOND, computes);
            struct script *twin = script_workers(5 * MILLISECOND, computes);

            script_play(slow, level, LENGTH);
            assert_first(slow, computes ? FINDING_CPU_BOUND : FINDING_BOTTLENECK, "worker",
                         computes ? "computes 100%" : "source and sink");
            assert_int_equal(slow->frame->findings.count, 1);
            script_play(twin, level, LENGTH);
            assert_all_well(twin);
            script_free(slow);
            script_free(twin);
        }
    }
}

/* It sleeps through its work, and was started before the two that wait for it. */
static void a_sleeper_that_does_more_than_its_followers_may_be_their_bottleneck(void **state)
{
    (void)state;
    for (int is_busiest = 0; is_busiest <= 1; is_busiest++) {
        struct script *script = start(16);
        struct actor *sleeper = script_thread(script, "sleeper");
        struct actor *followers[] = {script_thread(script, "reader"),
                                     script_thread(script, "sink")};

        while (sleeper->time < END) {
            script_sleep_until(script, sleeper, sleeper->time + 3 * PERIOD);
            actor_compute(sleeper, MILLISECOND + (nanos)random_below(&script->random, PERIOD / 20));
            for (size_t i = 0; i < COUNT_OF(followers); i++) {
                actor_wait_until(followers[i], sleeper->time - 10 * MICROSECOND, POSTURE_PEER_WAIT,
                                 sleeper);
                actor_compute(followers[i], is_busiest ? 100 * MICROSECOND : 3 * MILLISECOND);
            }
        }
        script_play(script, VANTAGE_WAKES, LENGTH);
        assert_all_well(script);
        assert_int_equal(is_unchecked(script->frame, "its sleep"), is_busiest);
        script_free(script);
    }
}

static void a_worker_may_idle_while_one_of_the_same_name_goes_on(void **state)
{
    static const char *const others[] = {"worker-2", "logger", "worker-1"};

    (void)state;
    for (size_t other = 0; other < COUNT_OF(others); other++) {
        struct script *script = start(17);
        struct actor *workers[] = {script_thread(script, "worker-1"),
                                   script_thread(script, others[other])};

        for (size_t i = 0; i < COUNT_OF(workers); i++) {
            while (workers[i]->time < END) {
                const bool is_idle = i == 0 && workers[i]->time > SCRIPT_START + 4 * SECOND;

                actor_wait_until(workers[i], workers[i]->time + (is_idle ? LENGTH : 2 * PERIOD),
                                 POSTURE_POLLING, NULL);
                actor_compute(workers[i], MILLISECOND);
            }
        }
        script_play(script, VANTAGE_SAMPLES, LENGTH);
        if (text_equal(others[other], "worker-2"))
            assert_all_well(script);
        else
            assert_first(script, FINDING_LATE, "worker-1", "all but stopped");
        script_free(script);
    }
}

static void a_thread_that_spins_for_paced_input_is_not_blamed(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        struct script *script = start(7);

        add_sleeper(script, "source", 20 * MILLISECOND);
        script_thread(script, "spinner");
        script_play(script, level, LENGTH);
        assert_all_well(script);
        script_free(script);
    }
}

static void a_thread_is_held_to_the_rate_that_the_user_expects(void **state)
{
    (void)state;
    FOR_EACH_LEVEL(level)
    {
        for (int expected = 25; expected <= 50; expected *= 2) {
            struct script *script = start(9);

            add_sleeper(script, "camera", 40 * MILLISECOND);
            script->actors[1].log->expected_hz = expected;
            script_play(script, level, LENGTH);
            if (expected == 25)
                assert_all_well(script);
            else
                assert_first(script, FINDING_BOTTLENECK, "camera", "of 50 Hz");
            script_free(script);
        }
    }
}

static void an_expected_rate_finds_cycles_that_have_no_rhythm(void **state)
{
    (void)state;
    for (int is_told = 0; is_told <= 1; is_told++) {
        struct script *script = start(13);
        struct actor *actor = script_thread(script, "uneven");

        actor->log->expected_hz = is_told ? 50 : NAN;
        while (actor->time < END) {
            actor_compute(actor, MILLISECOND);
            actor_wait_until(actor,
                             actor->time + 5 * MILLISECOND +
                                 (nanos)random_below(&script->random, 28 * MILLISECOND),
                             POSTURE_READING, NULL);
        }
        script_play(script, VANTAGE_SWITCHES, LENGTH);
        assert_close(stage_named(script->frame, "uneven")->rate_hz, is_told ? 50 : NAN, 7);
        script_free(script);
    }
}

static void a_ring_of_locks_is_a_deadlock(void **state)
{
    struct script *script = start(15);
    struct actor *left = script_thread(script, "left"), *right = script_thread(script, "right");

    (void)state;
    actor_wait_until(left, END, POSTURE_MUTEX_WAIT, NULL);
    actor_wait_until(right, END, POSTURE_MUTEX_WAIT, NULL);
    left->log->lock_holder = right->log->tid;
    right->log->lock_holder = left->log->tid;
    script_play(script, VANTAGE_SAMPLES, LENGTH);
    assert_first(
        script, FINDING_HUNG, "left",
        "left waits for a lock that right holds, and right waits for a lock that left holds");
    assert_int_equal(script->frame->findings.count, 1);
    script_free(script);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_stage_of_a_chain_knows_which_thread_made_it_late_and_how),
        cmocka_unit_test(a_healthy_chain_has_rates_and_with_wakes_links),
        cmocka_unit_test(a_stall_of_80_ms_each_second_gets_its_cause_at_every_level),
        cmocka_unit_test(one_late_cycle_is_an_event_and_no_finding),
        cmocka_unit_test(a_loop_without_fixed_times_may_rest_longer_but_not_stall_in_its_work),
        cmocka_unit_test(a_loop_that_keeps_time_and_skips_beats_is_neither_blamed_nor_well),
        cmocka_unit_test(a_single_stall_is_a_finding_only_if_it_is_long),
        cmocka_unit_test(many_overruns_are_no_stray_cycles),
        cmocka_unit_test(a_loop_that_never_gets_back_to_its_sleep_is_not_well),
        cmocka_unit_test(a_reply_over_loopback_is_followed_to_its_sender),
        cmocka_unit_test(a_worker_that_only_times_out_is_no_bottleneck),
        cmocka_unit_test(a_light_process_on_the_same_core_is_not_blamed_for_long_waits),
        cmocka_unit_test(one_stall_for_a_child_or_for_room_is_not_well),
        cmocka_unit_test(a_quick_loop_that_freezes_is_not_well_however_light_its_work),
        cmocka_unit_test(the_usual_rest_of_a_source_makes_nobody_late),
        cmocka_unit_test(a_moments_wait_after_the_rest_is_not_the_rest),
        cmocka_unit_test(timeouts_beside_a_busy_thread_are_waits_for_an_interpreter),
        cmocka_unit_test(a_sleep_blocks_an_event_loop_but_not_a_client_that_polls),
        cmocka_unit_test(a_thread_that_falls_from_its_usual_pace_is_found_by_samples),
        cmocka_unit_test(a_light_loop_that_waits_for_a_files_lock_is_late),
        cmocka_unit_test(a_light_loop_is_late_after_three_periods_behind_a_lock),
        cmocka_unit_test(a_nested_event_loop_holds_up_the_outer_one),
        cmocka_unit_test(waits_for_a_lock_that_samples_barely_time_are_not_well),
        cmocka_unit_test(a_sleep_at_another_place_is_within_the_work),
        cmocka_unit_test(tries_for_an_interpreters_lock_are_no_cycles),
        cmocka_unit_test(a_worker_that_never_waits_as_its_fellows_do_has_too_much),
        cmocka_unit_test(time_that_the_hypervisor_took_is_not_computing),
        cmocka_unit_test(a_slow_worker_is_blamed_and_not_the_source_or_the_heartbeat),
        cmocka_unit_test(a_sleeper_that_does_more_than_its_followers_may_be_their_bottleneck),
        cmocka_unit_test(a_worker_may_idle_while_one_of_the_same_name_goes_on),
        cmocka_unit_test(a_thread_that_spins_for_paced_input_is_not_blamed),
        cmocka_unit_test(a_thread_is_held_to_the_rate_that_the_user_expects),
        cmocka_unit_test(an_expected_rate_finds_cycles_that_have_no_rhythm),
        cmocka_unit_test(a_ring_of_locks_is_a_deadlock),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
