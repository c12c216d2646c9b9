#include "source/saved/capture_file.h"

#include "base/text.h"
#include "source/saved/capture_keys.h"
#include "wire/stream.h"
#include "wire/unicode.h"

static bool is_capture(const cJSON *document, struct error *error)
{
    const char *kind = json_text(document, "kind");
    const double version = json_number(document, "schemaVersion");

    if (!kind)
        return failed(error, "it is not a capture: the key kind is missing");
    if (!text_equal(kind, CAPTURE_KIND))
        return failed(error, "it is not a capture: its kind is %.80s, not " CAPTURE_KIND, kind);
    if (isnan(version))
        return failed(error, "the key schemaVersion is missing, or not a number");
    if (version != CAPTURE_SCHEMA_VERSION)
        return failed(error, "its schemaVersion is %g, and this pipetop reads version %d", version,
                      CAPTURE_SCHEMA_VERSION);
    return true;
}

bool capture_file_parse(struct capture_file *file, struct strbuf *text, struct error *error)
{
    *file = (struct capture_file){0};
    sha256_of(strbuf_text(text), text->length, file->sha256);
    unicode_to_utf8(text);
    file->document =
        json_parse_within(strbuf_text(text), text->length, CAPTURE_VALUE_LIMIT, NULL, error);
    if (file->document && is_capture(file->document, error) &&
        capture_read_keys(&file->summary, file->document, error))
        return true;
    capture_file_free(file);
    return false;
}

bool capture_file_read(struct capture_file *file, const char *path, struct error *error)
{
    struct stream *stream = stream_open(path, error);
    struct strbuf text = {0};

    if (!stream)
        return false;
    const bool read =
        stream_read_all(stream, CAPTURE_BYTE_LIMIT, &text, error) &&
        (capture_file_parse(file, &text, error) || failed_within(error, "cannot read %s", path));
    if (read && stream_compression(stream))
        sha256_of_file(path, file->sha256); /* a pipe keeps the hash of its content */
    stream_close(stream);
    strbuf_free(&text);
    return read;
}

void capture_file_free(struct capture_file *file)
{
    cJSON_Delete(file->document);
    capture_summary_free(&file->summary);
    file->document = NULL;
}

double capture_omitted_seconds(const cJSON *document)
{
    return fmax(json_number(json_member(document, "capture"), "omittedSeconds"), 0);
}
