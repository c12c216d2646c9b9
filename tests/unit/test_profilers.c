/* The readers of profilers' streams, what a live trace keeps, and why a frame was slow. */
#include "../support/support.h"

#include "analysis/trace/scopes.h"
#include "output/trace/frame_report.h"
#include "source/trace/formats.h"
#include "source/trace/profiler/protocol.h"
#include "source/trace/profiler/tracy_trace.h"

static struct trace trace;

static int start(void **state)
{
    (void)state;
    trace_free(&trace);
    trace_init(&trace, SIZE_MAX);
    trace.is_live = true;
    return 0;
}

static int finish(void **state)
{
    (void)state;
    trace_free(&trace);
    trace = (struct trace){0};
    return 0;
}

/* Offers the stream `step` bytes at a time, keeping `spans`. Returns whether all of it was good. */
static bool play(const struct protocol *protocol, size_t version, const struct strbuf *stream,
                 size_t step, size_t spans)
{
    struct strbuf in = {0}, out = {0};
    struct feed *feed = NULL;
    struct error error;
    ssize_t taken = 0;

    start(NULL);
    for (size_t at = 0; at < stream->length && taken >= 0; at += step) {
        strbuf_add(&in, stream->data + at, size_min(step, stream->length - at));
        if (!feed && protocol->greet(version, &in, &error) == GREETING_GOOD)
            feed = protocol->open(version, &in, &out, &trace);
        while (feed && (taken = protocol->read(feed, (uint8_t *)in.data, in.length, &error)) > 0) {
            strbuf_drop_front(&in, (size_t)taken);
            trace_make_room(&trace, spans);
        }
    }
    if (feed)
        protocol->close(feed);
    trace_settle(&trace);
    strbuf_free(&in);
    strbuf_free(&out);
    return feed && taken >= 0;
}

/* Of a copy, as the screen has. The caller frees it. */
static char *digest(void)
{
    struct strbuf text = {0};
    struct slow_frame slow;
    struct scopes scopes;
    struct error error;
    struct trace copy;

    trace_copy(&copy, &trace);
    assert_true(scopes_measure(&copy, (struct scope_request){SCOPES_BY_PATH}, &scopes, &error));
    strbuf_format(&text, "%zu marks;", copy.marks.count);
    for (size_t i = 0; i < scopes.rows.count; i++)
        strbuf_format(&text, " %s=%.6f", scopes.rows.items[i].name, scopes.rows.items[i].self_ms);
    if (frames_slowest(&copy)) {
        slow_frame_explain(&copy, frames_slowest(&copy), &slow);
        slow_frame_describe(&slow, &text);
    }
    scopes_free(&scopes);
    trace_free(&copy);
    return text.data;
}

static void check_stream(const struct protocol *protocol, size_t version, const char *path)
{
    struct strbuf stream = load_file(path), mutated = {0};
    uint64_t seed = version;

    assert_true(play(protocol, version, &stream, stream.length, 1 << 20));
    assert_true(trace.frames.count >= 4);

    char *whole = digest();
    for (size_t step = 1; step < 1000; step *= 7) {
        assert_true(play(protocol, version, &stream, step, 1 << 20));

        char *pieced = digest();
        assert_string_equal(pieced, whole);
        free(pieced);
    }
    for (int i = 0; i < 60; i++) {
        strbuf_clear(&mutated);
        strbuf_add(&mutated, stream.data, stream.length);
        random_mutate(&seed, &mutated);
        play(protocol, version, &mutated, 4096, i % 2 ? 20 : 1 << 20);
        free(digest());
    }
    free(whole);
    strbuf_free(&stream);
    strbuf_free(&mutated);
}

static void real_streams_read_the_same_in_any_pieces_and_mutations_do_no_harm(void **state)
{
    (void)state;
    if (!HAVE_LZ4)
        skip();
    check_stream(&puffin_protocol, 0, fixture_path("profilers/rerun-0.31.bin.gz"));
    for (size_t i = 0; tracy_version_at(i); i++)
        check_stream(
            &tracy_protocol, i,
            fixture_path("profilers/tracy-%s.bin", tracy_version_at(i)->title + strlen("Tracy ")));
}

static void add_random_item(uint64_t *seed, const struct tracy_item_type *types, struct strbuf *out)
{
    size_t number, tail = random_below(seed, 20);

    do
        number = random_below(seed, TRACY_TYPE_LIMIT);
    while (types[number].role == TRACY_INVALID);
    strbuf_add_char(out, (char)number);
    /* Mostly zeros, so that the same few addresses and threads come up. */
    for (size_t i = 0; i < types[number].fixed_bytes; i++)
        strbuf_add_char(out, (char)(i % 8 == 0                ? random_below(seed, 4)
                                    : random_below(seed, 200) ? 0
                                                              : random_next(seed)));
    for (size_t i = 0; i < types[number].length_bytes; i++)
        strbuf_add_char(out, (char)(i ? 0 : tail));
    if (types[number].length_bytes)
        strbuf_repeat(out, (char)random_below(seed, 3), tail);
}

static void items_in_any_order_do_no_harm_and_never_make_it_ask_for_null(void **state)
{
    const struct tracy_welcome welcome = {.tick = 1};
    struct tracy_item_type types[TRACY_TYPE_LIMIT];
    struct strbuf queries = {0}, item = {0};
    struct tracy_trace reader;
    struct error error;

    for (uint64_t seed = 0, version = 0; tracy_version_at(version); version++) {
        struct tracy_stream *stream =
            tracy_stream_create(tracy_version_at(version), &welcome, tracy_trace_take, &reader);

        start(state);
        tracy_version_list_types(tracy_version_at(version), types);
        tracy_trace_init(&reader, &welcome, &trace, &queries);
        for (int i = 0; i < 20000; i++) {
            strbuf_clear(&item);
            add_random_item(&seed, types, &item);
            assert_true(tracy_read_items(stream, (uint8_t *)item.data, item.length, &error) ||
                        tracy_version_at(version)->is_compact);
            trace_make_room(&trace, 200);
        }
        tracy_trace_add_open_zones(&reader, &trace);
        trace_settle(&trace);
        free(digest());
        tracy_trace_free(&reader);
        tracy_stream_destroy(stream);
    }
    assert_true(queries.length > 0);
    for (size_t at = 0; at < queries.length; at += 13)
        assert_memory_not_equal(queries.data + at + 1, (char[8]){0}, 8);
    strbuf_free(&queries);
    strbuf_free(&item);
}

static void zones_that_never_end_meet_a_limit(void **state)
{
    struct strbuf queries = {0};
    struct tracy_trace reader;

    (void)state;
    tracy_trace_init(&reader, &(struct tracy_welcome){0}, &trace, &queries);
    for (int i = 0; i < TRACY_OPEN_ZONE_LIMIT + 9; i++)
        tracy_trace_take(&reader, &(struct tracy_item){TRACY_ZONE_BEGIN, 1, i, 8});
    assert_string_equal(trace.over_limit, "a million open zones");
    assert_int_equal(reader.open_zones, TRACY_OPEN_ZONE_LIMIT + 1);
    tracy_trace_free(&reader);
    strbuf_free(&queries);
}

static void mutated_rows_do_no_harm(void **state)
{
    struct strbuf rows = load_file(fixture_path("profilers/tracy-rows.csv"));

    for (uint64_t seed = 0, i = 0; i < 100; i++) {
        struct tracy_rows reader = {&trace};
        struct strbuf mutated = {0};

        start(state);
        strbuf_add(&mutated, rows.data, rows.length);
        random_mutate(&seed, &mutated);
        assert_true(tracy_rows_feed(&reader, mutated.data, mutated.length, true) <= mutated.length);
        trace_settle(&trace);
        free(digest());
        strbuf_free(&mutated);
        strbuf_free(&reader.scratch);
    }
    strbuf_free(&rows);
}

/* Times are in milliseconds. */
static void add_call(const char *thread, const char *name, double from, double length,
                     const char *arguments)
{
    struct track *track =
        trace_track(&trace, trace_process(&trace, trace_text_of("1")), trace_text_of(thread));
    struct span span = {from_seconds(from / 1e3),
                        {from_seconds(length / 1e3)},
                        trace_name(&trace, trace_text_of(name))};

    span_set_note(&span, trace_note(&trace, track, trace_text_of(""), trace_text_of(arguments)));
    trace_add_span(&trace, track, span);
}

static double add_frame(uint64_t number, double from, double length)
{
    trace_add_frame(&trace, number, from_seconds(from / 1e3), from_seconds((from + length) / 1e3));
    return from + length;
}

static void a_live_trace_is_bounded_and_spares_its_slow_frames(void **state)
{
    struct scopes scopes;
    struct error error;
    double now = 0;

    (void)state;
    for (unsigned frame = 0; frame < 300; frame++) {
        const double each = frame == 220 ? 5 : 0.1;

        for (int i = 0; i < 100; i++) {
            char *arguments = xformat("{\"frame\":%u}", frame);

            add_call("a", frame == 220 ? "stall" : "step", now + i * each, each / 2, arguments);
            free(arguments);
        }
        now = add_frame(frame, now, 100 * each);
        trace_make_room(&trace, 4000);
        assert_true(trace.held <= 8000 && trace.notes.count <= 8002 && trace.frames.count <= 200);
    }
    trace_keep_newest(&trace, 4000);

    const struct trace_frame *slowest = frames_slowest(&trace);
    assert_true(slowest->number == 220 && slowest->held_from == slowest->start);
    assert_false(frame_is_held(slowest + 2));
    assert_string_equal(trace_note_of(&trace, &trace.tracks.items[0]->spans.items[50])->arguments,
                        "{\"frame\":220}");

    /* What was spared would bias the figures of the rest. */
    assert_true(scopes_measure(&trace, (struct scope_request){0}, &scopes, &error));
    assert_true(scopes.rows.count == 1 && strcmp(scopes.rows.items[0].name, "step") == 0);
    scopes_free(&scopes);
    assert_true(scopes_measure(&trace, (struct scope_request){.frame = slowest}, &scopes, &error));
    assert_true(scopes.rows.count == 1 && scopes.rows.items[0].count == 100);
    scopes_free(&scopes);
}

static void messages_alone_are_bounded_too(void **state)
{
    struct strbuf queries = {0};
    struct tracy_trace reader;

    (void)state;
    tracy_trace_init(&reader, &(struct tracy_welcome){0}, &trace, &queries);
    for (int i = 1; i < 5000; i++) {
        char *text = xformat("line %d", i);

        tracy_trace_take(&reader,
                         &(struct tracy_item){TRACY_MESSAGE, 1, i, .text = text, strlen(text)});
        trace_make_room(&trace, 100);
        free(text);
    }
    assert_in_range(trace.names.count, 100, 202);
    assert_string_equal(trace_name_at(&trace, trace.marks.items[trace.marks.count - 1].name),
                        "line 4999");
    tracy_trace_free(&reader);
    strbuf_free(&queries);
}

struct trouble {
    double update, idle; /* milliseconds more, in frame 9 */
    int draws;           /* more of those */
    const char *words;
};

/* Beside the frames, one thread ticks all the time and another sleeps in long scopes. */
static void expect_verdict(struct trouble trouble)
{
    double now = 0;

    start(NULL);
    for (unsigned frame = 0; frame < 40; frame++) {
        const struct trouble more = frame == 9 ? trouble : (struct trouble){0};
        const double drawn = 6 + more.update;

        add_call("game", "update", now, drawn, "");
        for (int i = 0; i < 4 + more.draws; i++)
            add_call("game", "draw", now + drawn + i, 1, "");
        now = add_frame(frame, now, drawn + 4 + more.draws + 6 + more.idle);
    }
    for (int at = 0; at < now; at++)
        add_call("audio", "mix", at, 0.9, "");
    for (int at = -30; at < now; at += 100)
        add_call("io", "poll", at, 100, "");
    trace_settle(&trace);

    char *text = digest();
    assert_contains(text, trouble.words);
    free(text);
}

static void the_cause_is_what_changed_and_not_what_runs_beside(void **state)
{
    (void)state;
    expect_verdict((struct trouble){30, .words = "16 ms. update on thread game took 30 ms more."});
    expect_verdict((struct trouble){.draws = 30, "16 ms. draw on thread game took 30 ms more."});
    expect_verdict((struct trouble){.idle = 30, .words = "16 ms. No scope slowed down enough"});
    expect_verdict((struct trouble){.words = "which is not slow"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_streams_read_the_same_in_any_pieces_and_mutations_do_no_harm),
        cmocka_unit_test(items_in_any_order_do_no_harm_and_never_make_it_ask_for_null),
        cmocka_unit_test_setup(zones_that_never_end_meet_a_limit, start),
        cmocka_unit_test(mutated_rows_do_no_harm),
        cmocka_unit_test_setup(a_live_trace_is_bounded_and_spares_its_slow_frames, start),
        cmocka_unit_test_setup(messages_alone_are_bounded_too, start),
        cmocka_unit_test(the_cause_is_what_changed_and_not_what_runs_beside),
    };

    return cmocka_run_group_tests(tests, NULL, finish);
}
