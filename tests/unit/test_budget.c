/* Budget files: their syntax, their spelling, their verdicts, and the cells that they mark. */
#include "../support/support.h"

#include <fnmatch.h>

#include "analysis/capture/budget.h"
#include "analysis/capture/figure_sieve.h"
#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/budget_cells.h"

static struct distribution of_one(double value)
{
    struct tally tally = {0};

    tally_add(&tally, value);
    return tally_finish(&tally);
}

/* The model takes `size` ms, and each process has `size` MiB. */
static struct figures figures_of_size(double size)
{
    static const char *const names[][2] = {{"modeld", "python"},
                                           {"worker1", "worker1"},
                                           {"Web #2", "Web #2"},
                                           {"explicit_pid_7", "viewer"}};
    struct figures figures;
    struct capture_summary summary;

    capture_summary_take(&summary, NULL, (struct period){0}, NULL);
    for (size_t i = 0; i < summary.services.count; i++)
        if (text_equal(summary.services.items[i].name, "modelV2"))
            summary.services.items[i].metrics.items[0].seen = of_one(size);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *arena_push(&summary.arena, &summary.processes) = (struct process_summary){
            .requested_name = names[i][0],
            .comm = names[i][1],
            .own = {no_samples(), no_samples(), of_one(size), no_samples()}};
    figures_gather(&figures, &summary, NULL, NULL);
    capture_summary_free(&summary);
    return figures;
}

/* The breaches, a line each, or else the error. The baseline has the size 3. */
static const char *verdict_at(double size, const char *rules, size_t length)
{
    static struct strbuf verdict;
    struct figures figures = figures_of_size(size), baseline = figures_of_size(3);
    breach_list breaches = {0};
    struct strbuf text = {0};
    struct budget budget;
    struct error error;

    strbuf_clear(&verdict);
    strbuf_add(&text, rules, length);
    const bool parsed = budget_parse(&budget, &text, &error);
    budget.baseline = &baseline;
    if (parsed && budget_proofread(&budget, &figures, true, &error))
        budget_check(&budget, &figures, &breaches);
    else
        strbuf_add_text(&verdict, error.text);
    for (size_t i = 0; i < breaches.count; i++) {
        breach_describe(&breaches.items[i], &verdict);
        strbuf_add_char(&verdict, '\n');
    }
    array_free(&breaches);
    budget_free(&budget);
    strbuf_free(&text);
    figures_free(&figures);
    figures_free(&baseline);
    return strbuf_text(&verdict);
}

static const char *verdict_of(double size, const char *rules)
{
    return verdict_at(size, rules, strlen(rules));
}

#define MODEL "modelV2.reportedModelExecutionMs"

static void each_operator_treats_its_limit_as_written(void **state)
{
    (void)state;
    assert_string_equal(verdict_of(40, MODEL ".p95 <= 40\n" MODEL ".p99>=40"), "");
    assert_string_equal(verdict_of(40, MODEL ".mean < 40"),
                        MODEL ".mean is 40 ms; budget < 40 ms\n");
    assert_string_equal(verdict_of(40, MODEL ".min > 4e1"),
                        MODEL ".min is 40 ms; budget > 40 ms\n");
    assert_string_equal(verdict_of(40, MODEL ".sampleCount >= 2"),
                        MODEL ".sampleCount is 1; budget >= 2\n");
}

static void a_value_just_past_its_limit_does_not_read_as_equal_to_it(void **state)
{
    (void)state;
    assert_contains(verdict_of(40.00001, MODEL ".max <= 40"), "is 40.00001 ms");
    assert_contains(verdict_of(123456.7, MODEL ".max <= 40"), "is 123457 ms");
}

static void relative_limits_follow_the_baseline(void **state)
{
    (void)state;
    assert_string_equal(verdict_of(3.3, MODEL ".max <= +10%"), "");
    assert_string_equal(verdict_of(3.4, MODEL ".max <= +10 %"),
                        MODEL ".max is 3.4 ms; budget <= 3.3 ms (+10% from 3 ms)\n");
    assert_string_equal(verdict_of(2.4, MODEL ".max <= -20%"), "");
    assert_contains(verdict_of(2.5, MODEL ".max <= -20%"), "budget <= 2.4 ms");
}

static void a_star_breaks_once_for_each_number(void **state)
{
    (void)state;
    assert_string_equal(verdict_of(9, "process.*.rssMiB.max < 5"),
                        "process.modeld.rssMiB.max is 9 MiB; budget < 5 MiB\n"
                        "process.worker1.rssMiB.max is 9 MiB; budget < 5 MiB\n"
                        "process.Web #2.rssMiB.max is 9 MiB; budget < 5 MiB\n"
                        "process.explicit_pid_7.rssMiB.max is 9 MiB; budget < 5 MiB\n");
    assert_contains(verdict_of(9, "process.view*.max < 5"), "process.viewer.rssMiB.max is 9");
    assert_string_equal(verdict_of(9, "*Ms.p95 < 10"), "");
}

static void a_rule_without_data_is_broken(void **state)
{
    static const char *const names[] = {
        "uiDebug.reportedFrameIntervalMs.p95",
        "modelV2.invalidMessages",
        "carState.published.rateHz",
        "process.worker2.rssMiB.max",
        "process.absent.cpuClockPercent.p50",
        "hop.total.p99",
        "process.x*.rssMiB.max",
        "process.modeld.rssMiB.std",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *rule = xformat("%s < 5", names[i]);
        char *expected = xformat("%s has no data; budget < 5\n", names[i]);

        assert_string_equal(verdict_of(1, rule), expected);
        free(rule);
        free(expected);
    }
}

static void comments_quotes_and_pasted_characters_are_understood(void **state)
{
    (void)state;
    assert_string_equal(verdict_of(1, "# a\r\n\r\n\t\"process.Web #2.rssMiB.max\"\t<= 1 # b\r"
                                      "'process.Web #2.rssMiB.min' >= 1\n"
                                      "\u201c" MODEL ".max\u201d\u00a0\u2264 1"),
                        "");
    assert_contains(verdict_of(1, "\"a{b=\\\"c\\\"}.p50\" < 1"), "a{b=\"c\"}.p50 has no data");
}

static void mistakes_are_named_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"# nothing\n", "it has no rules"},
        {"\r\n\r\n" MODEL ".max = 4", "line 3: a rule needs one of"},
        {MODEL ".max =< 4", "line 1: a rule needs one of"},
        {"<= 4", "line 1: a rule begins with a name"},
        {"\"" MODEL ".max <= 4", "line 1: the quote is not closed"},
        {MODEL ".max <=", "line 1: the limit is missing"},
        {MODEL ".max <= 4,5", "line 1: the limit '4,5' is not a plain number"},
        {MODEL ".max <= 4 ms", "line 1: the limit '4 ms' is not a plain number"},
        {MODEL ".max <= nan", "line 1: the limit 'nan' is not a plain number"},
        {MODEL ".max <= 10%", "line 1: write 10 for the value itself, or +10%"},
        {MODEL " <= 4", "line 1: the name needs a statistic at its end, as in " MODEL ".p95"},
        {"\n" MODEL ".mena <= 4",
         "line 2: unknown name " MODEL ".mena; the nearest is " MODEL ".mean"},
        {"modelV2.reportedModelExecutonMs.p95 < 4", "the nearest is " MODEL ".p95"},
        {"modelv2.reportedModelExecutionMs.p95 < 4", "the nearest is " MODEL ".p95"},
        {"modelV2.modelExecutionMs.p95 < 4", "the nearest is " MODEL ".p95"},
        {"*.reportedModelExecutonMs.p95 < 4", "the nearest is " MODEL ".p95"},
        {"process.modled.rssMiB.max < 4", "the nearest is process.modeld.rssMiB.max"},
        {"process.absent.rssMB.max < 4", "the nearest is process.absent.rssMiB.max"},
        {"hop.total.p95Ms < 4", "the nearest is hop.total.p95"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(verdict_of(1, cases[i][0]), cases[i][1]);
    assert_string_equal(verdict_at(1, "ab\0c", 4), "it is not a text file");
}

static void what_is_over_a_limit_is_refused(void **state)
{
    struct strbuf text = {0};

    (void)state;
    for (int i = 0; i < BUDGET_RULE_LIMIT; i++)
        strbuf_add_text(&text, MODEL ".max < 4\n");
    assert_string_equal(verdict_of(1, text.data), "");
    strbuf_add_text(&text, MODEL ".max < 4\n");
    assert_string_equal(verdict_of(1, text.data), "line 1001: it is over the limit of 1000 rules");
    strbuf_clear(&text);
    strbuf_repeat(&text, 'x', BUDGET_NAME_LIMIT);
    strbuf_add_text(&text, "x < 4");
    assert_contains(verdict_of(1, text.data + 1), "unknown name");
    assert_contains(verdict_of(1, text.data), "over the limit of 512 bytes");
    strbuf_free(&text);
}

static void stars_match_as_the_shells_do(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        char pattern[8] = "", name[8] = "";

        for (size_t i = random_below(&seed, sizeof pattern); i-- > 0;)
            pattern[i] = "ab.*"[random_below(&seed, 4)];
        for (size_t i = random_below(&seed, sizeof name); i-- > 0;)
            name[i] = "ab."[random_below(&seed, 3)];
        assert_int_equal(budget_pattern_matches(pattern, name), fnmatch(pattern, name, 0) == 0);
    }
}

static bool passes(const char *pattern, const char *name, size_t edits)
{
    struct figure figure = {name};
    struct figures figures = {0};
    struct figure_sieve sieve = {&figures};

    map_put_text(&figures.by_name, name, &figure);
    figure_sieve_begin(&sieve, pattern);

    const bool passed = figure_sieve_next(&sieve, edits) != NULL;
    figure_sieve_free(&sieve);
    figures_free(&figures);
    return passed;
}

static void the_sieve_holds_back_only_what_is_too_far(void **state)
{
    (void)state;
    assert_true(passes("*", "hop.total.p95", 0));
    assert_true(passes("h*.to*.p9*", "hop.total.p95", 0));
    assert_true(passes("hop.ttoal.p95", "hop.total.p95", 1));
    assert_true(passes("hpo.ttoal.p95", "hop.total.p95", 2));
    assert_false(passes("*.readout.max", "hop.total.p95", 0));
    assert_false(passes("process.modeld.rssMiB.max", "hop.total.p95", 2));
}

static void a_damaged_budget_gets_a_verdict_or_a_message(void **state)
{
    struct strbuf text = {0};
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 200; round++) {
        strbuf_clear(&text);
        strbuf_add_text(&text, "process.*.rssMiB.max <= +10% # a\n\"" MODEL ".p95\" > 9\n");
        random_mutate(&seed, &text);
        assert_true(text_width(verdict_at(4, strbuf_text(&text), text.length)) < 2000);
    }
    strbuf_free(&text);
}

/* The keys of the row's marked cells, run together. */
static const char *marked(struct frame *frame, const char *figure, const struct table *table,
                          const void *row)
{
    static struct strbuf keys;

    frame->findings.count = 0;
    *frame_push(frame, findings) = (struct finding_row){FINDING_BUDGET, figure, .pid = 7};
    strbuf_clear(&keys);
    for (size_t i = 0; i < table->column_count; i++)
        if (budget_breaks_cell(frame, table, row, &table->columns[i]))
            strbuf_add_text(&keys, table->columns[i].key);
    return strbuf_text(&keys);
}

static void a_finding_marks_the_cell_of_its_figure(void **state)
{
    struct tracker_row trackers[] = {{.name = "size"}, {.name = "size"}};
    const struct stage_row stage = {"/a", "node", .trackers = {trackers, 1}};
    const struct service_row service = {.name = "modelV2"};
    const struct latency_row gaps = {.name = "modelV2.interval"}, runs = {.name = MODEL};
    const struct process_row process = {.pid = 7}, other = {.pid = 8};
    const struct hop_row hop = {.name = "hop.total"};
    const struct buffer_row buffer = {.name = "raw"};
    const struct {
        const char *figure;
        const struct table *table;
        const void *row;
        const char *key;
    } cases[] = {
        {"modelV2.published.rateHz", &service_table, &service, "rateHz"},
        {"modelV2.published.intervalMs.max", &service_table, &service, "intervalMaxMs"},
        {MODEL ".p95", &service_table, &service, "name"},
        {"modelV2x.published.rateHz", &service_table, &service, ""},
        {MODEL ".p95", &latency_table, &runs, "p95Ms"},
        {"modelV2.published.reportedModelExecutionMs.mean", &latency_table, &runs, "meanMs"},
        {"modelV2.published.intervalMs.max", &latency_table, &gaps, "maxMs"},
        {MODEL ".p95", &latency_table, &gaps, ""},
        {"process.a.b.cpuClockPercent.mean", &process_table, &process, "cpuPercent"},
        {"process.cpu.rssMiB.max", &process_table, &process, "rssMiB"},
        {"process.a.rssMiB.max", &process_table, &other, ""},
        {"hop.total.p99", &hop_table, &hop, "p99Ms"},
        {"hop.total.p90", &hop_table, &hop, "name"},
        {"stage.node:/a.cpuUserPercent", &stage_table, &stage, "cpuUserPercent"},
        {"/a.size.mean", &tracker_table, &trackers[0], "avg"},
        {"/a.size.mean", &tracker_table, &trackers[1], ""},
        {"buffer.raw.fullFrames", &buffer_table, &buffer, "fullFrames"},
    };
    struct frame *frame = frame_create();

    (void)state;
    *frame_push(frame, stages) = stage;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(marked(frame, cases[i].figure, cases[i].table, cases[i].row),
                            cases[i].key);
    frame_release(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operator_treats_its_limit_as_written),
        cmocka_unit_test(a_value_just_past_its_limit_does_not_read_as_equal_to_it),
        cmocka_unit_test(relative_limits_follow_the_baseline),
        cmocka_unit_test(a_star_breaks_once_for_each_number),
        cmocka_unit_test(a_rule_without_data_is_broken),
        cmocka_unit_test(comments_quotes_and_pasted_characters_are_understood),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(what_is_over_a_limit_is_refused),
        cmocka_unit_test(stars_match_as_the_shells_do),
        cmocka_unit_test(the_sieve_holds_back_only_what_is_too_far),
        cmocka_unit_test(a_damaged_budget_gets_a_verdict_or_a_message),
        cmocka_unit_test(a_finding_marks_the_cell_of_its_figure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
