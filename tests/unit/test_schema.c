/*
 * The schema reader: its offsets against `capnp compile`, its refusals, and damaged input.
 * PIPETOP_SCHEMAS may name more files to hold against the compiler, with colons between them, and
 * PIPETOP_IMPORTS a folder for their imports.
 */
#include "../support/support.h"

#include <stdio.h>

#include "base/text.h"
#include "wire/capnp/value_json.h"

#define CEREAL "checkout/openpilot/cereal/log.capnp"
#define OPENDBC "checkout/opendbc_repo/opendbc/car"

/* Where the compiler's listing of a file has got to. */
struct listing {
    const struct capnp_schema *schema;
    struct {
        const struct capnp_type *type; /* NULL in an enum or an interface */
        char name[512];
    } blocks[CAPNP_NESTING_LIMIT];
    size_t depth, fields;
};

static long number_after(const char *comment, const char *label)
{
    const char *found = comment ? strstr(comment, label) : NULL;

    return found ? strtol(found + strlen(label), NULL, 10) : CAPNP_NONE;
}

static const struct capnp_field *check_field(struct listing *listing, const char *name,
                                             const char *comment)
{
    const struct capnp_field *field = capnp_field_named(listing->blocks[listing->depth].type, name);
    const long start = number_after(comment, "# bits[");

    assert_non_null(field);
    assert_int_equal(field->tag, number_after(comment, "union tag = "));
    if (field->type->kind >= CAPNP_TEXT) {
        assert_int_equal(field->offset, number_after(comment, "ptr["));
    } else if (field->type->kind != CAPNP_GROUP) {
        assert_int_equal(field->offset, start);
        assert_int_equal(field->type->bits, number_after(comment, ", ") - start);
    }
    listing->fields++;
    return field;
}

static void check_line(struct listing *listing, const char *line)
{
    const struct capnp_type *type = listing->blocks[listing->depth].type;
    const char *outer = listing->blocks[listing->depth].name, *comment = strstr(line, "  # ");
    char first[256] = "", second[256] = "", name[512] = "";

    sscanf(line, "%255s %255[^ (]", first, second);
    listing->depth -= text_equal(first, "}");
    if (type && *second == '@')
        check_field(listing, first, comment);
    if (!text_ends_with(line, "{\n") && !strstr(line, "{  # "))
        return;
    if (text_equal(second, ":group")) {
        type = type ? check_field(listing, first, comment)->type : NULL;
    } else if (text_equal(first, "union")) {
        assert_true(!type || type->tag_offset == number_after(comment, "tag bits ["));
    } else {
        snprintf(name, sizeof name, "%.255s%s%s", outer, *outer ? "." : "", second);
        type = capnp_schema_struct(listing->schema, name);
        assert_true(type || !text_equal(first, "struct") || !listing->blocks[listing->depth].type);
    }
    listing->blocks[++listing->depth].type = type;
    strcpy(listing->blocks[listing->depth].name, name);
}

static size_t count_fields(const struct capnp_type *type)
{
    size_t count = type->count;

    for (size_t i = 0; i < type->count; i++)
        if (type->fields[i].type->kind == CAPNP_GROUP)
            count += count_fields(type->fields[i].type);
    return count;
}

/* Returns the number of fields compared: all that there are, or 0 if the compiler refuses it. */
static size_t check_against_compiler(const char *path, const char *imports)
{
    char *command = xformat("capnp compile -I'%s' -ocapnp '%s' 2>/dev/null", imports, path);
    struct capnp_schema schema;
    struct listing listing = {&schema};
    struct error error;
    size_t size = 0, fields = 0;
    char *line = NULL;

    if (!capnp_schema_load(&schema, path, (const char *const[]){imports, NULL}, &error))
        fail_msg("%s", error.text);

    FILE *output = popen(command, "r");
    while (getline(&line, &size, output) > 0)
        check_line(&listing, line);
    for (size_t i = 0; i < schema.structs.count; i++)
        fields += count_fields(schema.structs.items[i].type);

    const int status = pclose(output);
    free(line);
    free(command);
    capnp_schema_free(&schema);
    if (WEXITSTATUS(status) == 127)
        skip();
    assert_int_equal(listing.fields, status == 0 ? fields : 0);
    return listing.fields;
}

static void files_are_laid_out_as_the_compiler_does(void **state)
{
    const char *more = getenv("PIPETOP_SCHEMAS"), *imports = getenv("PIPETOP_IMPORTS");

    (void)state;
    assert_true(check_against_compiler(fixture_path(CEREAL), fixture_path(OPENDBC)) > 80);
    for (const char *rest = more; rest && *rest; rest += *rest == ':') {
        char *path = xstrndup(rest, strcspn(rest, ":"));
        const size_t fields = check_against_compiler(path, imports ? imports : ".");

        print_message("%s: %zu fields\n", path, fields);
        assert_true(fields > 0);
        rest += strlen(path);
        free(path);
    }
}

/* Writes members whose ordinals are each a NUL, to be filled in. Returns how many it wrote. */
static size_t add_members(uint64_t *seed, struct strbuf *out, unsigned depth)
{
    static const char *const types[] = {"Void",  "Bool",   "Bool",    "Int8", "UInt8",
                                        "Int16", "UInt32", "Float64", "Text"};
    size_t ordinals = 0;

    for (size_t i = 2 + random_below(seed, 3); i > 0; i--) {
        strbuf_format(out, "m%zu ", out->length);
        if (depth > 0 && random_below(seed, 3) == 0) {
            strbuf_add_text(out, random_below(seed, 2) ? ":union {\n" : ":group {\n");
            ordinals += add_members(seed, out, depth - 1);
            strbuf_add_text(out, "}\n");
        } else {
            strbuf_format(out, "@%c :%s;\n", '\0', types[random_below(seed, COUNT_OF(types))]);
            ordinals++;
        }
    }
    return ordinals;
}

static void add_random_struct(uint64_t *seed, struct strbuf *out)
{
    struct strbuf draft = {0};
    size_t ordinals[CAPNP_FIELD_LIMIT], left = add_members(seed, &draft, 4);
    const char *text = draft.data;

    for (size_t i = 0; i < left; i++)
        ordinals[i] = i;
    strbuf_format(out, "struct S%zu {\n", out->length);
    for (; left > 0; text += strlen(text) + 1) {
        size_t *chosen = &ordinals[random_below(seed, left)];

        strbuf_format(out, "%s%zu", text, *chosen);
        *chosen = ordinals[--left];
    }
    strbuf_format(out, "%s}\n", text);
    strbuf_free(&draft);
}

/* The compiler refuses a few nested unions, which an old release of it laid out wrongly. */
static void random_unions_are_laid_out_as_the_compiler_does(void **state)
{
    const char *path = scratch_path("random.capnp"), *asked = getenv("PIPETOP_ROUNDS");
    const size_t rounds = asked ? strtoul(asked, NULL, 10) : 150;
    size_t fields = 0;

    (void)state;
    for (uint64_t round = 0; round < rounds; round++) {
        struct strbuf text = {0};
        uint64_t seed = round;

        strbuf_add_text(&text, "@0xd1a5c0ffee000003;\n");
        add_random_struct(&seed, &text);
        fields += check_against_compiler(store_text(path, text.data), ".");
        strbuf_free(&text);
    }
    print_message("%zu fields\n", fields);
    assert_true(fields > 10 * rounds);
}

static void assert_refused(const char *text, const char *reason)
{
    const char *path = store_text(scratch_path("bad.capnp"), text);
    struct capnp_schema schema;
    struct error error;

    assert_false(capnp_schema_load(&schema, path, (const char *const[]){NULL}, &error));
    capnp_schema_free(&schema);
    assert_contains(error.text, reason);
}

static void a_mistake_is_named_with_its_line(void **state)
{
    static const char *const cases[][2] = {
        {"struct A {\n a @0 :Bool\n}", "bad.capnp:3: there is '}' where ';' should be"},
        {"struct A {", ":1: the file ends where '}' should be"},
        {"\n<<<<<<< HEAD", ":2: there is '<' where a declaration should be"},
        {"struct A {\r\n a @0 :Flot32; }", ":2: Flot32 is not declared"},
        {"struct A { a @0 :Bool; b @2 :Bool; }", "A skips @1"},
        {"struct A { a @0 :Bool; b @0 :Bool; }", "A has @0 twice"},
        {"struct A { a @0 :Bool; a @1 :Bool; }", "a is declared twice"},
        {"struct A {} struct A {}", "A is declared twice"},
        {"struct A { a :Bool; }", "a has no number"},
        {"struct A { union { a @0 :Bool; } }", "a union needs two members"},
        {"struct A { g :group {} }", "g is empty"},
        {"struct A { a @0 :E; } enum E { x @1; }", "do not count up from @0"},
        {"struct A { a @0 :List; }", "List needs a parameter"},
        {"struct A { a @0 :A(Text); }", "takes 0 parameters, not 1"},
        {"struct A { a @0 :Int8 = 128; }", "the value does not fit Int8"},
        {"struct A { a @0 :UInt8 = -1; }", "the value does not fit UInt8"},
        {"struct A { a @0 :A = (b = 1); }", "A has no field b"},
        {"struct A { a @0 :Text = \"x; }", "is not closed"},
        {"struct A { a @0 :Data = embed \"x\"; }", "embed is not supported"},
        {"struct A { a @0 :import \"gone.capnp\".B; }", "gone.capnp: No such file"},
        {"struct A { a @0 :import \"/gone.capnp\".B; }", "cannot find the import /gone.capnp"},
        {"struct A { a @0 :import \".\".B; }", "it is not a plain file"},
        {"using B = C; using C = B; struct A { a @0 :B; }", "it refers to itself"},
        {"const c :Int8 = .c; struct A { a @0 :Int8 = .c; }", "it refers to itself"},
        {"struct A(T) { a @0 :A(A(T)); }", "expands past the limit"},
        {"struct A { a @1024 :Bool; }", "over the limit of 1024 fields"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void size_and_depth_have_limits(void **state)
{
    struct strbuf text = {0};

    (void)state;
    strbuf_add_text(&text, "const c :Int8 = ");
    strbuf_repeat(&text, '[', 100000);
    assert_refused(text.data, "nests deeper than the limit of 64");
    strbuf_clear(&text);
    strbuf_repeat(&text, 'a', 256);
    assert_refused(text.data, "over the limit of 255 bytes");
    strbuf_repeat(&text, ' ', CAPNP_SCHEMA_BYTE_LIMIT);
    assert_refused(text.data, "over the limit of 4 MiB");
    strbuf_free(&text);
}

/* Reads random words as each of the structs. Small numbers make pointers that lead somewhere. */
static void read_noise(uint64_t *seed, const struct capnp_schema *schema)
{
    uint32_t words[64] = {0, COUNT_OF(words) / 2 - 1, 0, 2 | 8 << 16};
    struct capnp_struct root;

    for (size_t i = 4; i < COUNT_OF(words); i++)
        words[i] = (uint32_t)random_below(seed, 32) | (uint32_t)(i % 2 * random_below(seed, 2))
                                                          << 16;
    assert_true(capnp_root((const uint8_t *)words, sizeof words, &root));
    for (size_t i = 0; i < schema->structs.count; i++) {
        const struct capnp_value value = capnp_value_of(schema->structs.items[i].type, root);
        struct strbuf text = {0};

        if (capnp_put_json(&(struct json_writer){&text}, NULL, &value, &(struct capnp_path){0},
                           1 << 16))
            assert_true(text_starts_with(text.data, "{") && text_ends_with(text.data, "}"));
        strbuf_free(&text);
    }
}

static void a_damaged_schema_is_refused_or_reads_any_message(void **state)
{
    const char *const folders[] = {fixture_path(OPENDBC), NULL};
    const char *path = scratch_path("damaged.capnp");
    struct strbuf whole = load_file(fixture_path(CEREAL));
    size_t loaded = 0;

    (void)state;
    for (uint64_t round = 0; round < 1000; round++) {
        struct strbuf text = {0};
        struct capnp_schema schema;
        struct error error = {""};
        uint64_t seed = round;

        strbuf_add(&text, whole.data, whole.length);
        if (round % 10 > 0)
            random_mutate(&seed, &text);
        if (capnp_schema_load(&schema, store_file(path, text.data, text.length), folders, &error))
            read_noise(&seed, &schema), loaded++;
        else
            assert_contains(error.text, ".capnp:");
        capnp_schema_free(&schema);
        strbuf_free(&text);
    }
    assert_in_range(loaded, 100, 900);
    strbuf_free(&whole);
}

static void a_damaged_path_is_refused_with_a_reason_or_can_be_followed(void **state)
{
    const char *const folders[] = {fixture_path(OPENDBC), NULL};
    struct capnp_schema schema;
    uint64_t seed = 7;
    size_t followed = 0;

    (void)state;
    assert_true(capnp_schema_load(&schema, fixture_path(CEREAL), folders, &(struct error){0}));

    const struct capnp_type *lists = capnp_schema_struct(&schema, "Lists");
    for (int round = 0; round < 3000; round++) {
        struct strbuf text = {0};
        struct capnp_path path;
        struct error error = {""};

        strbuf_add_text(&text, round % 2 ? "rows[-12][345]" : "rows.12.-345");
        random_mutate(&seed, &text);
        if (!capnp_path_parse(&path, lists, text.data, &error)) {
            assert_string_not_equal(error.text, "");
        } else if (!path.spreads) {
            assert_ptr_equal(
                capnp_path_follow(&path, capnp_value_of(lists, (struct capnp_struct){0})).type,
                path.type);
            followed++;
        }
        strbuf_free(&text);
    }
    assert_in_range(followed, 30, 2900);
    capnp_schema_free(&schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_are_laid_out_as_the_compiler_does),
        cmocka_unit_test(random_unions_are_laid_out_as_the_compiler_does),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(size_and_depth_have_limits),
        cmocka_unit_test(a_damaged_schema_is_refused_or_reads_any_message),
        cmocka_unit_test(a_damaged_path_is_refused_with_a_reason_or_can_be_followed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
