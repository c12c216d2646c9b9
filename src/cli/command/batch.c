/* Prints a session's frames as they come. */
#include "base/text.h"
#include "cli/command/commands.h"
#include "cli/csv_log.h"
#include "cli/output_check.h"
#include "cli/progress.h"
#include "cli/session_input.h"
#include "cli/signals.h"
#include "cli/sink.h"
#include "output/frame/frame_json.h"
#include "output/frame/frame_prometheus.h"
#include "output/frame/frame_select.h"
#include "output/frame/sheets.h"
#include "output/graph/graph_dot.h"

struct batch {
    const struct options *options;
    struct session *session;
    struct selection selection;
    struct sink sink;
    struct csv_header header; /* of the file now open; empty until a frame of CSV needs it */
    struct strbuf text;
    size_t next;              /* the first frame not yet looked at */
    const struct frame *held; /* the last frame up to --at, until one after it shows that it is */
    double printed;
    size_t lost; /* frames in a row that could not be written */
    int status;
};

static void render(struct batch *batch, const struct frame *frame)
{
    const uint32_t sheets = batch->options->sheets;
    struct strbuf *out = &batch->text;

    switch (batch->options->format) {
    case FORMAT_JSON:
        frame_write_json(frame, NULL, &(struct json_writer){.out = out});
        strbuf_add_char(out, '\n');
        break;
    case FORMAT_CSV:
        if (sink_needs_header(&batch->sink))
            csv_header_write(&batch->header, out);
        sheets_write_csv(frame, sheets, &batch->header, out);
        break;
    case FORMAT_PROMETHEUS:
        frame_write_prometheus(frame, out);
        break;
    case FORMAT_DOT:
        graph_write_dot(frame, out);
        break;
    default:
        sheets_write_fitted(frame, sheets,
                            &(struct text_look){delivery_cells(batch->options->output),
                                                batch->options->sort, batch->options->processes},
                            out);
    }
}

static bool is_over(const struct batch *batch)
{
    return batch->status != EXIT_DONE || batch->sink.is_closed || signals_want_exit() ||
           batch->printed >= batch->options->iterations;
}

static bool has_header(struct batch *batch, struct error *error)
{
    return batch->options->format != FORMAT_CSV || batch->header.keys.count > 0 ||
           csv_log_header(&batch->sink, batch->options->sheets, &batch->header, error);
}

/* The flight recorder outlives a log that cannot be written, as when the disk is briefly full. */
static void write_text(struct batch *batch)
{
    struct error error;

    if (sink_write(&batch->sink, &batch->text, &error)) {
        if (batch->lost > 0)
            report("writing again, after %zu frame%s lost", batch->lost, plural(batch->lost));
        batch->lost = 0;
    } else if (!batch->options->record_on) {
        batch->status = report_failure(&error);
    } else if (batch->lost++ == 0) {
        report("%s; the flight recorder goes on", error.text);
    }
}

/* Releases the frame. */
static void print(struct batch *batch, const struct frame *frame)
{
    struct error error;

    if (frame && !is_over(batch) && !has_header(batch, &error))
        batch->status = report_failure(&error);
    if (frame && !is_over(batch)) {
        struct frame *selected = frame_select(frame, &batch->selection);

        strbuf_clear(&batch->text);
        render(batch, selected);
        frame_release(selected);
        batch->printed++;
        write_text(batch);
    }
    frame_release(frame);
}

static void print_held(struct batch *batch)
{
    print(batch, batch->held);
    batch->held = NULL;
}

static void print_new_frames(struct batch *batch)
{
    const struct session_state state = session_state(batch->session);
    const nanos start = session_landmark(batch->session);

    if (batch->next < state.end && session_moment(batch->session, batch->next).offset <= start) {
        batch->next = session_index_at(batch->session, start);
        frame_release(batch->held);
        batch->held = session_frame(batch->session, batch->next++);
    }
    if (batch->next < state.end || !state.growing)
        print_held(batch);
    for (; batch->next < state.end && !is_over(batch); batch->next++)
        print(batch, session_frame(batch->session, batch->next));
}

static void reopen(struct batch *batch)
{
    struct error error;

    if (sink_reopen(&batch->sink, &error))
        csv_header_free(&batch->header);
    else
        report("%s", error.text);
}

static void obey_signals(struct batch *batch)
{
    const size_t end = session_state(batch->session).end;

    if (signals_take(SIGHUP))
        reopen(batch);
    if (end > 0 && signals_take(SIGUSR1))
        session_save_capture(batch->session, end - 1);
}

static void run(struct batch *batch)
{
    struct waitset set = {0};

    for (print_new_frames(batch); !is_over(batch) && session_state(batch->session).growing;) {
        waitset_reset(&set);
        session_wait(batch->session, &set);
        sink_sleep(&batch->sink, &set);

        session_wake(batch->session, &set);
        obey_signals(batch);
        print_new_frames(batch);
        input_report_notices(batch->session);
        if (batch->options->output)
            input_show_progress(batch->session);
    }
    progress_clear();
    waitset_free(&set);
}

int show_in_batch(const struct options *options, struct session *session)
{
    const bool is_snapshot = options->format == FORMAT_PROMETHEUS || options->format == FORMAT_DOT;
    struct batch batch = {.options = options, .session = session};
    struct error error;

    batch.selection = (struct selection){
        .filter = options->filter,
        .sort = options->sort,
        .processes = options->processes,
        .keep_order = session_state(session).title && options->format == FORMAT_JSON,
        .busiest = isnan(options->busiest) ? SIZE_MAX : (size_t)options->busiest,
    };
    if (!output_check_content(options, APPENDS_FRAMES, &error) ||
        !sink_open(&batch.sink, options->output, is_snapshot, &error))
        return report_failure(&error);
    signals_catch_exit();
    signals_catch(SIGUSR1);
    if (options->output)
        signals_catch(SIGHUP);

    run(&batch);
    session_finish(session);
    input_report_notices(session);
    frame_release(batch.held);
    csv_header_free(&batch.header);
    strbuf_free(&batch.text);
    sink_close(&batch.sink);
    return session_state(session).failed || batch.lost > 0 ? EXIT_FAILED : batch.status;
}
