#include "output/columns/columns.h"

#define ROW struct frame
static const struct column frame_columns[] = {
    {DATA_COLUMN("time", TIME, time, "when the frame was made")},
    {DATA_COLUMN("monotonic", FIXED, monotonic, "the same on the monotonic clock, in seconds")},
    {DATA_COLUMN("host", TEXT, host, "the machine's name")},
    {DATA_COLUMN("windowSeconds", FIXED, window_seconds, "the span of the percentiles")},
    {DATA_COLUMN("omittedProcesses", INT, omitted_processes,
                 "idle processes left out of the list")},
    {DATA_COLUMN("system", OBJECT, system, "the machine"), .table = &system_table},
    {DATA_COLUMN("recording", OBJECT, origin, "what a log says of itself"), .table = &origin_table},
    {DATA_COLUMN("sources", LIST, sources, "what is being read"), .table = &source_table},
    {DATA_COLUMN("findings", LIST, findings, "what is wrong"), .table = &finding_table},
    {DATA_COLUMN("events", LIST, events, "what happened since the last frame"),
     .table = &event_table},
    {DATA_COLUMN("checked", LIST, checked, "what was judged"), .table = &checked_table},
    {DATA_COLUMN("unchecked", LIST, unchecked, "what could not be"), .table = &unchecked_table},
    {DATA_COLUMN("services", LIST, services, "queues of the bus"), .table = &service_table},
    {DATA_COLUMN("processes", LIST, processes, "processes"), .table = &process_table},
    {DATA_COLUMN("groups", LIST, groups, "cgroups"), .table = &group_table},
    {DATA_COLUMN("stages", LIST, stages, "stages of pipelines"), .table = &stage_table},
    {DATA_COLUMN("buffers", LIST, buffers, "buffers between stages"), .table = &buffer_table},
    {DATA_COLUMN("latencies", LIST, latencies, "percentiles of durations"),
     .table = &latency_table},
    {DATA_COLUMN("hops", LIST, hops, "the chain from end to end"), .table = &hop_table},
    {DATA_COLUMN("fields", LIST, fields, "what --field follows"), .table = &field_table},
    {DATA_COLUMN("slowestFrames", LIST, slowest, "the five camera frames that took longest"),
     .table = &slow_item_table},
};

const struct table frame_table = {TABLE("frame", "Frame", frame_columns)};

struct rows frame_rows(const struct frame *frame, const struct table *table)
{
    const struct column *list = table_column(&frame_table, table->key);

    return list && list->type == COLUMN_LIST ? column_rows(list, frame) : (struct rows){0};
}
