#include "source/threads/tracer.h"

#include <unistd.h>

#include "source/threads/allowance.h"
#include "source/threads/census.h"
#include "source/threads/intake.h"
#include "source/threads/tap.h"
#include "wire/proc/proc_scan.h"
#include "wire/proc/proc_task.h"

#define READ_EVERY (100 * MILLISECOND)
#define FIRST_REVIEW_AFTER (150 * MILLISECOND)
#define REVIEW_EVERY (1 * SECOND)
#define LOSS_TOLD_FOR (10 * SECOND)
/* A program that keeps starting threads gets a new tap ever less often, up to this. */
#define LONGEST_REOPEN_DELAY (16 * SECOND)
#define STRANGERS_KEPT 0.98 /* of their rate, at each review while it cannot be measured */

struct tracer {
    struct model *model;
    const struct clock *clock;
    struct proc_files *files;
    struct worker *worker;

    struct tap *tap; /* NULL until one has been opened */
    enum vantage best;
    bool is_opening, is_on, has_too_many;
    nanos reopen_at, reopen_delay;

    struct counter machine_switches;
    struct switch_rates rates;
    double recorded, recorded_seconds; /* switches since the last review, and over how long */
    double stranger_rate;
    struct tracing_allowance allowance;
    unsigned reviews;
    nanos next_review, read_at, lost_at;
};

struct tap_job {
    struct job job;
    struct tap *tap; /* the job's own, until the loop takes it */
    enum vantage best;
    struct tracer *tracer; /* only for the loop */
};

static void close_tap(struct job *base)
{
    tap_close(((struct tap_job *)base)->tap);
}

static void release_job(struct job *base)
{
    struct tap_job *job = (struct tap_job *)base;

    if (job->tap)
        tap_close(job->tap);
    free(job->tap);
    free(job);
}

static void submit(struct tracer *tracer, struct tap *tap, struct job steps)
{
    struct tap_job *job = xmalloc(sizeof *job);

    *job = (struct tap_job){steps, tap, tracer->best, tracer};
    worker_submit(tracer->worker, &job->job);
}

static double present_cost(const struct tracer *tracer)
{
    return tracing_cost(tracer->tap ? tracer->tap->vantage : tracer->best, tracer->rates);
}

static void read_tap(struct tracer *tracer)
{
    const nanos now = tracer->model->now, span = nanos_max(now - tracer->read_at, 1);
    const struct tap_reading reading =
        tap_read(tracer->tap, &tracer->model->threads, tracer->files, tracer->clock);
    const double seen = (double)reading.switches / to_seconds(span);
    const struct switch_rates rates = {reading.has_lost ? fmax(seen, tracer->rates.traced) : seen,
                                       tracer->rates.machine};

    tracing_spend(&tracer->allowance, tracing_cost(tracer->tap->vantage, rates), span);
    tracer->recorded += (double)reading.switches;
    tracer->recorded_seconds += to_seconds(span);
    tracer->read_at = now;
    if (reading.has_lost)
        tracer->lost_at = now;
}

/* Of the threads that the tap does not hold; of all, if it is NULL. */
static void mark_gaps(struct tracer *tracer, const struct tap *tap)
{
    for (size_t i = 0; i < tracer->model->threads.logs.count; i++) {
        struct thread_log *log = thread_log_at(&tracer->model->threads, i);

        if (!tap || !tap_has(tap, log->tid))
            intake_gap(log);
    }
}

static void switch_tracing(struct tracer *tracer, bool is_on)
{
    tap_enable(tracer->tap, is_on);
    if (!is_on) {
        read_tap(tracer);
        mark_gaps(tracer, NULL);
    }
    tracer->is_on = is_on;
    tracer->read_at = tracer->model->now;
}

static void open_tap(struct job *base)
{
    struct tap_job *job = (struct tap_job *)base;

    tap_open(job->tap, job->best);
}

/* The two overlap, so that no record is missed. */
static void adopt_tap(struct job *base)
{
    struct tap_job *job = (struct tap_job *)base;
    struct tracer *tracer = job->tracer;

    if (tracer->is_on) {
        tap_enable(job->tap, true);
        read_tap(tracer);
        tap_enable(tracer->tap, false);
        mark_gaps(tracer, job->tap->vantage == tracer->tap->vantage ? job->tap : NULL);
    }
    if (tracer->tap)
        submit(tracer, tracer->tap, (struct job){close_tap, NULL, release_job});
    tracer->tap = job->tap;
    tracer->is_opening = false;
    job->tap = NULL;
}

static void count_turns(struct tracer *tracer, struct thread_log *log)
{
    struct task_schedstat totals;

    if (log->turns.known && log->switches_per_second > 0 &&
        !census_has_turn(&tracer->model->threads, log, tracer->reviews) &&
        !(tracer->tap && tap_has(tracer->tap, log->tid)))
        return;
    log->switches_per_second = 0;
    if ((log->cpu_percent != 0 || !log->turns.known) &&
        task_schedstat_parse(
            proc_read_often(tracer->files, "/proc/%d/task/%d/schedstat", log->pid, log->tid),
            &totals))
        log->switches_per_second =
            fmax(0, counter_advance(&log->turns, tracer->model->now, (double)totals.turns));
    if (log->switches_per_second > 0)
        log->ran_at = tracer->model->now;
}

/* Real-time threads first, then those that ran last, then the busiest. */
static int by_merit(const void *left, const void *right)
{
    const struct thread_log *a = *(struct thread_log *const *)left,
                            *b = *(struct thread_log *const *)right;
    const bool a_runs = a->switches_per_second > 0, b_runs = b->switches_per_second > 0;

    if (a_runs != b_runs)
        return b_runs - a_runs;
    if (a->is_real_time != b->is_real_time)
        return b->is_real_time - a->is_real_time;
    return a->cpu_percent != b->cpu_percent && !isnan(a->cpu_percent + b->cpu_percent)
               ? (a->cpu_percent < b->cpu_percent) - (a->cpu_percent > b->cpu_percent)
               : a->tid - b->tid;
}

/* Sums the switch rate too. Returns whether a thread that runs is missing from the present tap. */
static bool choose_threads(struct tracer *tracer, struct tap *wanted)
{
    const struct thread_logs *threads = &tracer->model->threads;
    struct thread_log *logs[THREAD_LOG_LIMIT];
    size_t count = 0;
    bool lacks_one = false;

    for (size_t i = 0; i < threads->logs.count; i++) {
        count_turns(tracer, thread_log_at(threads, i));
        /* A ring for each thread takes memory, which one that has never run is not worth. */
        if (thread_log_at(threads, i)->ran_at > LONG_AGO || tracer->best == VANTAGE_WAKES)
            logs[count++] = thread_log_at(threads, i);
    }
    qsort(logs, count, sizeof *logs, by_merit);
    tracer->has_too_many =
        count > TAP_THREAD_LIMIT && logs[TAP_THREAD_LIMIT]->switches_per_second > 0;
    tracer->rates.traced = 0;
    for (size_t i = 0; i < size_min(count, TAP_THREAD_LIMIT); i++) {
        wanted->threads[wanted->count++] = (struct tapped_thread){logs[i]->pid, logs[i]->tid};
        tracer->rates.traced += logs[i]->switches_per_second;
        lacks_one |= logs[i]->switches_per_second > 0 &&
                     !(tracer->tap && tap_has(tracer->tap, logs[i]->tid));
    }
    return lacks_one;
}

/* The records hold the switches of real-time strangers too, which only tracing can count. */
static void update_rates(struct tracer *tracer)
{
    if (tracer->recorded_seconds > 0)
        tracer->stranger_rate =
            fmax(0, tracer->recorded / tracer->recorded_seconds - tracer->rates.traced);
    else
        tracer->stranger_rate *= STRANGERS_KEPT;
    tracer->recorded = tracer->recorded_seconds = 0;
    if (tracer->best != VANTAGE_WAKES)
        return;
    tracer->rates.traced += tracer->stranger_rate;
    tracer->rates.machine =
        fmax(0, counter_advance(&tracer->machine_switches, tracer->model->now,
                                scan_value(proc_read_often(tracer->files, "/proc/stat"), "ctxt ")));
}

static void review(struct tracer *tracer)
{
    const nanos now = tracer->model->now;
    struct tap *wanted = xcalloc(1, sizeof *wanted);
    const bool is_first = tracer->next_review == LONG_AGO;
    const bool lacks_one = choose_threads(tracer, wanted);

    update_rates(tracer);
    tracer->reviews++;
    tracer->next_review = now + (is_first ? FIRST_REVIEW_AFTER : REVIEW_EVERY);
    if (!lacks_one)
        tracer->reopen_delay /= 2;
    if (!lacks_one || tracer->is_opening || now < tracer->reopen_at) {
        free(wanted);
        return;
    }
    tracer->is_opening = true;
    tracer->reopen_at = now + tracer->reopen_delay;
    tracer->reopen_delay =
        nanos_min(2 * tracer->reopen_delay + REVIEW_EVERY / 2, LONGEST_REOPEN_DELAY);
    submit(tracer, wanted, (struct job){open_tap, adopt_tap, release_job});
}

nanos tracer_due(const struct tracer *tracer)
{
    if (tracer->model->threads.logs.count == 0 && !tracer->is_on)
        return NEVER;
    return tracer->is_on ? nanos_min(tracer->read_at + READ_EVERY, tracer->next_review + READ_EVERY)
                         : tracer->next_review;
}

/*
 * A thread's event costs it a seventh as much at each switch while it is disabled. A disabled
 * tracepoint costs far less, and setting one up interrupts every core.
 */
static bool is_worth_parking(const struct tracer *tracer)
{
    return !tracer->tap->is_parked && tracer->tap->vantage != VANTAGE_SAMPLES &&
           (tracer->tap->vantage == VANTAGE_SWITCHES || tracing_duty(present_cost(tracer)) == 0);
}

static void unpark(struct tracer *tracer)
{
    struct tap *tap = xcalloc(1, sizeof *tap);

    for (const struct tapped_thread *old = tracer->tap->threads; tap->count < tracer->tap->count;
         old++)
        tap->threads[tap->count++] = (struct tapped_thread){old->pid, old->tid};
    tracer->is_opening = true;
    submit(tracer, tap, (struct job){open_tap, adopt_tap, release_job});
}

static void set_tracing(struct tracer *tracer, bool is_wanted)
{
    if (is_wanted && tracer->tap->is_parked) {
        if (!tracer->is_opening)
            unpark(tracer);
    } else if (is_wanted != tracer->is_on) {
        switch_tracing(tracer, is_wanted);
    }
    if (!is_wanted && is_worth_parking(tracer))
        submit(tracer, tap_park(tracer->tap), (struct job){close_tap, NULL, release_job});
}

void tracer_run(struct tracer *tracer)
{
    const nanos now = tracer->model->now;
    const bool has_logs = tracer->model->threads.logs.count > 0;

    /* Reading a little early spares the loop a wake of its own. */
    if (tracer->is_on && now - tracer->read_at >= READ_EVERY / 2)
        read_tap(tracer);
    if (has_logs && now >= tracer->next_review)
        review(tracer);
    if (!tracer->tap)
        return;

    const bool is_wanted = has_logs && tracer->tap->vantage != VANTAGE_SAMPLES &&
                           tracing_is_allowed(&tracer->allowance, present_cost(tracer), now,
                                              (tracer->is_on ? 1 : 5) * READ_EVERY);
    set_tracing(tracer, is_wanted);
}

enum vantage tracer_vantage(const struct tracer *tracer)
{
    return tracer->tap && tracing_duty(present_cost(tracer)) > 0 ? tracer->tap->vantage
                                                                 : VANTAGE_SAMPLES;
}

const char *tracer_hindrance(const struct tracer *tracer)
{
    if (!tracer->tap)
        return NULL;
    if (tracing_duty(present_cost(tracer)) == 0)
        return "the threads switch too often to be traced cheaply";
    if (tracer->model->now - tracer->lost_at < LOSS_TOLD_FOR)
        return "records were lost, and samples fill the gaps";
    if (tracer->tap->refusal.text[0])
        return tracer->tap->refusal.text;
    return tracer->has_too_many ? "only the 64 busiest threads are traced" : NULL;
}

double tracer_cost(const struct tracer *tracer, double *duty)
{
    *duty = tracer_vantage(tracer) == VANTAGE_SAMPLES ? 0 : tracing_duty(present_cost(tracer));
    return *duty * present_cost(tracer);
}

struct tracer *tracer_create(struct model *model, const struct clock *clock,
                             struct proc_files *files, struct worker *worker)
{
    struct tracer *tracer = xmalloc(sizeof *tracer);

    *tracer = (struct tracer){
        .model = model,
        .clock = clock,
        .files = files,
        .worker = worker,
        .best = geteuid() == 0 ? VANTAGE_WAKES : VANTAGE_SWITCHES,
        .allowance.slot_start = LONG_AGO,
        .next_review = LONG_AGO,
        .lost_at = LONG_AGO,
    };
    return tracer;
}

void tracer_destroy(struct tracer *tracer)
{
    if (tracer->tap)
        tap_close(tracer->tap);
    free(tracer->tap);
    free(tracer);
}
