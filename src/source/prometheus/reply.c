#include "source/prometheus/reply.h"

#include "wire/json/json_samples.h"

bool reply_is_json(const struct reply *reply)
{
    return json_samples_recognise(strbuf_text(&reply->body));
}

static bool read_text(const struct reply *reply, metrics_visitor *visit, void *context,
                      struct reply_counts *counts, struct error *error)
{
    struct metrics_reader reader;
    struct metrics_sample sample;
    size_t series = 0;

    if (!metrics_open(&reader, strbuf_text(&reply->body), reply->body.length, reply->content_type,
                      error))
        return false;
    for (; metrics_next(&reader, &sample); series++)
        visit(context, &sample);
    metrics_close(&reader);
    counts->series += series;
    counts->first_skipped = counts->skipped ? counts->first_skipped : reader.first_skipped;
    counts->skipped += reader.skipped;
    return series >= reader.skipped ||
           failed(error, "the reply is not Prometheus text: line %zu and %zu more cannot be read",
                  reader.first_skipped, reader.skipped - 1);
}

bool reply_read(const struct reply *reply, const struct metric_map *map, metrics_visitor *visit,
                void *context, struct reply_counts *counts, struct error *error)
{
    if (!reply_is_json(reply))
        return read_text(reply, visit, context, counts, error);

    struct json_sampling sampling = {map ? map->labels.items : NULL, map ? map->labels.count : 0,
                                     visit, context};
    const bool was_read = json_samples_read(reply->body.data, reply->body.length, &sampling, error);

    counts->series += sampling.count;
    return was_read;
}

void reply_free(struct reply *reply)
{
    strbuf_free(&reply->body);
    free(reply->content_type);
}
