/* From the bytes of a trace to its scopes. */
#include "../support/support.h"

#include <math.h>
#include <unistd.h>

#include "analysis/trace/scopes.h"
#include "output/trace/trace_export.h"
#include "source/trace/formats.h"
#include "source/trace/reader.h"
#include "wire/json/json_records.h"

#define X(name, ts, dur) "{'ph':'X','name':'" name "','ts':" #ts ",'dur':" #dur "},"
#define HALF(phase, name, ts) "{'ph':'" phase "','name':'" name "','ts':" #ts "},"
#define TWO_SPANS X("inner", 1, 2) X("outer", 1, 5)

static struct trace trace;
static struct scopes scopes;

static int forget(void **state)
{
    (void)state;
    scopes_free(&scopes);
    trace_free(&trace);
    trace = (struct trace){0};
    return 0;
}

static void measure(enum scope_grouping grouping)
{
    struct error error;

    scopes_free(&scopes);
    assert_true(scopes_measure(&trace, (struct scope_request){grouping}, &scopes, &error));
}

/* Single quotes stand for double ones. It is offered `step` bytes at a time. */
static uint64_t scan(const char *text, size_t step)
{
    static const char *const lists[] = {"traceEvents", "frames", NULL};
    struct json_trace reader = {&trace};
    struct json_records records = {lists, chrome_read_event, &reader};
    struct strbuf pending = {0};

    forget(NULL);
    trace_init(&trace, SIZE_MAX);
    while (*text) {
        for (size_t i = 0; i < step && *text; i++, text++)
            strbuf_add_char(&pending, (char)(*text == '\'' ? '"' : *text));

        const size_t used = json_records_feed(&records, pending.data, pending.length);
        memmove(pending.data, pending.data + used, pending.length - used);
        strbuf_truncate(&pending, pending.length - used);
    }
    strbuf_free(&pending);
    strbuf_free(&reader.scratch);
    trace_settle(&trace);
    measure(SCOPES_BY_NAME);
    return records.damaged_places;
}

static void expect(const char *name, double count, double total_us, double self_us)
{
    for (size_t i = 0; i < scopes.rows.count; i++) {
        const struct scope_row *row = &scopes.rows.items[i];

        if (strcmp(row->name, name) != 0)
            continue;
        assert_close(row->count, count, 0);
        assert_close(row->total_ms * 1e3, total_us, 1e-9);
        assert_close(row->self_ms * 1e3, self_us, 1e-9);
        return;
    }
    fail_msg("there is no scope %s", name);
}

static void times_keep_every_nanosecond(void **state)
{
    static const struct {
        const char *text;
        int64_t value;
    } good[] = {
        {"1798166520626015.001", 1798166520626015001},
        {"0.0005", 1},
        {"0.00049", 0},
        {"-2.5", -2500},
        {"1.5e3", 1500000},
        {"12E-4", 1},
        {"1e-999999999999", 0},
    };
    static const char *const bad[] = {"", "-", "1e", "1.2.3", "NaN", "0x10", "1e99", "5e15"};
    int64_t value;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        const struct json_token token = {good[i].text, strlen(good[i].text), JSON_WORD};

        assert_true(json_scaled_integer(&token, 3, &value));
        assert_int_equal(value, good[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(json_scaled_integer(&(struct json_token){bad[i], strlen(bad[i]), JSON_WORD}, 3,
                                         &value));
}

static void every_form_reads_the_same_in_pieces_of_any_size(void **state)
{
    static const char *const forms[] = {
        "[" TWO_SPANS "]",
        "[" TWO_SPANS "{},{'ph':'X','na",
        "{'a':{'traceEvents':['\\\\','\\']']},'n':12,'traceEvents' : [" TWO_SPANS "],'z':'}'}",
        "{'dur':'2','ts':'1','name':'in\\u006eer','ph':'X'}\r\n{'ph':'X','name':'outer',"
        "'ts':1,'dur':5,'args':{'ph':'B','x':[NaN]}}\n",
        "[" X("inner", 1, 2) "]\n[" X("outer", 1, 5) "]",
        "[{'ph':'E','ts':6}{'ph':'B','name':'outer','ts':1}" X("inner", 1, 2),
        "{'log':[{'event_type':'begin','event_name':'outer','relative_time_ms':0,'depth':null},"
        "{'event_type':'begin','event_name':'inner','relative_time_ms':0},"
        "{'event_type':'end','event_name':'inner','relative_time_ms':0.002},"
        "{'event_type':'end','event_name':'outer','relative_time_ms':5e-3}]}\n",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (size_t step = 1; step < 400; step += 1 + step / 8) {
            assert_int_equal(scan(forms[i], step), 0);
            assert_int_equal(scopes.rows.count, 2);
            expect("outer", 1, 5, 3);
            expect("inner", 1, 2, 2);
        }
    }
}

static void reading_goes_on_after_damage(void **state)
{
    (void)state;
    assert_int_equal(scan("[" X("a", 0, 1) "{'ph' oops,'args':{'b':1}},\n" X("a", 5, 2), 7), 1);
    expect("a", 2, 3, 3);
}

static void escapes_become_text(void **state)
{
    (void)state;
    scan("[" X("\\ud83d\\ude00\\t\\ud800\\u0000 C:\\dir", 0, 1), 999);
    expect("\xf0\x9f\x98\x80\t\xef\xbf\xbd\xef\xbf\xbd C:\\dir", 1, 1, 1);
}

static void a_span_that_never_ends_keeps_its_children(void **state)
{
    (void)state;
    scan("[" X("top", 0, 10) HALF("B", "stuck", 1) X("kid", 2, 3) HALF("E", "other", 7), 999);
    assert_int_equal(trace.irregular[IRREGULAR_UNCLOSED], 1);
    assert_int_equal(trace.irregular[IRREGULAR_UNMATCHED_END], 1);
    assert_int_equal(scopes.rows.count, 2);
    expect("top", 1, 10, 7);
    measure(SCOPES_BY_PATH);
    expect("top/stuck/kid", 1, 3, 3);
}

static void neighbours_and_overlaps_are_no_children(void **state)
{
    (void)state;
    scan("[" X("top", 0, 20) X("a", 0, 10) X("b", 5, 10) X("c", 15, 0), 999);
    assert_int_equal(trace.irregular[IRREGULAR_OVERLAP], 1);
    measure(SCOPES_BY_PATH);
    expect("top", 1, 20, 5);
    expect("top/a", 1, 10, 10);
    expect("top/c", 1, 0, 0);
}

static void a_local_async_id_stays_in_its_process(void **state)
{
    (void)state;
    scan("[{'ph':'b','name':'l','pid':1,'ts':0,'id2':{'local':1}},"
         "{'ph':'e','name':'l','pid':2,'ts':1,'id2':{'local':1}},"
         "{'ph':'b','name':'g','pid':1,'ts':0,'id':7},{'ph':'e','pid':2,'ts':4,'id':'7'},"
         "{'ph':'b','name':'none','ts':0}]",
         999);
    expect("g", 1, 4, NAN);
    assert_int_equal(trace.irregular[IRREGULAR_UNCLOSED_ASYNC], 1);
    assert_int_equal(trace.irregular[IRREGULAR_NO_ID], 1);
}

static void sorting_is_stable(void **state)
{
    uint64_t seed = 1;
    span_list spans = {0};

    (void)state;
    for (uint32_t i = 0; i < 5000; i++)
        *array_push(&spans) =
            (struct span){(nanos)random_below(&seed, 50), {(nanos)random_below(&seed, 5)}, i};
    spans_sort(&spans, SPANS_OUTER_FIRST);
    for (const struct span *b = spans.items + 1, *a = b - 1; b < spans.items + spans.count; a = b++)
        assert_true(a->start * 10 - a->duration < b->start * 10 - b->duration ||
                    (a->start == b->start && a->duration == b->duration && a->name < b->name));
    array_free(&spans);
}

static void a_followed_trace_forgets_old_spans_and_names_but_not_open_ones(void **state)
{
    (void)state;
    scan("[" HALF("B", "main", 0), 999);
    for (nanos i = 1; i <= 5000; i++) {
        const struct trace_text name = {
            (const char *)(char[]){'a', (char)(1 + i % 100), (char)(1 + i / 100)}, 3};

        trace_add_span(&trace, trace.tracks.items[0],
                       (struct span){i * 10, {5}, trace_name(&trace, name)});
        if (i % 500 == 0)
            trace_keep_newest(&trace, 100);
    }
    assert_in_range(trace.held, 99, 101);
    assert_in_range(trace.names.count, 99, 102);
    trace_add_span(&trace, trace.tracks.items[0], (struct span){60000, .kind = SPAN_END});
    trace_settle(&trace);
    measure(SCOPES_BY_NAME);
    expect("main", 1, 60, 60 - (double)(trace.held - 1) * 0.005);
}

static void read_mutations(const struct strbuf *sample, uint64_t seed)
{
    const char *path = scratch_path("mutated"), *copy = scratch_path("copy.json");
    struct error error;

    for (int i = 0; i < 150; i++) {
        struct strbuf bytes = {0};

        strbuf_add(&bytes, sample->data, sample->length < 3000 ? sample->length : 3000);
        random_mutate(&seed, &bytes);
        forget(NULL);
        trace_init(&trace, SIZE_MAX);
        store_file(path, strbuf_text(&bytes), bytes.length);
        strbuf_free(&bytes);
        if (!trace_read(path, &trace, NULL, NULL, &error))
            continue;
        measure(SCOPES_BY_PATH);
        if (i % 10 == 0)
            assert_true(trace_export(&trace, copy, &error) && unlink(copy) == 0);
    }
}

static void mutated_traces_do_no_harm(void **state)
{
    static const char *const names[] = {"capture.puffin", "node.json", "cmake-live.json",
                                        "synthetic-s6-run/metrics.json"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct strbuf sample = load_file(shared_path("traces/%s", names[i]));

        read_mutations(&sample, i);
        strbuf_free(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_keep_every_nanosecond),
        cmocka_unit_test(every_form_reads_the_same_in_pieces_of_any_size),
        cmocka_unit_test(reading_goes_on_after_damage),
        cmocka_unit_test(escapes_become_text),
        cmocka_unit_test(a_span_that_never_ends_keeps_its_children),
        cmocka_unit_test(neighbours_and_overlaps_are_no_children),
        cmocka_unit_test(a_local_async_id_stays_in_its_process),
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(a_followed_trace_forgets_old_spans_and_names_but_not_open_ones),
        cmocka_unit_test(mutated_traces_do_no_harm),
    };

    return cmocka_run_group_tests(tests, NULL, forget);
}
