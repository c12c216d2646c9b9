/* What the recorder writes, and how it fares on a bad disk. */
#include "../support/support.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "output/trace/trace_recorder.h"
#include "output/trace/trace_spool.h"

#define ORIGIN (100 * SECOND)

static struct error error;

static size_t count_of(const struct strbuf *text, const char *part)
{
    size_t count = 0;

    for (const char *at = text->data; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static struct strbuf finish(struct trace_recorder *recorder, const char *path)
{
    assert_true(trace_recorder_close(recorder, &error));
    return load_file(path);
}

/* The recorder's file gets the lowest free descriptor, where `disk` then takes its place. */
static struct trace_recorder *open_on(int disk, const char *path)
{
    const int next = dup(disk);

    close(next);

    struct trace_recorder *recorder = trace_recorder_open(path, ORIGIN, &error);
    assert_int_equal(dup2(disk, next), next);
    close(disk);
    return recorder;
}

static void frames_in_flight_together_get_threads_and_odd_hops_are_told(void **state)
{
    static const struct service carrier;
    static const nanos stamps_ms[][3] = {{10, 20, 90}, {50, 60, 130}, {140, 135, 150}, {160, 170}};
    const char *path = scratch_path("frames.json.gz");
    struct trace_recorder *recorder = trace_recorder_open(path, ORIGIN, &error);
    struct model model = {0};

    (void)state;
    struct chain *chain = pipeline_add_chain(pipeline_add(&model, NULL));
    chain->hop_count = 2;
    chain->hops[0] = (struct hop){"first", .service = &carrier};
    chain->hops[1] = (struct hop){"second", .service = &carrier};
    for (uint32_t i = 0; i < COUNT_OF(stamps_ms); i++) {
        struct item_timing timing = {ORIGIN + SECOND, i};

        for (size_t j = 0; j < 3 && stamps_ms[i][j]; j++)
            timing.stamps[j] = ORIGIN + stamps_ms[i][j] * MILLISECOND;
        chain_finish(chain, &timing);
    }
    trace_recorder_add_samples(recorder, &model, (struct period){ORIGIN, ORIGIN + SECOND});

    struct strbuf text = finish(recorder, path);
    assert_contains(text.data, "\"ts\":10000.000,\"dur\":80000.000,\"args\":{\"id\":0}");
    assert_contains(text.data, "\"frame #2\"");
    assert_contains(text.data, "\"lostAt\":\"second\"");
    assert_int_equal(count_of(&text, "negative hop"), 1);
    assert_int_equal(count_of(&text, "\"ph\":\"f\""), 2);
    strbuf_free(&text);
    pipelines_free(&model);
}

static void a_finding_is_marked_once_and_unknown_counters_never(void **state)
{
    const char *path = scratch_path("findings.json");
    struct trace_recorder *recorder = trace_recorder_open(path, ORIGIN, &error);

    (void)state;
    for (int second = 1; second <= 3; second++) {
        struct frame *frame = frame_create();

        frame->monotonic = to_seconds(ORIGIN) + second;
        frame->time = (1000 + second) * SECOND;
        *frame_push(frame, findings) =
            (struct finding_row){FINDING_SLOW, "model", .since = 900 * SECOND,
                                 .until = second == 3 ? 1002 * SECOND : 0, .text = "late"};
        *frame_push(frame, services) =
            (struct service_row){"model", .rate_hz = second == 2 ? 16.5 : NAN};
        trace_recorder_add_frame(recorder, frame);
        frame_release(frame);
    }
    struct strbuf text = finish(recorder, path);
    assert_int_equal(count_of(&text, "slow: model"), 2);
    assert_contains(text.data, "\"ts\":0.000,\"s\"");
    assert_contains(text.data, "\"ts\":2000000.000,\"s\"");
    assert_int_equal(count_of(&text, "model Hz"), 1);
    assert_int_equal(count_of(&text, "null"), 0);
    strbuf_free(&text);
}

/* A finding is listed for a while after it last held, and can take up again in that time. */
static void a_lingering_finding_begins_and_ends_once(void **state)
{
    static const struct {
        int second, since, until;
    } rows[] = {{1, 1, 0}, {2, 1, 1}, {3, 1, 0}, {4, 1, 3}, {5, 1, 3}, {6, 6, 0}, {6, 1, 3}};
    const char *path = scratch_path("lingering.json");
    struct trace_recorder *recorder = trace_recorder_open(path, ORIGIN, &error);

    (void)state;
    for (int second = 1; second <= 7; second++) {
        struct frame *frame = frame_create();

        frame->monotonic = to_seconds(ORIGIN) + second;
        frame->time = second * SECOND;
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            if (rows[i].second == second)
                *frame_push(frame, findings) =
                    (struct finding_row){FINDING_SLOW, "model", .since = rows[i].since * SECOND,
                                         .until = rows[i].until * SECOND};
        trace_recorder_add_frame(recorder, frame);
        frame_release(frame);
    }
    struct strbuf text = finish(recorder, path);
    assert_int_equal(count_of(&text, "slow: model"), 4);
    assert_int_equal(count_of(&text, "\"ts\":1000000.000,\"s\""), 1);
    assert_int_equal(count_of(&text, "\"ts\":3000000.000,\"s\""), 1);
    assert_int_equal(count_of(&text, "\"ts\":6000000.000,\"s\""), 2);
    strbuf_free(&text);
}

static void a_full_disk_is_named(void **state)
{
    const char *path = scratch_path("full.json");
    struct trace_recorder *recorder = open_on(open("/dev/full", O_WRONLY), path);

    (void)state;
    assert_false(trace_recorder_close(recorder, &error));
    assert_contains(error.text, "full.json: No space left on device");
    assert_int_not_equal(access(path, F_OK), 0);
    assert_null(trace_recorder_open(store_text(path, "precious"), ORIGIN, &error));
    assert_contains(error.text, "File exists");
}

struct drain {
    int fd;
    struct strbuf text;
};

static void *drain_pipe(void *argument)
{
    struct drain *drain = argument;

    for (ssize_t got; (got = read(drain->fd, strbuf_room(&drain->text, 1 << 16), 1 << 16)) > 0;)
        strbuf_truncate(&drain->text, drain->text.length + (size_t)got);
    return NULL;
}

static void a_stalled_disk_costs_events_but_neither_time_nor_memory(void **state)
{
    const char *path = scratch_path("stalled.json");
    struct strbuf name = {0};
    int ends[2];
    pthread_t thread;

    (void)state;
    assert_int_equal(pipe(ends), 0);
    strbuf_repeat(&name, 'n', 8000);

    struct trace_recorder *recorder = open_on(ends[1], path);
    for (size_t i = 0; i < 3 * TRACE_SPOOL_LIMIT / name.length; i++)
        trace_recorder_add_work(recorder, name.data, ORIGIN + (nanos)i, ORIGIN + (nanos)i + 1);

    struct drain drain = {ends[0]};
    pthread_create(&thread, NULL, drain_pipe, &drain);
    assert_true(trace_recorder_close(recorder, &error));
    pthread_join(thread, NULL);
    assert_in_range(drain.text.length, TRACE_SPOOL_LIMIT / 4, TRACE_SPOOL_LIMIT + (1 << 20));
    assert_contains(drain.text.data + drain.text.length - 200, "events dropped");
    strbuf_free(&drain.text);
    strbuf_free(&name);
    close(ends[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_in_flight_together_get_threads_and_odd_hops_are_told),
        cmocka_unit_test(a_finding_is_marked_once_and_unknown_counters_never),
        cmocka_unit_test(a_lingering_finding_begins_and_ends_once),
        cmocka_unit_test(a_full_disk_is_named),
        cmocka_unit_test(a_stalled_disk_costs_events_but_neither_time_nor_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
