#include "../support/bus_bench.h"
#include "../support/support.h"
#include "base/text.h"
#include "source/openpilot/log/rlog_folder.h"
#include "wire/json/json_reader.h"

typedef void sample_check(const cJSON *expected, const struct strbuf *message);

static void check_each_sample(sample_check *check)
{
    struct strbuf text = load_file(shared_path("openpilot/messages/expected.json"));
    struct error error;
    cJSON *samples = json_parse(text.data, text.length, &error);

    assert_true(cJSON_GetArraySize(samples) >= 44);
    for (const cJSON *sample = samples->child; sample; sample = sample->next) {
        struct strbuf message =
            load_file(shared_path("openpilot/messages/%s", json_text(sample, "file")));

        check(sample, &message);
        strbuf_free(&message);
    }
    cJSON_Delete(samples);
    strbuf_free(&text);
}

static void check_envelope(const cJSON *expected, const struct strbuf *message)
{
    const uint8_t *bytes = (const uint8_t *)message->data;
    struct envelope envelope;

    assert_int_equal(capnp_message_size(bytes, message->length), message->length);
    assert_true(envelope_open(bytes, message->length, &envelope));
    assert_close((double)envelope.stamp, json_number(expected, "logMonoTime"), 0);
    assert_close(envelope.tag, json_number(expected, "tag"), 0);
    assert_int_equal(envelope.valid, cJSON_IsTrue(json_member(expected, "valid")));
    if (text_equal(json_text(expected, "file"), "carControl-time-over-2p53.bin"))
        assert_int_equal(envelope.stamp, INT64_C(9007199363482165));
    if (json_member(expected, "bodyDataBytes")) {
        const struct capnp_struct body = capnp_struct_at(&envelope.event, 0);

        assert_close(body.data_bytes, json_number(expected, "bodyDataBytes"), 0);
        assert_close(body.pointer_count, json_number(expected, "bodyPointers"), 0);
    }
}

static void every_sample_gives_its_envelope(void **state)
{
    (void)state;
    check_each_sample(check_envelope);
}

static const struct {
    const char *field, *reading;
    double scale;
} reported[] = {
    {"cpuTimeMillis", "reportedPrePresentWallMs", 1},
    {"frameTimeMillis", "reportedFrameIntervalMs", 1},
    {"modelExecutionTime", "reportedModelExecutionMs", 1000},
    {"frameDropPerc", "reportedFrameDropPercent", 1},
    {"memoryUsagePercent", "reportedMemoryUsagePercent", 1},
    {"gpuUsagePercent", "reportedGpuUsagePercent", 1},
    {"maxTempC", "reportedMaxTemperatureC", 1},
    {"powerDrawW", "reportedPowerDrawW", 1},
};

static void check_value(const struct service *service, const char *name, double expected)
{
    for (size_t i = 0; i < service->metrics.count; i++) {
        if (strcmp(service->metrics.items[i].name, name) == 0) {
            const double value = series_newest(&service->metrics.items[i].samples)->value;

            assert_close(value, expected, 0);
            assert_int_equal(missing_reason_of(value), missing_reason_of(expected));
            return;
        }
    }
    fail_msg("%s has no metric %s", service->name, name);
}

static void check_metrics(const struct service *service, const cJSON *fields)
{
    for (size_t i = 0; i < COUNT_OF(reported); i++) {
        double value = json_number(fields, reported[i].field) * reported[i].scale;

        if (value == 0 && strcmp(reported[i].field, "frameTimeMillis") == 0)
            value = missing(MISSING_FIELD);
        if (json_member(fields, reported[i].field))
            check_value(service, reported[i].reading,
                        value < 0 ? missing(MISSING_NEGATIVE) : value);
    }
}

static void check_cpu(const struct service *service, const cJSON *cores)
{
    double sum = 0, most = 0, fault = cores->child ? 0 : missing(MISSING_EMPTY_CPU_LIST);

    for (const cJSON *core = cores->child; core; core = core->next) {
        sum += core->valuedouble;
        most = fmax(most, core->valuedouble);
        fault = core->valuedouble < 0 ? missing(MISSING_INVALID_CPU_LIST) : fault;
    }
    check_value(service, "reportedCpuUsageMeanPercent",
                isnan(fault) ? fault : sum / cJSON_GetArraySize(cores));
    check_value(service, "reportedCpuUsageMaxPercent", isnan(fault) ? fault : most);
}

static void check_states(const struct service *service, const cJSON *fields)
{
    for (size_t i = 0; i < service->states.count; i++) {
        const struct reported_state *state = &service->states.items[i];
        const cJSON *field = json_member(fields, state->name);
        const double value = cJSON_IsBool(field) ? cJSON_IsTrue(field) : field->valuedouble;

        assert_close(series_newest(&state->samples)->value,
                     fmin(value, (double)state->label_count - 1), 0);
    }
}

static void check_processes(const struct model *model, const cJSON *processes)
{
    const struct manager_report *report = ring_newest(&model->buses.items[0]->manager_reports);
    const struct watch *watch = model->watchlist.watches.items;
    const int count = cJSON_GetArraySize(processes);

    assert_int_equal(model->watchlist.watches.count, count);
    assert_int_equal(report->listed, count < 64 ? count : 64);
    assert_int_equal(report->truncated, count > 64);
    for (const cJSON *process = processes->child; process; process = process->next, watch++) {
        assert_string_equal(watch->name, json_text(process, "name"));
        assert_close(watch->listed_pid, json_number(process, "pid"), 0);
        assert_int_equal(watch->running, cJSON_IsTrue(json_member(process, "running")));
        assert_int_equal(watch->should_run, cJSON_IsTrue(json_member(process, "shouldBeRunning")));
        if (watch->down_since)
            assert_close(watch->exit_code, json_number(process, "exitCode"), 0);
    }
}

static void check_decoded(const cJSON *expected, const struct strbuf *message)
{
    const cJSON *fields = json_member(expected, "fields");
    const char *alert = json_text(fields, "alertText1");
    void *state;

    bench_setup(&state);
    struct bench *bench = state;
    bench_feed_bytes(bench, message->data, message->length);

    const struct service *service =
        bench->decoder->by_tag[(int)json_number(expected, "tag")]->service;
    if (!text_starts_with(json_text(expected, "file"), "fork-"))
        assert_string_equal(service->name, json_text(expected, "service"));
    assert_int_equal(service->message_count, 1);
    check_metrics(service, fields);
    check_states(service, fields);
    if (json_member(fields, "frameId"))
        assert_close(service->frame_id, json_number(fields, "frameId"), 0);
    if (json_member(fields, "cpuUsagePercent"))
        check_cpu(service, json_member(fields, "cpuUsagePercent"));
    if (json_member(fields, "processes"))
        check_processes(&bench->model, json_member(fields, "processes"));
    if (alert && *alert)
        assert_string_equal(bench_events(bench), "alert: Überhitzt: deviceState, managerState");
    bench_teardown(&state);
}

static void every_sample_gives_its_fields(void **state)
{
    (void)state;
    check_each_sample(check_decoded);
}

static void check_mutants(const cJSON *expected, const struct strbuf *message)
{
    uint64_t seed = (uint64_t)json_number(expected, "logMonoTime");
    void *state;

    bench_setup(&state);
    struct bench *bench = state;
    bench_feed(bench, (struct fake_event){0});
    bench->decoder->reports_processes = true;
    for (int i = 0; i < 150; i++) {
        struct strbuf mutant = {0};

        strbuf_add(&mutant, message->data, message->length);
        if (i % 2)
            random_mutate(&seed, &mutant);
        else
            mutant.data[random_below(&seed, mutant.length < 320 ? mutant.length : 320)] =
                (char)random_next(&seed);

        /* An exact fit, so that the sanitizer sees any read past the end. */
        uint8_t *bytes = memcpy(xmalloc(mutant.length + 1), strbuf_text(&mutant), mutant.length);
        bench_feed_bytes(bench, bytes, mutant.length);
        bench_wait(bench, BENCH_POLL);
        free(bytes);
        strbuf_free(&mutant);
    }
    bench_frame(bench);
    bench_teardown(&state);
}

static void damaged_messages_harm_nothing(void **state)
{
    (void)state;
    check_each_sample(check_mutants);
}

static void any_name_of_a_log_gives_a_part_of_itself_as_the_route(void **state)
{
    uint64_t seed = 9;
    size_t numbered = 0;

    (void)state;
    for (int round = 0; round < 1000; round++) {
        struct found_logs logs = {0};
        struct strbuf name = {0};

        strbuf_add_text(&name, "0000002a--7f--12--qlog.zst");
        random_mutate(&seed, &name);

        char *path = xformat("%s/%s", scratch_path("absent"), name.data);
        assert_true(rlog_find(&logs, (const char *[]){path}, 1, &(struct error){0}));
        assert_int_equal(logs.list.count, 1);
        assert_contains(name.data, logs.list.items[0].route);
        assert_in_range(logs.list.items[0].segment + 1, 0, 100000);
        numbered += logs.list.items[0].segment == 12;
        found_logs_free(&logs);
        strbuf_free(&name);
        free(path);
    }
    assert_in_range(numbered, 10, 990);
}

static void what_lies_past_the_end_reads_as_empty(void **state)
{
    struct fake_event event = fake_event(128, 5, true);
    struct envelope envelope;

    (void)state;
    fake_event_set_text(&event, 0, "0123456789");
    for (size_t length = 0; length <= event.length; length++) {
        const bool opened = envelope_open(event.bytes, length, &envelope);

        assert_int_equal(opened, length >= 40);
        if (opened) {
            const struct capnp_struct body = capnp_struct_at(&envelope.event, 0);

            assert_int_equal(capnp_text_at(&body, 0).length, length == event.length ? 10 : 0);
            assert_int_equal(capnp_u64(&body, 192), 0);
        }
    }
}

static void copied_text_keeps_characters_whole(void **state)
{
    char out[4];

    (void)state;
    assert_string_equal(capnp_text_copy(out, sizeof out, (struct capnp_text){"abÜ", 4}), "ab");
    assert_string_equal(capnp_text_copy(out, sizeof out, (struct capnp_text){"aÜb", 4}), "aÜ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_gives_its_envelope),
        cmocka_unit_test(every_sample_gives_its_fields),
        cmocka_unit_test(damaged_messages_harm_nothing),
        cmocka_unit_test(any_name_of_a_log_gives_a_part_of_itself_as_the_route),
        cmocka_unit_test(what_lies_past_the_end_reads_as_empty),
        cmocka_unit_test(copied_text_keeps_characters_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
