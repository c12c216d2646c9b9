/*
 * kotekan starts its stages in the order of their names, and gives each one's thread the end of
 * that name before it starts the next. A worker inherits the name that its stage has just then.
 */
#include "source/kotekan/stage_threads.h"

#include "base/text.h"

#define RECEIVER_CLASS "bufferRecv"
#define RECEIVER_WORKER "ker_thread/"

enum {
    THREAD_NAME_LENGTH = 15
};

/* The stages whose names end alike, in the order in which they start. */
struct namesakes {
    ARRAY(struct node *) stages;
    size_t threads, taken;
};

struct survey {
    ARRAY(struct node *) stages;
    ARRAY(const struct thread_row *) threads; /* in the order in which they began */
    struct map by_ending;                     /* of struct namesakes */
};

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct node *const *)left)->name, (*(struct node *const *)right)->name);
}

static int by_tid(const void *left, const void *right)
{
    return (*(const struct thread_row *const *)left)->tid -
           (*(const struct thread_row *const *)right)->tid;
}

static void add_stage(struct survey *survey, struct node *stage)
{
    const size_t length = strlen(stage->name);
    const char *ending = stage->name + length - size_min(length, THREAD_NAME_LENGTH);
    struct namesakes *namesakes = map_get_text(&survey->by_ending, ending);

    if (!namesakes) {
        namesakes = xcalloc(1, sizeof *namesakes);
        map_put_text(&survey->by_ending, ending, namesakes);
    }
    *array_push(&namesakes->stages) = stage;
}

static void free_namesakes(void *value)
{
    array_free(&((struct namesakes *)value)->stages);
    free(value);
}

static struct survey take_survey(const struct pipeline *pipeline,
                                 const struct process_detail *detail)
{
    struct survey survey = {0};

    for (size_t i = 0; i < pipeline->nodes.count; i++)
        if (!((struct node *)map_at(&pipeline->nodes, i))->retired)
            *array_push(&survey.stages) = map_at(&pipeline->nodes, i);
    if (survey.stages.count > 0)
        qsort(survey.stages.items, survey.stages.count, sizeof(struct node *), by_name);
    for (size_t i = 0; i < survey.stages.count; i++)
        add_stage(&survey, survey.stages.items[i]);
    for (size_t i = 0; i < detail->threads.count; i++) {
        const struct thread_row *thread = &detail->threads.items[i];
        struct namesakes *namesakes =
            thread->name ? map_get_text(&survey.by_ending, thread->name) : NULL;

        if (thread->name)
            *array_push(&survey.threads) = thread;
        if (namesakes)
            namesakes->threads++;
    }
    if (survey.threads.count > 0)
        qsort(survey.threads.items, survey.threads.count, sizeof(struct thread_row *), by_tid);
    return survey;
}

/* Namesakes can be told apart only while each has exactly one thread of that name. */
static struct node *take_namesake(struct namesakes *namesakes)
{
    if (namesakes->stages.count == 1)
        return namesakes->stages.items[0];
    return namesakes->threads == namesakes->stages.count
               ? namesakes->stages.items[namesakes->taken++]
               : NULL;
}

/* A receiver's workers keep only their number in their names. Receivers start theirs in turn. */
static struct node *receiver_of(const struct survey *survey, size_t index)
{
    const char *name = survey->threads.items[index]->name;
    const long number = strtol(strrchr(name, '/') + 1, NULL, 10);
    size_t earlier = 0;

    for (size_t i = 0; i < index; i++)
        earlier += text_equal(survey->threads.items[i]->name, name);
    for (size_t i = 0; i < survey->stages.count; i++) {
        struct node *stage = survey->stages.items[i];

        if (text_equal(stage->profile.class_name, RECEIVER_CLASS) &&
            !(stage->profile.workers <= (double)number) && earlier-- == 0)
            return stage;
    }
    return NULL;
}

/* The CPU monitor's thread has the process's name too, and begins after the last stage's. */
static bool may_be_monitor(const struct survey *survey, const struct node *latest,
                           bool has_cpu_monitor)
{
    return has_cpu_monitor && latest == survey->stages.items[survey->stages.count - 1];
}

void stage_threads_find(struct pipeline *pipeline, const struct process_detail *detail,
                        bool has_cpu_monitor)
{
    struct survey survey = take_survey(pipeline, detail);
    struct node *latest = NULL; /* the last stage that has been seen to start */

    for (size_t i = 0; i < survey.threads.count; i++) {
        const struct thread_row *thread = survey.threads.items[i];
        struct namesakes *namesakes = map_get_text(&survey.by_ending, thread->name);
        struct node *stage = NULL;

        if (namesakes) {
            stage = take_namesake(namesakes);
            latest = !stage || stage->tids.count == 0 ? stage : latest;
        } else if (strstr(thread->name, RECEIVER_WORKER)) {
            stage = receiver_of(&survey, i);
        } else if (latest && text_equal(thread->name, survey.threads.items[0]->name) &&
                   !may_be_monitor(&survey, latest, has_cpu_monitor)) {
            stage = latest;
        }
        if (stage)
            *array_push(&stage->tids) = thread->tid;
    }
    map_free(&survey.by_ending, free_namesakes);
    array_free(&survey.stages);
    array_free(&survey.threads);
}
