/* pipetop-capture(5), held against the tables that it documents. */
#include "../support/support.h"

#include "analysis/capture/figures.h"
#include "output/columns/columns.h"

static struct strbuf load_page(void)
{
    return load_file(fixture_path("../../man/pipetop-capture.5"));
}

/* The list of keys that follows the heading. The caller frees it. */
static char *list_under(const char *page, const char *heading)
{
    assert_contains(page, heading);

    const char *start = strstr(page, heading);
    return xstrndup(start, (size_t)(strstr(start, "\n.El\n") - start) + 1);
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_table(const char *page, const struct table *table, const char *path)
{
    char *heading = *path ? xformat("\n.Ss %s\n", path) : xstrdup("\n.Sh THE FRAME\n");
    char *list = list_under(page, heading);

    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        char *item = xformat("\n.It Cm %s\n", column->key);
        char *below = xformat("%s%s%s%s", path, *path ? "." : "", column->key,
                              column->type == COLUMN_LIST ? "[]" : "");

        assert_contains(list, item);
        for (size_t k = 0; column->type == COLUMN_ENUM && column_enum_name(column, k); k++)
            assert_contains(strstr(list, item), column_enum_name(column, k));
        if (column->table)
            check_table(page, column->table, below);
        free(item);
        free(below);
    }
    assert_int_equal(occurrences(list, "\n.It "), table->column_count);
    free(list);
    free(heading);
}

static void lists_every_key_of_a_frame_and_no_other(void **state)
{
    struct strbuf page = load_page();

    (void)state;
    check_table(strstr(page.data, "\n.Sh THE FRAME\n"), &frame_table, "");
    strbuf_free(&page);
}

static void names_every_reason_and_every_ending(void **state)
{
    const char *const *const lists[] = {statistic_names, figure_plain_endings, usage_names};
    struct strbuf page = load_page();

    (void)state;
    for (size_t reason = 0; reason < MISSING_REASON_COUNT; reason++)
        assert_contains(page.data, missing_reason_names[reason]);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            assert_contains(strstr(page.data, "\n.Sh FIGURES\n"), *word);
    strbuf_free(&page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_every_key_of_a_frame_and_no_other),
        cmocka_unit_test(names_every_reason_and_every_ending),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
