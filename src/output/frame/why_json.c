#include "output/frame/why_report.h"

#include "output/columns/columns.h"
#include "output/table/table_json.h"

static const char *const figure_keys[WHY_FIGURE_COUNT] = {
    [WHY_RUNNING] = "runningPercent",
    [WHY_WAITING] = "waitingPercent",
    [WHY_BLOCKED] = "blockedPercent",
    [WHY_STOPPED] = "stoppedPercent",
    [WHY_RATE] = "rateHz",
    [WHY_BYTES] = "bytesPerSecond",
    [WHY_STAGE_CPU] = "stageCpuPercent",
    [WHY_CPU] = "machineCpuPercent",
    [WHY_MEMORY] = "memoryPercent",
    [WHY_DISK_MS] = "diskLatencyMs",
    [WHY_TEMPERATURE] = "temperatureC",
};

static void put_means(struct json_writer *writer, const char *key, const struct means *means)
{
    json_open_object(writer, key);
    for (enum why_figure figure = 0; figure < WHY_FIGURE_COUNT; figure++)
        json_put_rounded(writer, figure_keys[figure], means_of(means, figure), 2);
    json_put_rounded(writer, "asleepPercent", means_asleep(means), 2);
    json_close_object(writer);
}

static void put_answer(struct json_writer *writer, const struct answer *answer, nanos from,
                       nanos to)
{
    char time[TIME_TEXT_SIZE];

    json_put_text(writer, "from", time_format_iso(time, from));
    json_put_text(writer, "to", time_format_iso(time, to));
    json_put_text(writer, "verdict", why_verdict_names[answer->verdict]);
    json_put_text(writer, "text", answer->text);
    json_put_text(writer, "advice", answer->advice);
    json_put_number(writer, "pid", answer->focus.pid > 0 ? (double)answer->focus.pid : NAN);
    json_put_text(writer, "process", answer->process);
    put_means(writer, "troubled", &answer->troubled);
    put_means(writer, "healthy", &answer->healthy);
}

static int by_onset(const void *left, const void *right)
{
    const struct answer *a = *(const struct answer *const *)left,
                        *b = *(const struct answer *const *)right;

    if (a->episode.from != b->episode.from)
        return a->episode.from < b->episode.from ? -1 : 1;
    return (a > b) - (a < b);
}

static void put_episodes(struct json_writer *writer, const struct why_report *report)
{
    const struct answer **answers = xcalloc(report->answers.count, sizeof *answers);

    for (size_t i = 0; i < report->episodes; i++)
        answers[i] = &report->answers.items[i];
    qsort(answers, report->episodes, sizeof *answers, by_onset);
    json_open_array(writer, "episodes");
    for (size_t i = 0; i < report->episodes; i++) {
        const struct episode *episode = &answers[i]->episode;

        json_open_object(writer, NULL);
        put_answer(writer, answers[i], episode->from, episode->to);
        table_write_list(&finding_table,
                         (struct rows){answer_findings(report, answers[i]), episode->count},
                         "findings", writer);
        json_close_object(writer);
    }
    json_close_array(writer);
    free(answers);
}

void why_write_json(const struct why_report *report, struct strbuf *out)
{
    static const struct table *const lists[] = {&finding_table, &event_table, &checked_table,
                                                &unchecked_table, &slow_item_table};
    struct json_writer writer = {.out = out, .indented = true};

    json_open_object(&writer, NULL);
    json_put_integer(&writer, "schemaVersion", 1);
    json_put_text(&writer, "kind", "pipetop-why");
    json_put_text(&writer, "host", report->frame->host);
    put_answer(&writer, &report->answers.items[0], report->from, report->to);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        table_write_list(lists[i], frame_rows(report->frame, lists[i]), lists[i]->key, &writer);
    put_episodes(&writer, report);
    if (report->frame->origin)
        table_write_row(&origin_table, report->frame->origin, "recording", &writer);
    json_close_object(&writer);
    strbuf_add_char(out, '\n');
}
