#include "output/frame_json.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/table_json.h"

void frame_write_json(const struct frame *frame, const char *key, struct json_writer *writer)
{
    json_open_object(writer, key);
    json_put_integer(writer, "schemaVersion", FRAME_SCHEMA_VERSION);
    json_put_text(writer, "kind", FRAME_KIND);
    table_write_members(&frame_table, frame, writer);
    json_close_object(writer);
}

static bool is_readable(const cJSON *object, struct error *error)
{
    const double version = json_number(object, "schemaVersion");

    if (!text_equal(json_text(object, "kind"), FRAME_KIND))
        return failed(error, "its kind is not " FRAME_KIND);
    if (version != FRAME_SCHEMA_VERSION)
        return failed(error, "its schemaVersion is %g, and this pipetop reads version %d", version,
                      FRAME_SCHEMA_VERSION);
    return true;
}

struct frame *frame_read_json(const cJSON *object, struct error *error)
{
    struct arena arena = {0};

    if (!is_readable(object, error))
        return NULL;

    struct frame *frame = frame_create();
    table_read_row(&frame_table, object, frame, &arena);
    if (!frame->system) {
        struct system_row *unknown = arena_alloc(&arena, sizeof *unknown);

        table_clear_row(&system_table, unknown);
        frame->system = unknown;
    }
    frame->arena = arena;
    frame->holders = 1;
    return frame;
}
