#include "bus_bench.h"

#include "analysis/live/analysis.h"
#include "source/openpilot/bus.h"
#include "support.h"

int bench_setup(void **state)
{
    struct bench *bench = xcalloc(1, sizeof *bench);

    bench->clock = manual_clock_at(BENCH_START, BENCH_START);
    model_init(&bench->model, &bench->clock.clock, 10 * SECOND);
    *state = bench;
    return 0;
}

int bench_teardown(void **state)
{
    struct bench *bench = *state;

    if (bench->source)
        bench->source->ops->close(bench->source);
    if (bench->decoder)
        decoder_free(bench->decoder);
    frame_release(bench->frame);
    strbuf_free(&bench->text);
    model_free(&bench->model);
    free(bench);
    return 0;
}

void bench_open_bus(struct bench *bench, struct source_config config)
{
    struct error error;

    config.clock = &bench->clock.clock;
    assert_true(bus_source.open(&config, &bench->model, &bench->source, &error));
}

void bench_feed_bytes(struct bench *bench, const void *bytes, size_t length)
{
    struct envelope envelope;

    if (!bench->decoder)
        bench->decoder =
            decoder_create(&bench->model, source_state_add(&bench->model, SOURCE_BUS, "bus"));
    if (envelope_open(bytes, length, &envelope))
        decoder_receive_by_tag(bench->decoder, &envelope, (uint32_t)length);
}

void bench_feed(struct bench *bench, struct fake_event event)
{
    bench_feed_bytes(bench, event.bytes, event.length);
}

nanos bench_advance(struct bench *bench, nanos span)
{
    bench->clock.now += span;
    model_set_time(&bench->model, &bench->clock.clock);
    return bench->model.now;
}

void bench_finish_poll(struct bench *bench)
{
    struct model *model = &bench->model;

    if (bench->source) {
        bench->source->ops->poll(bench->source, model);
        bench->source->ops->frame(bench->source, model);
    }
    if (bench->decoder)
        decoder_settle(bench->decoder);
    model->last_frame = model->now - 1;
    analysis_begin_round(model);
    analysis_end_round(model);
}

void bench_wait(struct bench *bench, nanos span)
{
    for (; span > 0; span -= BENCH_POLL) {
        bench_advance(bench, BENCH_POLL);
        bench_finish_poll(bench);
    }
}

const struct frame *bench_frame(struct bench *bench)
{
    const struct model *model = &bench->model;

    frame_release(bench->frame);
    bench->frame = analysis_frame(model, model_window(model), (struct period){0, model->now});
    return bench->frame;
}

const struct service_row *bench_service(struct bench *bench, const char *name)
{
    const struct service_row *row = frame_find_service(bench_frame(bench), name);

    if (!row)
        fail_msg("there is no service %s", name);
    return row;
}

const char *bench_findings(struct bench *bench)
{
    const struct frame *frame = bench_frame(bench);

    strbuf_clear(&bench->text);
    for (size_t i = 0; i < frame->findings.count; i++) {
        const struct finding_row *row = &frame->findings.items[i];

        strbuf_format(&bench->text, "%s%s %s%s%s", i ? "; " : "", finding_kind_name(row->kind),
                      row->subject, row->cause ? "<" : "", row->cause ? row->cause : "");
    }
    return strbuf_text(&bench->text);
}

const char *bench_events(struct bench *bench)
{
    const struct frame *frame = bench_frame(bench);

    strbuf_clear(&bench->text);
    for (size_t i = 0; i < frame->events.count; i++)
        strbuf_format(&bench->text, "%s%s: %s", i ? "; " : "",
                      event_kind_names[frame->events.items[i].kind], frame->events.items[i].text);
    return strbuf_text(&bench->text);
}
