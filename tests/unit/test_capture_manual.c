/* pipetop-capture(5), held against the tables that it documents. */
#include "../support/support.h"

#include "analysis/capture/figures.h"

static struct strbuf load_page(void)
{
    return load_file(fixture_path("../../man/pipetop-capture.5"));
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
        cmocka_unit_test(names_every_reason_and_every_ending),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
