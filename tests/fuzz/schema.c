/* A schema, and after the first NUL a message, which is read as each of its first few structs. */
/* Seeds: tests/data/checkout/opendbc_repo/opendbc/car/car.capnp tests/fuzz/seeds/schema.capnp */
#include "support/fuzz.h"
#include "wire/capnp/value_json.h"
#include "wire/json/json_reader.h"

enum {
    STRUCTS_TRIED = 4,
    JSON_BYTES = 1 << 16,
    PATH_BYTES = 24
};

static void read_as(const struct capnp_type *type, struct capnp_struct root, const char *name)
{
    const struct capnp_value value = capnp_value_of(type, root);
    struct strbuf text = {0};
    struct capnp_path path;
    struct error error;

    if (!capnp_path_parse(&path, type, name, &error))
        path = (struct capnp_path){0};
    if (capnp_put_json(&(struct json_writer){&text}, NULL, &value, &path, JSON_BYTES)) {
        cJSON *parsed = cJSON_Parse(text.data);

        if (!parsed)
            abort();
        cJSON_Delete(parsed);
    }
    strbuf_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const size_t length = strnlen(text, size), skipped = size_min(length + 1, size);
    struct capnp_struct root = {0};
    struct capnp_schema schema;
    struct error error;

    /* The fuzzer must not open the machine's other files. */
    if (memmem(text, length, "import", 6) || memmem(text, length, "\xff\xfe", 2) ||
        memmem(text, length, "\xfe\xff", 2))
        return 0;

    /* The input's first word, after the # that makes it a comment, is a field to follow. */
    char *name = xstrndup(text + (length > 0), size_min(length - (length > 0), PATH_BYTES));
    name[strcspn(name, " \n")] = '\0';
    capnp_root(data + skipped, size - skipped, &root);
    if (capnp_schema_load(&schema, fuzz_file(data, length), (const char *const[]){NULL}, &error))
        for (size_t i = 0; i < schema.structs.count && i < STRUCTS_TRIED; i++)
            read_as(schema.structs.items[i].type, root, name);
    capnp_schema_free(&schema);
    free(name);
    return 0;
}
