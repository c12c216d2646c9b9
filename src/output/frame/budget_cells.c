#include "output/frame/budget_cells.h"

#include "base/text.h"
#include "model/capture/capture_summary.h"
#include "output/columns/columns.h"

/* From the rest of a figure's name to a column. The first whose start fits wins. */
struct cell {
    const char *start, *key;
};

static const struct cell service_cells[] = {
    {"observedReceiveRateHz", "rateHz"},
    {"published.rateHz", "rateHz"},
    {"published.messages", "messages"},
    {"invalidMessages", "invalidMessages"},
    {"published.invalidMessages", "invalidMessages"},
    {"receiveAgeMs.", "ageMs"},
    {"publicationAgeAtReceiveMs.", "ageMs"},
    {"interval.p50", "intervalP50Ms"},
    {"interval.max", "intervalMaxMs"},
    {"interval.", "intervalP99Ms"},
    {"published.intervalMs.p50", "intervalP50Ms"},
    {"published.intervalMs.max", "intervalMaxMs"},
    {"published.intervalMs.", "intervalP99Ms"},
    {"observedReceiveIntervalMs.", "intervalP99Ms"},
    {"", "name"},
};

static const struct cell process_cells[] = {
    {"cpu", "cpuPercent"}, {"rssMiB.", "rssMiB"}, {"", "name"}};

static const struct cell latency_cells[] = {
    {"sampleCount", "count"}, {"min", "minMs"}, {"mean", "meanMs"},
    {"p50", "p50Ms"},         {"p90", "p90Ms"}, {"p95", "p95Ms"},
    {"p99", "p99Ms"},         {"max", "maxMs"}, {"", "name"},
};

static const struct cell tracker_cells[] = {
    {"min", "min"}, {"mean", "avg"}, {"std", "std"}, {"p50", "p50"},
    {"p95", "p95"}, {"p99", "p99"},  {"max", "max"}, {"", "name"},
};

/* What follows "PART." at the start of the name; NULL if it starts otherwise, or is NULL. */
static const char *after(const char *name, const char *part)
{
    const size_t length = part ? strlen(part) : 0;

    return name && part && strncmp(name, part, length) == 0 && name[length] == '.'
               ? name + length + 1
               : NULL;
}

/* The same for a part that may have "SOURCE:" in front. */
static const char *after_sourced(const char *name, const char *source, const char *part)
{
    if (name && source && text_starts_with(name, source) && name[strlen(source)] == ':')
        name += strlen(source) + 1;
    return after(name, part);
}

static const char *key_for(const struct cell *cells, const char *rest)
{
    while (rest && !text_starts_with(rest, cells->start))
        cells++;
    return rest ? cells->key : NULL;
}

/* A longer name that merely begins like the row's is another row's. */
static const char *last_part(const char *rest)
{
    return rest && !strchr(rest, '.') ? rest : NULL;
}

static const char *process_key(const struct finding_row *finding, const struct process_row *row)
{
    const char *name = after(finding->subject, PROCESS_SUBJECT);

    if (!name || finding->pid != row->pid || row->pid <= 0)
        return NULL;

    const char *measure = strrchr(name, '.');
    while (measure && measure > name && measure[-1] != '.')
        measure--;
    return text_ends_with(name, ".observedInstances") ? "name" : key_for(process_cells, measure);
}

/* A service's latency rows leave out the "published" of its figures. */
static const char *latency_key(const char *figure, const char *source, const char *name)
{
    const char *rest = after_sourced(figure, source, name);
    const size_t service = strcspn(name, ".");

    if (!rest && name[service] && strncmp(figure, name, service + 1) == 0) {
        const char *what = name + service + 1;

        rest = after(after(figure + service + 1, "published"),
                     text_equal(what, "interval") ? "intervalMs" : what);
    }
    return key_for(latency_cells, last_part(rest));
}

static const char *stage_key(const char *figure, const struct stage_row *row)
{
    const char *own = last_part(after_sourced(after(figure, "stage"), row->source, row->name));

    return own ? own : after_sourced(figure, row->source, row->name) ? "name" : NULL;
}

static const char *tracker_key(const struct frame *frame, const char *figure,
                               const struct tracker_row *row)
{
    for (size_t i = 0; i < frame->stages.count; i++) {
        const struct stage_row *stage = &frame->stages.items[i];
        const char *rest = after(after_sourced(figure, stage->source, stage->name), row->name);

        for (size_t k = 0; rest && k < stage->trackers.count; k++)
            if (&stage->trackers.items[k] == row)
                return key_for(tracker_cells, last_part(rest));
    }
    return NULL;
}

static const char *marked_key(const struct frame *frame, const struct finding_row *finding,
                              const struct table *table, const void *row)
{
    const struct latency_row *latency = row;
    const struct buffer_row *buffer = row;
    const char *figure = finding->subject;

    if (table == &service_table)
        return key_for(service_cells, after(figure, ((const struct service_row *)row)->name));
    if (table == &process_table)
        return process_key(finding, row);
    if (table == &latency_table)
        return latency_key(figure, latency->source, latency->name);
    if (table == &hop_table)
        return latency_key(figure, NULL, ((const struct hop_row *)row)->name);
    if (table == &stage_table)
        return stage_key(figure, row);
    if (table == &buffer_table)
        return after_sourced(after(figure, "buffer"), buffer->source, buffer->name);
    return table == &tracker_table ? tracker_key(frame, figure, row) : NULL;
}

bool budget_breaks_cell(const struct frame *frame, const struct table *table, const void *row,
                        const struct column *column)
{
    for (size_t i = 0; i < frame->findings.count; i++) {
        const struct finding_row *finding = &frame->findings.items[i];
        const char *key =
            finding->kind == FINDING_BUDGET ? marked_key(frame, finding, table, row) : NULL;

        if (key && text_equal(column->key, table_column(table, key) ? key : "name"))
            return true;
    }
    return false;
}
