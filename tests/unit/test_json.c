#include "../support/support.h"

#include "wire/json/json_reader.h"

static void a_tree_in_an_arena_takes_one_block(void **state)
{
    static const char *const items[] = {"1", "\"\"", "{\"\":\"\"}", "{\"12345678\":\"12345678\"}",
                                        "{\"timestamp\":1700000000000,\"value\":0.0123456789012}"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        struct strbuf text = {0};
        struct arena arena = {0};
        struct error error;

        for (int count = 0; count < 5000; count++)
            strbuf_format(&text, "%c%s", count ? ',' : '[', items[i]);
        strbuf_add_char(&text, ']');

        const cJSON *tree =
            json_parse_within(text.data, text.length, JSON_VALUE_LIMIT, &arena, &error);
        assert_int_equal(cJSON_GetArraySize(tree), 5000);
        for (const cJSON *item = tree->child; item; item = item->next)
            assert_in_range((uintptr_t)item, (uintptr_t)tree, (uintptr_t)tree + arena.bytes);
        arena_free(&arena);
        strbuf_free(&text);
    }
}

static void an_arena_changes_neither_the_tree_nor_the_refusal(void **state)
{
    uint64_t seed = 1;
    size_t accepted = 0;

    (void)state;
    for (int round = 0; round < 2000; round++) {
        struct error heap_error = {""}, arena_error = {""};
        struct strbuf text = {0};
        struct arena arena = {0};

        strbuf_add_text(&text, "{\"stage\":{\"unit\":\"seconds, or \\u00b5s\",\"samples\":"
                               "[{\"timestamp\":1700000000000,\"value\":0.25},null,true,[]]}}");
        random_mutate(&seed, &text);

        const cJSON *borrowed = json_parse_within(text.data, text.length, 12, &arena, &arena_error);
        cJSON *owned = json_parse_within(text.data, text.length, 12, NULL, &heap_error);
        assert_true(owned ? cJSON_Compare(owned, borrowed, true) : !borrowed);
        assert_string_equal(arena_error.text, heap_error.text);
        accepted += owned != NULL;
        cJSON_Delete(owned);
        arena_free(&arena);
        strbuf_free(&text);
    }
    assert_in_range(accepted, 20, 1980);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_in_an_arena_takes_one_block),
        cmocka_unit_test(an_arena_changes_neither_the_tree_nor_the_refusal),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
