#include "../support/support.h"

#include "wire/http/url.h"

static void addresses_are_read_as_people_type_them(void **state)
{
    static const struct {
        const char *text, *host;
        int port;
        const char *target;
        bool loopback;
    } cases[] = {
        {"node", "node", 12048, ""},
        {"Node.Example:80", "node.example", 80, ""},
        {"http://localhost:1/", "localhost", 1, "/", true},
        {"HTTPS://u:p@ss@127.9.0.1/a/b?c=d#e", "127.9.0.1", 12048, "/a/b?c=d", true},
        {"[::1]:9100?x", "[::1]", 9100, "/?x", true},
        {"[fe80::1%25Eth0]", "[fe80::1%25Eth0]", 12048, ""},
        {"127.0.0.1.example", "127.0.0.1.example", 12048, ""},
    };
    struct error error;
    struct url url;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(url_parse(cases[i].text, 12048, &url, &error));
        assert_string_equal(url.host, cases[i].host);
        assert_int_equal(url.port, cases[i].port);
        assert_string_equal(url.target, cases[i].target);
        assert_int_equal(url_is_loopback(&url), cases[i].loopback);
        url_free(&url);
    }
}

static void a_bad_address_is_refused_without_being_repeated(void **state)
{
    static const char *const texts[] = {
        "",          "http://",   "file:///secret", "h:0",         "h:65536",
        "h:secret",  "::1",       "[::1",           "h/a secret",  "h/\r\nsecret",
        "h\\secret", "u:secret@", "h%2fsecret",     "u:sec/ret@h",
    };
    struct error error;
    struct url url;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(url_parse(texts[i], 0, &url, &error));
        assert_null(strstr(error.text, "sec"));
    }
}

static bool leads_to_kill(const char *target)
{
    return url_leads_to(&(struct url){.target = (char *)target}, "kill");
}

static void no_spelling_of_a_path_hides_where_it_leads(void **state)
{
    static const char *const deadly[] = {
        "/kill",      "/kill?x=/metrics", "/kill/",    "//kill",     "/./kill",   "/a/../kill",
        "/kill/a/..", "/kill/.",          "/%6bill",   "/%256Bill",  "/KILL",     "/a%2Fkill",
        "/kill%00/a", "/kill%3F/a",       "/kill;a=b", "/node/kill", "/kill%20a", "/kill/a/%2e%2e",
    };
    static const char *const harmless[] = {
        "", "/", "/metrics", "/skill", "/killed", "/kill/metrics", "/metrics?a=/kill"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(deadly); i++)
        assert_true(leads_to_kill(deadly[i]));
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_false(leads_to_kill(harmless[i]));
}

static void credentials_are_starred_out_of_a_command_line(void **state)
{
    char line[] = "pipetop --metrics http://me:p@ss@h/a@b --metrics https://h me@h";

    (void)state;
    url_hide_credentials(line);
    assert_string_equal(line, "pipetop --metrics http://*******@h/a@b --metrics https://h me@h");
}

static void a_host_never_holds_what_could_start_a_path(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 5000; round++) {
        struct strbuf text = {0};
        struct error error;
        struct url url;

        strbuf_add_text(&text, round % 2 ? "http://u:p@[::1%25a]:80/kill?a#b" : "host:1/kill");
        random_mutate(&seed, &text);
        if (url_parse(strbuf_text(&text), 0, &url, &error)) {
            assert_null(strpbrk(url.host, "/\\?#@ "));
            url_free(&url);
        }
        strbuf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_read_as_people_type_them),
        cmocka_unit_test(a_bad_address_is_refused_without_being_repeated),
        cmocka_unit_test(no_spelling_of_a_path_hides_where_it_leads),
        cmocka_unit_test(credentials_are_starred_out_of_a_command_line),
        cmocka_unit_test(a_host_never_holds_what_could_start_a_path),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
