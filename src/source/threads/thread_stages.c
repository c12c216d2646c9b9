#include "source/threads/thread_stages.h"

#include "base/text.h"
#include "source/threads/census.h"
#include "source/threads/lock_holders.h"
#include "source/threads/stages.h"
#include "source/threads/tracer.h"

enum {
    TIDY_EVERY = 8 /* frames */
};

struct thread_stages {
    struct source source;
    enum cycles_choice choice;
    struct proc_files files;
    struct census census;
    struct worker *worker;
    struct tracer *tracer; /* NULL if nothing may be traced */
    unsigned frames;

    /* NULL until there is a thread to show. */
    struct source_state *state;
    struct pipeline *pipeline;
};

static const struct {
    const char *name, *next;
} levels[] = {
    [VANTAGE_SAMPLES] = {"samples of /proc",
                         "switch records would add cycles and their percentiles"},
    [VANTAGE_SWITCHES] = {"switch records",
                          "as root, wakes would add links, lock holders and intruders"},
    [VANTAGE_WAKES] = {"switches and wakes"},
};

static void tell_state(const struct thread_stages *stages, struct model *model, size_t idle)
{
    const enum vantage vantage = stages->tracer ? tracer_vantage(stages->tracer) : VANTAGE_SAMPLES;
    const char *hindrance = stages->choice == CYCLES_OFF ? "--cycles is off"
                            : stages->tracer             ? tracer_hindrance(stages->tracer)
                                                         : NULL;
    struct strbuf text = {0};
    double duty = 0;
    const double cost = stages->tracer ? tracer_cost(stages->tracer, &duty) : 0;

    strbuf_format(&text, "%s of %zu%s threads (%zu idle)", levels[vantage].name,
                  model->threads.logs.count, stages->census.is_cut ? " of the" : "", idle);
    if (duty > 0 && duty < 1)
        strbuf_format(&text, ", %.0f%% of the time", 100 * duty);
    if (duty > 0)
        strbuf_format(&text, ", which costs them about %.2f%% of a core", 100 * cost);
    if (hindrance)
        strbuf_format(&text, "; %s", hindrance);
    if (levels[vantage].next && (!hindrance || vantage == VANTAGE_SAMPLES))
        strbuf_format(&text, "; %s", levels[vantage].next);
    model->threads.vantage = vantage;
    text_copy(model->threads.hindrance, sizeof model->threads.hindrance,
              hindrance ? hindrance : "");
    source_state_set(stages->state, SOURCE_AVAILABLE, "%s", strbuf_text(&text));
    strbuf_free(&text);
}

static void stages_frame(struct source *source, struct model *model)
{
    struct thread_stages *stages = (struct thread_stages *)source;

    if (!stages->state && !census_has_subjects(&stages->census, model))
        return;
    if (!stages->state) {
        stages->census.state = stages->state =
            source_state_add(model, SOURCE_THREADS, SOURCE_THREADS);
        stages->pipeline = pipeline_add(model, stages->state);
    }
    census_take(&stages->census, model);
    lock_holders_ask(model, stages->files.root, stages->worker);
    tell_state(stages, model, threads_publish_stages(model, stages->pipeline));
    if (++stages->frames % TIDY_EVERY == 0)
        proc_files_tidy(&stages->files);
}

static void stages_wait(struct source *source, struct waitset *set)
{
    const struct thread_stages *stages = (const struct thread_stages *)source;

    worker_wait(stages->worker, set);
    if (stages->tracer)
        waitset_wake_by(set, tracer_due(stages->tracer));
}

static void stages_wake(struct source *source, struct model *model, const struct waitset *set)
{
    struct thread_stages *stages = (struct thread_stages *)source;

    (void)model;
    (void)set;
    if (worker_backlog(stages->worker) > 0)
        worker_collect(stages->worker);
    if (stages->tracer)
        tracer_run(stages->tracer);
}

static void stages_close(struct source *source)
{
    struct thread_stages *stages = (struct thread_stages *)source;

    worker_destroy(stages->worker);
    if (stages->tracer)
        tracer_destroy(stages->tracer);
    proc_files_free(&stages->files);
    free(stages);
}

static bool stages_open(const struct source_config *config, struct model *model,
                        struct source **source, struct error *error)
{
    static const struct source_ops ops = {
        .frame = stages_frame, .wait = stages_wait, .wake = stages_wake, .close = stages_close};
    struct thread_stages *stages = xmalloc(sizeof *stages);

    (void)error;
    *stages = (struct thread_stages){{&ops}, config->cycles, .worker = worker_create()};
    proc_files_init(&stages->files, config->root ? config->root : "");
    stages->files.kept_limit /= 4; /* the other readers of /proc keep their own */
    /* The kernel's records are of its own threads, by its own clock. */
    if (config->cycles != CYCLES_OFF && !stages->files.root[0] && config->clock == &system_clock)
        stages->tracer = tracer_create(model, config->clock, &stages->files, stages->worker);
    stages->census = (struct census){&stages->files, .takes_daemons = stages->tracer &&
                                                                      config->cycles == CYCLES_ON};
    *source = &stages->source;
    return true;
}

const struct source_type threads_source = {stages_open};
