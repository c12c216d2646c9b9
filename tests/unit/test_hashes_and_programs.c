/* SHA-256, other encodings of text, and running programs. */
#include "../support/support.h"

#include "base/program.h"
#include "base/sha256.h"
#include "wire/unicode.h"

static void hashes_the_standards_examples(void **state)
{
    static const char *const cases[][2] = {
        {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"},
    };
    struct strbuf million = {0};
    char hash[SHA256_TEXT_SIZE];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sha256_of(cases[i][0], strlen(cases[i][0]), hash);
        assert_string_equal(hash, cases[i][1]);
    }
    strbuf_repeat(&million, 'a', 1000000);
    assert_true(sha256_of_file(store_text(scratch_path("million"), million.data), hash));
    assert_string_equal(hash, "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
    assert_false(sha256_of_file(scratch_path("."), hash));
    strbuf_free(&million);
}

static void check_decoding(const char *bytes, size_t length, const char *expected)
{
    struct strbuf text = {0};

    strbuf_add(&text, bytes, length);
    unicode_to_utf8(&text);
    assert_string_equal(strbuf_text(&text), expected);
    assert_int_equal(text.length, strlen(expected));
    strbuf_free(&text);
}

#define assert_decodes(bytes, expected) check_decoding(bytes, sizeof(bytes) - 1, expected)

static void reads_text_however_it_was_saved(void **state)
{
    (void)state;
    assert_decodes("", "");
    assert_decodes("x", "x");
    assert_decodes("x\xc3\xa9", "x\xc3\xa9");
    assert_decodes("\xef\xbb\xbfx", "x");
    assert_decodes("\xff\xfe", "");
    assert_decodes("\xff\xfex\0\xe9\0", "x\xc3\xa9");
    assert_decodes("\xfe\xff\0x\0\xe9", "x\xc3\xa9");
    assert_decodes("x\0y\0z", "xy");
    assert_decodes("\0x\0y", "xy");
    assert_decodes("\xff\xfe\x3d\xd8\x00\xde", "\xf0\x9f\x98\x80");
    assert_decodes("\xff\xfe\x3d\xd8x\0", "\xef\xbf\xbdx");
}

static void passes_arguments_to_a_program_without_a_shell(void **state)
{
    struct strbuf out = {0};

    (void)state;
    assert_true(program_ask((const char *[]){"echo", "$HOME; *", NULL}, 60 * SECOND, &out));
    assert_string_equal(out.data, "$HOME; *\n");
    assert_false(program_ask((const char *[]){"false", NULL}, 60 * SECOND, &out));
    assert_false(program_ask((const char *[]){"pipetop-no-such", NULL}, 60 * SECOND, &out));
    strbuf_free(&out);
}

static void keeps_only_the_start_of_a_long_answer(void **state)
{
    struct strbuf out = {0};

    (void)state;
    assert_true(program_ask((const char *[]){"seq", "100000", NULL}, 60 * SECOND, &out));
    assert_int_equal(out.length, PROGRAM_OUTPUT_LIMIT);
    strbuf_free(&out);
}

static void gives_up_on_a_program_that_hangs(void **state)
{
    struct strbuf out = {0};

    (void)state;
    assert_false(program_ask((const char *[]){"sleep", "1000", NULL}, 20 * MILLISECOND, &out));
    assert_false(program_ask((const char *[]){"yes", NULL}, 20 * MILLISECOND, &out));
    strbuf_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_the_standards_examples),
        cmocka_unit_test(reads_text_however_it_was_saved),
        cmocka_unit_test(passes_arguments_to_a_program_without_a_shell),
        cmocka_unit_test(keeps_only_the_start_of_a_long_answer),
        cmocka_unit_test(gives_up_on_a_program_that_hangs),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
