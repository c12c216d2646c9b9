#include "output/frame/frame_json.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/table/table_json.h"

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
    const char *time = json_text(object, "time");

    if (!text_equal(json_text(object, "kind"), FRAME_KIND))
        return failed(error, "its kind is not " FRAME_KIND);
    if (isnan(version))
        return failed(error, "the key schemaVersion is missing, or not a number");
    if (version != FRAME_SCHEMA_VERSION)
        return failed(error, "its schemaVersion is %g, and this pipetop reads version %d", version,
                      FRAME_SCHEMA_VERSION);
    if (!time || !time_parse_iso(time, &(nanos){0}))
        return failed(error, "its time is not of the form 2026-01-31T14:02:11Z");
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

struct frame *frame_read_line(const char *line, size_t length, struct error *error)
{
    cJSON *object = json_parse(line, length, error);
    struct frame *frame = object ? frame_read_json(object, error) : NULL;

    cJSON_Delete(object);
    return frame;
}

struct frame *frame_skim_line(char *line, size_t length, struct error *error)
{
    /* Text has its quotes escaped, so these can only be keys. */
    static const char after_events[] = "],\"services\":[", events[] = "],\"events\":[",
                      end[] = "]}";
    char *cut = memmem(line, length, after_events, strlen(after_events));
    struct frame *frame = NULL;

    if (cut && memmem(line, (size_t)(cut - line), events, strlen(events)) &&
        memcmp(line + length - strlen(end), end, strlen(end)) == 0) {
        cut[1] = '}';
        frame = frame_read_line(line, (size_t)(cut - line) + 2, error);
        cut[1] = ',';
    }
    return frame ? frame : frame_read_line(line, length, error);
}
