/* A line of a frame log, through everything that is done with a frame that was read. */
/* Seeds: tests/data/formats/frames-1.jsonl tests/data/screen/frames.json */
#include "analysis/why/why.h"
#include "monitor/session/finding_log.h"
#include "output/frame/frame_json.h"
#include "output/frame/frame_prometheus.h"
#include "output/frame/frame_select.h"
#include "output/frame/sheets.h"
#include "output/frame/why_report.h"
#include "output/graph/graph_dot.h"
#include "support/fuzz.h"

static void explain(const struct frame *frame, struct strbuf *out)
{
    struct coverage_tally tally = {0};
    struct finding_log log;

    finding_log_init(&log);
    finding_log_add(&log, frame);
    coverage_tally_add(&tally, frame);

    struct why_report *report =
        why_begin(&(struct why_question){0, frame->time}, finding_log_frame(&log), frame, &tally);
    why_measure(report, frame, 0);
    why_conclude(report);
    why_write_text(report, out);
    why_write_json(report, out);
    why_free(report);
    finding_log_free(&log);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *newline = memchr(data, '\n', size);
    const size_t length = newline ? (size_t)(newline - data) : size;
    char *line = memcpy(xmalloc(length), data, length);
    struct strbuf out = {0};
    struct error error;

    frame_release(frame_skim_line(line, length, &error));

    struct frame *frame = frame_read_line(line, length, &error);
    if (frame) {
        struct frame *selected = frame_select(frame, &(struct selection){.busiest = 2});

        frame_write_json(selected, NULL, &(struct json_writer){.out = &out});
        struct csv_header header = sheets_csv_header(ALL_SHEETS);
        sheets_write_text(selected, ALL_SHEETS, &out);
        sheets_write_csv(selected, ALL_SHEETS, &header, &out);
        csv_header_free(&header);
        frame_write_prometheus(selected, &out);
        graph_write_dot(selected, &out);
        explain(frame, &out);
        frame_release(selected);
    }
    frame_release(frame);
    strbuf_free(&out);
    free(line);
    return 0;
}
