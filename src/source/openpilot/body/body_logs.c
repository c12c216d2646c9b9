/* Log lines on the bus. Both kinds carry a JSON record; any other text is the line itself. */
#include "base/text.h"
#include "source/openpilot/body/body.h"
#include "source/openpilot/supervisor.h"
#include "wire/json/json_reader.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    SYSTEM_LOG_PRIORITY = 1,
    SYSTEM_LOG_TAG_POINTER = 0,
    SYSTEM_LOG_ENTRY_POINTER = 1,
};

enum {
    SYSLOG_WARNING = 4,
    PYTHON_WARNING = 30,
    RECORD_LIMIT = 64 * 1024, /* a longer one is not parsed */
    TAG_SIZE = 64,
};

static cJSON *parse_record(struct capnp_text text)
{
    struct error unused;

    return text.length <= RECORD_LIMIT ? json_parse(text.bytes, text.length, &unused) : NULL;
}

/* `line` is the record's member that holds it, which for a structured event is an object. */
static void add_line(const struct delivery *delivery, const char *subject, const cJSON *line,
                     struct capnp_text record)
{
    char *printed = line && !cJSON_IsString(line) ? cJSON_PrintUnformatted(line) : NULL;
    char text[EVENT_TEXT_LIMIT];

    if (line)
        text_copy(text, sizeof text, printed ? printed : line->valuestring);
    else
        capnp_text_copy(text, sizeof text, record);
    event_add(delivery->model, EVENT_LOG, delivery->service->last_sent_at,
              subject && *subject ? subject : delivery->service->name, "%s", text);
    cJSON_free(printed);
}

static void read_error_log(const struct delivery *delivery)
{
    const struct capnp_text text = capnp_text_at(&delivery->envelope->event, 0);
    cJSON *record = parse_record(text);
    const char *daemon = json_text(json_member(record, "ctx"), "daemon");

    if (!(json_number(record, "levelnum") < PYTHON_WARNING))
        add_line(delivery, daemon ? daemon : json_text(record, "filename"),
                 json_member(record, "msg"), text);
    supervisor_hear_log(delivery, json_member(record, "msg"));
    cJSON_Delete(record);
}

const struct body error_log_body = {TAG_ERROR_LOG, .read = read_error_log};

static void read_system_log(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;
    const struct capnp_text text = capnp_text_at(body, SYSTEM_LOG_ENTRY_POINTER);
    char tag[TAG_SIZE];

    if (capnp_u8(body, SYSTEM_LOG_PRIORITY) > SYSLOG_WARNING || text.length == 0)
        return;

    cJSON *entry = parse_record(text);
    capnp_text_copy(tag, sizeof tag, capnp_text_at(body, SYSTEM_LOG_TAG_POINTER));
    add_line(delivery, tag, json_member(entry, "MESSAGE"), text);
    cJSON_Delete(entry);
}

const struct body system_log_body = {TAG_SYSTEM_LOG, .read = read_system_log};
