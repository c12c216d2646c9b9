/* Given the polls that the reference collector made, pipetop must write the figures that it wrote.
 */
#include "../support/support.h"

#include <unistd.h>

#include "base/text.h"
#include "model/snapshot.h"
#include "monitor/schedule.h"
#include "output/capture/capture.h"
#include "source/openpilot/decoder.h"
#include "source/proc/proc.h"
#include "wire/capnp/message.h"
#include "wire/json/json_reader.h"

struct bench {
    const char *root;
    struct manual_clock clock;
    struct source_config config;
    struct model model;
    struct decoder *decoder;
    struct source *proc;
    struct strbuf stream;
    ARRAY(size_t) offsets; /* of each message, and of the end */
};

static cJSON *load_json(const char *path)
{
    struct strbuf text = load_file(path);
    struct error error;
    cJSON *document = json_parse(text.data, text.length, &error);

    assert_non_null(document);
    strbuf_free(&text);
    return document;
}

static void index_stream(struct bench *bench, const char *name)
{
    bench->stream = load_file(shared_path("openpilot/streams/%s.rlog.zst", name));
    for (size_t offset = 0;;) {
        *array_push(&bench->offsets) = offset;
        if (offset == bench->stream.length)
            return;
        offset += capnp_message_size((const uint8_t *)bench->stream.data + offset,
                                     bench->stream.length - offset);
    }
}

/* `columns` holds comm, CPU ticks, start ticks and resident pages. */
static void write_stat(const struct bench *bench, const cJSON *columns)
{
    const double pages = cJSON_GetArrayItem(columns, 3)->valuedouble;
    char *text = xformat(
        "%s (%s) S 1 1 1 0 -1 0 0 0 0 0 %d 0 0 0 20 0 1 0 %d 0 %.0f 0 0 0 0 0 0 0 0 0 "
        "0 0 0 0 17 0 0 0 0 0 0\n",
        columns->string, cJSON_GetArrayItem(columns, 0)->valuestring,
        cJSON_GetArrayItem(columns, 1)->valueint, cJSON_GetArrayItem(columns, 2)->valueint, pages);

    store_text(scratch_path("%s/proc/%s/stat", bench->root, columns->string), text);
    free(text);
}

static void remove_process(const struct bench *bench, const char *pid)
{
    const char *stat = store_text(scratch_path("%s/proc/%s/stat", bench->root, pid), "");

    assert_int_equal(unlink(stat), 0);
    assert_int_equal(rmdir(scratch_path("%s/proc/%s", bench->root, pid)), 0);
}

static void set_time(struct bench *bench, double seconds)
{
    bench->clock.now = from_seconds(seconds);
    model_set_time(&bench->model, &bench->clock.clock);
}

static void run_poll(struct bench *bench, const cJSON *poll, const cJSON *previous, uint32_t missed)
{
    const cJSON *processes = json_member(poll, "proc"), *item;

    cJSON_ArrayForEach(item, json_member(previous, "proc")) if (!cJSON_IsArray(json_member(
                                                                    processes, item->string)))
        remove_process(bench, item->string);
    cJSON_ArrayForEach(item, processes) write_stat(bench, item);

    set_time(bench, json_number(poll, "now"));
    model_record_poll(&bench->model, missed, 0);
    cJSON_ArrayForEach(item, json_member(poll, "messageIndex"))
    {
        const size_t *offset = &bench->offsets.items[item->valueint];
        const size_t length = offset[1] - offset[0];
        struct envelope envelope;

        assert_true(
            envelope_open((const uint8_t *)bench->stream.data + offset[0], length, &envelope));
        decoder_receive_by_tag(bench->decoder, &envelope, (uint32_t)length);
    }
    decoder_settle(bench->decoder);
    bench->proc->ops->poll(bench->proc, &bench->model);
}

static void open_bench(struct bench *bench, const cJSON *inputs)
{
    struct error error;

    store_text(scratch_path("%s/proc/self/stat", bench->root), "");
    bench->clock = manual_clock_at(from_seconds(json_number(inputs, "startedMonotonic")), 0);
    bench->config = (struct source_config){.clock = &bench->clock.clock,
                                           .root = scratch_path("%s", bench->root),
                                           .poll_period = SECOND / 20,
                                           .frame_period = SECOND,
                                           .capturing = true};
    model_init(&bench->model, &bench->clock.clock, 10 * SECOND);
    watchlist_add(&bench->model.watchlist, WATCH_EXPLICIT,
                  json_member(inputs, "explicitPids")->child->valueint);

    struct source_state *bus = source_state_add(&bench->model, SOURCE_BUS, "bus");
    source_state_set(bus, SOURCE_AVAILABLE, "fed by a test");
    bench->decoder = decoder_create(&bench->model, bus);
    assert_true(proc_source.open(&bench->config, &bench->model, &bench->proc, &error));
}

static void close_bench(struct bench *bench)
{
    bench->proc->ops->close(bench->proc);
    decoder_free(bench->decoder);
    model_free(&bench->model);
    strbuf_free(&bench->stream);
    array_free(&bench->offsets);
}

static cJSON *render(const struct model *model)
{
    const struct period period = {model->started, model->now};
    struct frame *frame = model_snapshot(model, period, period);
    struct capture *capture = capture_take(&(struct capture_request){
        &(struct capture_context){0}, model, period, 10, 20, frame, frame});
    struct strbuf text = {0};

    capture_render(capture, &text);
    cJSON *document = cJSON_Parse(text.data);
    capture_free(capture);
    frame_release(frame);
    strbuf_free(&text);
    return document;
}

static void check_same(const cJSON *ours, const cJSON *theirs, const char *path);

/* We may add keys, except to counts, in which a key is a finding. */
static void check_children(const cJSON *ours, const cJSON *theirs, const char *path)
{
    static const char *const open_ended[] = {
        "Counts", "Errors", "Observations", "ByName", "Discontinuities", "instances", "metrics"};
    static const char *const our_own[] = {"environment", "metricDefinitions", "modulePath", NULL};
    int index = 0;

    for (size_t i = 0; i < COUNT_OF(open_ended); i++)
        if (text_ends_with(path, open_ended[i]) &&
            cJSON_GetArraySize(ours) != cJSON_GetArraySize(theirs))
            fail_msg("%s is %s", path, cJSON_PrintUnformatted(ours));
    for (const cJSON *child = theirs->child; child; child = child->next, index++) {
        char *below =
            child->string ? xformat("%s.%s", path, child->string) : xformat("%s[%d]", path, index);
        const cJSON *own =
            child->string ? json_member(ours, child->string) : cJSON_GetArrayItem(ours, index);

        if (!own)
            fail_msg("%s is missing", below);
        if (text_index(our_own, child->string) < 0)
            check_same(own, child, below);
        else
            for (const cJSON *key = child->child; key; key = key->next)
                assert_non_null(json_member(own, key->string));
        free(below);
    }
}

/* The collector's clock is a double in seconds and ours counts nanoseconds, hence the tolerance. */
static void check_same(const cJSON *ours, const cJSON *theirs, const char *path)
{
    if (cJSON_IsObject(theirs) || cJSON_IsArray(theirs))
        check_children(ours, theirs, path);
    else if (cJSON_IsNumber(ours) && cJSON_IsNumber(theirs))
        check_close(ours->valuedouble, theirs->valuedouble, 5e-6, path, __FILE__, __LINE__);
    else if (!cJSON_Compare(ours, theirs, true))
        fail_msg("%s is %s, not %s", path, cJSON_Print(ours), cJSON_Print(theirs));
}

static void check_capture(const char *name, const char *stream)
{
    cJSON *inputs = load_json(shared_path("openpilot/captures/%s.inputs.json.zst", name));
    cJSON *expected = load_json(shared_path("openpilot/captures/%s.json", name));
    struct bench bench = {.root = name};
    const cJSON *previous = NULL;

    index_stream(&bench, stream);
    open_bench(&bench, inputs);

    struct schedule slots = {bench.model.started, bench.config.poll_period, 0};
    for (const cJSON *poll = json_member(inputs, "polls")->child; poll; poll = poll->next) {
        run_poll(&bench, poll, previous,
                 (uint32_t)schedule_take(&slots, from_seconds(json_number(poll, "now"))));
        previous = poll;
    }
    set_time(&bench, json_number(inputs, "endedMonotonic"));

    cJSON *ours = render(&bench.model);
    check_same(ours, expected, name);
    close_bench(&bench);
    cJSON_Delete(ours);
    cJSON_Delete(expected);
    cJSON_Delete(inputs);
}

static void reproduces_the_healthy_capture(void **state)
{
    (void)state;
    check_capture("before", "healthy");
}

static void reproduces_the_degraded_capture(void **state)
{
    (void)state;
    check_capture("after", "degraded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reproduces_the_healthy_capture),
        cmocka_unit_test(reproduces_the_degraded_capture),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
