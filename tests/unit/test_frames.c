#include "../support/support.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/frame_copy.h"
#include "output/frame/frame_json.h"
#include "output/frame/sheets.h"
#include "output/frame/why_report.h"
#include "output/table/table_text.h"

static const char *const awkward[] = {
    "plain",      "=cmd|' /C calc'!A0", "a,\"b\"", "\033]0;title\a",
    "two\nlines", "a|b `c` <d>",        "日本語",  "],\"services\":[",
};

static void fill_row(uint64_t *seed, const struct table *table, void *row, struct arena *arena);

static struct rows random_rows(uint64_t *seed, const struct table *table, size_t count,
                               struct arena *arena)
{
    const size_t size = table ? table->row_size : sizeof(const char *);
    char *items = arena_alloc(arena, count * size);

    for (size_t i = 0; i < count; i++) {
        if (table)
            fill_row(seed, table, items + i * size, arena);
        else
            memcpy(items + i * size, &awkward[random_below(seed, COUNT_OF(awkward))], size);
    }
    return (struct rows){items, count, count};
}

static void fill_field(uint64_t *seed, const struct column *column, void *field,
                       struct arena *arena)
{
    size_t names = 0;

    if (column->type <= COLUMN_PATH) {
        *(const char **)field = awkward[random_below(seed, COUNT_OF(awkward))];
    } else if (column->type == COLUMN_INT) {
        *(int *)field = (int)random_below(seed, 5000000);
    } else if (column_is_numeric(column)) {
        *(double *)field = random_below(seed, 4) ? (random_fraction(seed) - 0.2) * 1000 : NAN;
    } else if (column->type == COLUMN_FLAG) {
        *(bool *)field = random_below(seed, 2);
    } else if (column->type == COLUMN_TIME) {
        *(nanos *)field = 1798166614 * SECOND + (nanos)random_below(seed, 1000) * MILLISECOND;
    } else if (column->type == COLUMN_ENUM) {
        while (column->names[names])
            names++;
        *(unsigned *)field = (unsigned)random_below(seed, names);
    } else if (column->type == COLUMN_OBJECT) {
        *(const void **)field = random_rows(seed, column->table, 1, arena).items;
    } else {
        const struct rows rows = random_rows(seed, column->table, random_below(seed, 3), arena);

        memcpy(field, &rows, sizeof rows);
    }
}

static void fill_row(uint64_t *seed, const struct table *table, void *row, struct arena *arena)
{
    for (size_t i = 0; i < table->column_count; i++)
        fill_field(seed, &table->columns[i], (char *)row + table->columns[i].offset, arena);
}

static struct frame *random_frame(uint64_t *seed)
{
    struct frame *frame = frame_create();

    fill_row(seed, &frame_table, frame, &frame->arena);
    return frame;
}

static struct strbuf json_of(const struct frame *frame)
{
    struct strbuf text = {0};

    frame_write_json(frame, NULL, &(struct json_writer){.out = &text});
    return text;
}

static void any_frame_reads_back_as_it_was_written(void **state)
{
    uint64_t seed = 22;
    struct error error;

    (void)state;
    for (int round = 0; round < 100; round++) {
        struct frame *original = random_frame(&seed), *clone = frame_clone(original);
        struct strbuf written = json_of(original);

        frame_release(original);
        struct strbuf cloned = json_of(clone);
        struct frame *read = frame_read_line(written.data, written.length, &error);
        struct frame *skimmed = frame_skim_line(written.data, written.length, &error);
        struct strbuf again = json_of(read);

        assert_string_equal(cloned.data, written.data);
        assert_string_equal(again.data, written.data);
        assert_int_equal(skimmed->findings.count, read->findings.count);
        assert_int_equal(skimmed->events.count, read->events.count);
        assert_int_equal(skimmed->processes.count, 0);
        frame_release(clone), frame_release(read), frame_release(skimmed);
        strbuf_free(&written), strbuf_free(&cloned), strbuf_free(&again);
    }
}

static void a_frame_made_to_last_reads_the_same(void **state)
{
    uint64_t seed = 23;

    (void)state;
    for (int round = 0; round < 100; round++) {
        struct frame *frame = random_frame(&seed);
        struct strbuf before = json_of(frame);

        frame = frame_make_lasting(frame);
        struct strbuf after = json_of(frame);

        assert_string_equal(after.data, before.data);
        frame_release(frame);
        strbuf_free(&before), strbuf_free(&after);
    }
}

static struct frame *past_frame(struct command_shelf *shelf, const char *command)
{
    struct process_row row = process_row_unknown(7);

    row.cpu_percent = 1;
    row.command = command;
    return frame_clone_thinned(&(struct frame){.processes = {&row, 1, 1}}, 1, shelf);
}

static void past_frames_share_a_command_line_and_outlive_its_shelf(void **state)
{
    struct command_shelf shelf = {0};
    char *line = xformat("java %04000d", 0);
    struct frame *first = past_frame(&shelf, line), *second = past_frame(&shelf, line);

    (void)state;
    assert_ptr_equal(first->processes.items[0].command, second->processes.items[0].command);
    assert_int_equal(frame_bytes(first) - frame_bytes(second), strlen(line) + 1);
    frame_release(first);
    for (int i = 0; i < 1000; i++) {
        char *other = xformat("%04000d", i);

        frame_release(past_frame(&shelf, other));
        free(other);
    }
    assert_in_range(shelf.commands.count, 1, 200);
    command_shelf_free(&shelf);
    assert_string_equal(second->processes.items[0].command, line);
    frame_release(second);
    free(line);
}

static void assert_only_text(const struct strbuf *out)
{
    for (const char *cursor = strbuf_text(out); *cursor;) {
        const uint32_t character = text_decode(&cursor);

        assert_true(character == '\n' || !text_is_control(character));
    }
}

static void a_damaged_line_is_refused_or_prints_as_text(void **state)
{
    struct csv_header header = sheets_csv_header(ALL_SHEETS);
    uint64_t seed = 25;
    struct error error;
    int read = 0;

    (void)state;
    for (int round = 0; round < 400; round++) {
        struct frame *original = random_frame(&seed);
        struct strbuf line = json_of(original), out = {0};

        random_mutate(&seed, &line);
        struct frame *frame = frame_read_line(line.data, line.length, &error);
        if (frame) {
            sheets_write_text(frame, ALL_SHEETS, &out);
            sheets_write_csv(frame, ALL_SHEETS, &header, &out);
            assert_only_text(&out);
            read++;
        }
        frame_release(original), frame_release(frame);
        strbuf_free(&line), strbuf_free(&out);
    }
    assert_in_range(read, 20, 380);
    csv_header_free(&header);
}

static void a_damaged_csv_header_still_gives_each_row_its_fields(void **state)
{
    struct csv_header whole = sheets_csv_header(ALL_SHEETS);
    uint64_t seed = 26;

    (void)state;
    for (int round = 0; round < 200; round++) {
        struct frame *frame = random_frame(&seed);
        struct strbuf line = {0}, out = {0};

        csv_header_write(&whole, &line);
        random_mutate(&seed, &line);
        struct csv_header header = csv_header_parse(strbuf_text(&line));
        sheets_write_csv(frame, ALL_SHEETS, &header, &out);
        struct csv_header row = csv_header_parse(strbuf_text(&out));
        assert_int_equal(row.keys.count, header.keys.count);
        csv_header_free(&header), csv_header_free(&row);
        strbuf_free(&line), strbuf_free(&out);
        frame_release(frame);
    }
    csv_header_free(&whole);
}

static void json_stays_valid_whatever_it_is_given(void **state)
{
    struct strbuf out = {0};
    struct json_writer writer = {.out = &out};

    (void)state;
    json_open_array(&writer, NULL);
    json_put_text(&writer, NULL, "a\"\\\n\x7f\xff");
    json_put_number(&writer, NULL, NAN);
    json_put_rounded(&writer, NULL, -INFINITY, 3);
    json_put_number(&writer, NULL, 0.1 + 0.2);
    json_put_rounded(&writer, NULL, 1.2300004, 6);
    json_put_rounded(&writer, NULL, 99.9999999, 6);
    json_put_integer(&writer, NULL, INT64_MAX);
    json_close_array(&writer);
    assert_string_equal(out.data, "[\"a\\\"\\\\\\u000a\\u007f\xef\xbf\xbd\",null,null,"
                                  "0.30000000000000004,1.23,100,9223372036854775807]");
    strbuf_free(&out);
}

static void names_stay_text_in_csv_and_markdown(void **state)
{
    const struct column *name = table_column(&process_table, "name");
    struct strbuf out = {0};

    (void)state;
    csv_add_cell(&out, name, &(struct process_row){.name = "=1+1"});
    csv_add_cell(&out, name, &(struct process_row){.name = "a,\"b\"\n"});
    markdown_add_text(&out, "a|[b](c) <d>");
    assert_string_equal(out.data, "\"'=1+1\"\"a,\"\"b\"\"?\"a\\|\\[b\\](c) \\<d\\>");
    strbuf_free(&out);
}

static void an_answer_is_wrapped_between_words_and_clear_of_its_labels(void **state)
{
    struct answer answer = {.verdict = WHY_CAUSE,
                            .text = "exactly sixteen! /a/very/long/stage/name is\033 late"};
    const struct why_report report = {
        .to = SECOND, .frame = frame_create(), .answers = {&answer, 1}};
    struct strbuf out = {0};

    (void)state;
    why_write_wrapped(&report, 30, &out);
    assert_contains(out.data, "Likely cause  exactly sixteen!\n"
                              "              /a/very/long/stage/name\n"
                              "              is? late\n");
    frame_release(report.frame);
    strbuf_free(&out);
}

static void ties_and_unknowns_keep_their_places_in_either_direction(void **state)
{
    const struct process_row rows[] = {
        {.pid = 4, .cpu_percent = 5},
        {.pid = 1, .cpu_percent = NAN},
        {.pid = 2, .cpu_percent = 5},
        {.pid = 3, .cpu_percent = 50},
    };
    const int expected[2][4] = {{3, 2, 4, 1}, {2, 4, 3, 1}};
    struct listing listing = {0};

    (void)state;
    for (int reversed = 0; reversed < 2; reversed++) {
        listing_fill(&listing, &process_table, (struct rows){rows, COUNT_OF(rows), 0}, NULL);
        listing_sort(&listing,
                     (struct ordering){table_guess_column(&process_table, "cpu"), reversed});
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            assert_int_equal(((const struct process_row *)listing.rows.items[i])->pid,
                             expected[reversed][i]);
    }
    listing_free(&listing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_frame_reads_back_as_it_was_written),
        cmocka_unit_test(a_frame_made_to_last_reads_the_same),
        cmocka_unit_test(past_frames_share_a_command_line_and_outlive_its_shelf),
        cmocka_unit_test(a_damaged_line_is_refused_or_prints_as_text),
        cmocka_unit_test(a_damaged_csv_header_still_gives_each_row_its_fields),
        cmocka_unit_test(json_stays_valid_whatever_it_is_given),
        cmocka_unit_test(names_stay_text_in_csv_and_markdown),
        cmocka_unit_test(an_answer_is_wrapped_between_words_and_clear_of_its_labels),
        cmocka_unit_test(ties_and_unknowns_keep_their_places_in_either_direction),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
