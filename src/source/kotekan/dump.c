#include "source/kotekan/dump.h"

#include "base/text.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/dump_player.h"
#include "source/kotekan/trackers.h"
#include "wire/stream.h"
#include "wire/unicode.h"

#define SIZE_LIMIT ((size_t)128 << 20)
/* A tracker that was sampled once, at start-up, must not stretch the slider over weeks. */
#define SPAN_LIMIT (6 * 3600 * SECOND)
#define FINEST_STEP (100 * MILLISECOND)

enum {
    MOST_STEPS = 1200,
    MOST_ROWS = 1200000, /* in the frames of all the steps together */
};

static void dump_close(struct recording *recording)
{
    struct dump *dump = (struct dump *)recording;

    cJSON_Delete(dump->document);
    array_free(&dump->happenings);
    free(dump->name);
    free(dump);
}

static int compare_happenings(const void *left, const void *right)
{
    const struct happening *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void take_samples(struct dump *dump)
{
    const cJSON *trackers = json_member(dump->document, "trackers");
    sample_list samples = {0};
    uint32_t order = 0;

    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next) {
        for (cJSON *entry = cJSON_IsObject(owner) ? owner->child : NULL; entry;
             entry = entry->next) {
            trackers_list_samples(entry, &samples);
            for (size_t i = 0; i < samples.count; i++)
                *array_push(&dump->happenings) =
                    (struct happening){samples.items[i].time, samples.items[i].value,
                                       (uint32_t)dump->track_count, order++};
            dump->track_count++;
            if (cJSON_IsObject(entry))
                cJSON_DeleteItemFromObjectCaseSensitive(entry, "samples");
        }
    }
    array_free(&samples);
    if (dump->happenings.count > 0)
        qsort(dump->happenings.items, dump->happenings.count, sizeof *dump->happenings.items,
              compare_happenings);
}

static int64_t count_steps(const struct dump *dump)
{
    const int64_t rows =
        1 + (int64_t)dump->track_count + cJSON_GetArraySize(json_member(dump->document, "buffers"));

    return rows * MOST_STEPS <= MOST_ROWS ? MOST_STEPS : 1 + MOST_ROWS / rows;
}

/* A dump does not say when it was written. Its newest sample, or else arrival, comes closest. */
static struct recording span_of(const struct dump *dump)
{
    const size_t count = dump->happenings.count;
    const nanos last = count ? dump->happenings.items[count - 1].time
                             : buffers_newest_arrival(&(struct pipeline){0},
                                                      json_member(dump->document, "buffers"));
    const nanos whole = count ? last - dump->happenings.items[0].time : 0;
    const nanos span = nanos_min(whole, SPAN_LIMIT);

    return (struct recording){
        .start = SECOND,
        .end = SECOND + span,
        .wall_offset = last ? last - span - SECOND : 0,
        .step = FINEST_STEP * (1 + span / count_steps(dump) / FINEST_STEP),
        .opens_at_end = true,
        .play = dump_play,
        .close = dump_close,
    };
}

static bool read_content(const char *path, struct strbuf *content, struct error *error)
{
    struct stream *stream = stream_open(path, error);
    const bool read = stream && stream_read_all(stream, SIZE_LIMIT, content, error);

    stream_close(stream);
    if (read)
        unicode_to_utf8(content);
    return read;
}

static cJSON *read_document(const char *path, struct error *error)
{
    struct strbuf content = {0};
    cJSON *document = NULL;

    if (read_content(path, &content, error)) {
        document = document_parse(strbuf_text(&content), content.length, NULL, error);
        if (!document || !buffers_check(json_member(document, "buffers"), error) ||
            !document_check_map(json_member(document, "trackers"), "stages", error)) {
            error_prefix(error, "cannot read %s as a crash dump", path);
            cJSON_Delete(document);
            document = NULL;
        }
    }
    strbuf_free(&content);
    return document;
}

static struct recording *dump_open(const char *const *paths, size_t count,
                                   const struct reading *reading, struct error *error)
{
    (void)reading;
    if (count != 1) {
        error_set(error, "crash dumps cannot be joined: give one at a time");
        return NULL;
    }
    cJSON *document = read_document(paths[0], error);
    if (!document)
        return NULL;

    struct dump *dump = xmalloc(sizeof *dump);
    *dump = (struct dump){.name = xstrdup(basename(paths[0])), .document = document};
    take_samples(dump);
    dump->recording = span_of(dump);
    return &dump->recording;
}

static bool dump_recognise(const uint8_t *head, size_t length)
{
    static const struct {
        const char *start, *sign;
    } forms[] = {
        {"{\"buffers\":{\"", "\"last_frame_a"},  {"{\"buffers\":{\"", "\"num_frames\":"},
        {"{\"buffers\":null,\"trackers\":", ""}, {"{\"buffers\":null}", ""},
        {"{\"buffers\":{},\"trackers\":", ""},   {"{\"trackers\":{\"", "\"samples\":["},
        {"{\"trackers\":{\"", "\"unit\":"},      {"{\"trackers\":null,\"buffers\":", ""},
    };
    char *text = xmalloc(length + 1), *end = text;
    bool recognised = false;

    /* What is left is the same whatever the indentation, the mark and the encoding. */
    for (size_t i = 0; i < length; i++)
        if (head[i] > ' ' && (head[i] < 0x80 || i >= 3))
            *end++ = (char)head[i];
    *end = '\0';
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        recognised |= text_starts_with(text, forms[i].start) && strstr(text, forms[i].sign);
    free(text);
    return recognised;
}

const struct recording_format dump_format = {"crash dump", dump_recognise, dump_open};
