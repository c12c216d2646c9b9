#include "output/trace/trace_writer.h"

#include <stdio.h>

enum {
    MICROSECOND_PLACES = 3
};

static void put_time(struct trace_writer *writer, const char *key, nanos time)
{
    char text[TIME_TEXT_SIZE] = "";
    char *at = &text[sizeof text - 1];

    for (int place = 0; time > 0 || place <= MICROSECOND_PLACES; place++, time /= 10) {
        if (place == MICROSECOND_PLACES)
            *--at = '.';
        *--at = (char)('0' + time % 10);
    }
    json_put_raw(&writer->json, key, at);
}

void trace_event_open(struct trace_writer *writer, char phase, const char *name,
                      const char *category, struct trace_place place, nanos time)
{
    struct json_writer *json = &writer->json;

    strbuf_add_text(&writer->text, writer->has_events ? ",\n" : "[");
    writer->has_events = true;
    *json = (struct json_writer){.out = &writer->text};
    json_open_object(json, NULL);
    json_put_text(json, "ph", (char[]){phase, '\0'});
    json_put_text(json, "name", *name ? name : "(unnamed)");
    if (*category)
        json_put_text(json, "cat", category);
    json_put_integer(json, "pid", place.pid);
    json_put_integer(json, "tid", place.tid);
    put_time(writer, "ts", time);
}

void trace_span_open(struct trace_writer *writer, const char *name, const char *category,
                     struct trace_place place, nanos start, nanos end)
{
    trace_event_open(writer, 'X', name, category, place, start);
    put_time(writer, "dur", end - start);
}

void trace_event_close(struct trace_writer *writer)
{
    while (writer->json.depth > 0)
        json_close_object(&writer->json);
}

static void open_metadata(struct trace_writer *writer, const char *what, const char *property,
                          struct trace_place place)
{
    char name[sizeof "process_sort_index"];

    snprintf(name, sizeof name, "%s_%s", what, property);
    trace_event_open(writer, 'M', name, "", place, 0);
    json_open_object(&writer->json, "args");
}

void trace_write_name(struct trace_writer *writer, const char *what, struct trace_place place,
                      const char *name, int64_t sort_index)
{
    open_metadata(writer, what, "name", place);
    json_put_text(&writer->json, "name", *name ? name : what);
    trace_event_close(writer);
    if (sort_index == 0)
        return;
    open_metadata(writer, what, "sort_index", place);
    json_put_integer(&writer->json, "sort_index", sort_index);
    trace_event_close(writer);
}

void trace_write_ending(struct trace_writer *writer)
{
    /* Perfetto does not know an empty array for a trace. */
    strbuf_add_text(&writer->text, writer->has_events ? "\n]\n" : "{\"traceEvents\":[]}\n");
}
