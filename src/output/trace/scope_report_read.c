/* Reads back what `stats` saved as JSON, which is all that a comparison needs of a trace. */
#include <math.h>

#include "base/text.h"
#include "output/table/table_json.h"
#include "output/trace/scope_columns.h"
#include "output/trace/scope_report.h"
#include "wire/stream.h"

enum {
    SAVED_LIMIT = 256 << 20 /* bytes */
};

static bool read_rows(const cJSON *list, struct scopes *scopes)
{
    const cJSON *item;

    cJSON_ArrayForEach(item, list)
    {
        struct scope_row *row = memset(array_push(&scopes->rows), 0, sizeof *row);

        table_read_row(scope_table(scopes->grouping), item, row, &scopes->arena);
        if (!row->name || !(row->count >= 1) || !isfinite(row->mean_ms))
            return false;
    }
    return cJSON_IsArray(list);
}

static bool read_document(const cJSON *document, const char *path, struct scope_report *report,
                          struct error *error)
{
    struct scopes *scopes = &report->scopes;

    if (!text_equal(json_text(document, "kind"), SCOPE_REPORT_KIND))
        return failed(error, "its kind is not " SCOPE_REPORT_KIND);
    scopes->grouping =
        text_equal(json_text(document, "by"), "path") ? SCOPES_BY_PATH : SCOPES_BY_NAME;
    report->summary = trace_summary_read_json(document, path, &scopes->arena);
    return (read_rows(json_member(document, "scopes"), scopes) &&
            read_rows(json_member(document, "asyncScopes"), scopes)) ||
           failed(error, "its scopes are damaged");
}

bool scope_report_read(const char *path, struct scope_report *report, struct error *error)
{
    struct stream *stream = stream_open(path, error);
    struct strbuf text = {0};
    const bool has_text = stream && stream_read_all(stream, SAVED_LIMIT, &text, error);
    cJSON *document = has_text ? json_parse(strbuf_text(&text), text.length, error) : NULL;
    const bool read = document && read_document(document, path, report, error);

    cJSON_Delete(document);
    strbuf_free(&text);
    stream_close(stream);
    return read || (has_text && failed_within(error, "cannot read %s", path));
}
