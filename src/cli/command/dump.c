/* `pipetop dump`. */
#include "cli/command/commands.h"
#include "cli/output_check.h"
#include "cli/signals.h"
#include "cli/sink.h"
#include "output/message_lines.h"
#include "source/openpilot/bus.h"
#include "source/openpilot/log/rlog_file.h"
#include "source/openpilot/log/rlog_folder.h"
#include "source/openpilot/message_listener.h"
#include "wire/msgq/queue.h"

/* After this long without a message, a user wants to know why. */
#define PATIENCE (2 * SECOND)

enum {
    FLUSH_BYTES = 64 * 1024
};

/* A line of `text`, until it is printed. */
struct line {
    nanos stamp;
    size_t start, length;
};

struct dump {
    struct message_listener listener;
    const struct options *options;
    struct message_lines lines;
    struct sink sink;
    struct strbuf text;
    ARRAY(struct line) waiting;
    double printed;
    int status;
    struct {
        bool heard;
        uint64_t overruns;
    } services[CAPNP_FIELD_LIMIT]; /* by tag */
};

static bool is_over(const struct dump *dump)
{
    return dump->status != EXIT_DONE || dump->sink.is_closed || signals_want_exit() ||
           dump->printed >= dump->options->iterations;
}

static void add_line(struct dump *dump, const struct envelope *envelope)
{
    const size_t start = dump->text.length;
    struct error error;

    dump->services[envelope->tag].heard = true;
    if (dump->status != EXIT_DONE)
        return;
    if (message_lines_write(&dump->lines, envelope, &dump->text, &error))
        *array_push(&dump->waiting) =
            (struct line){envelope->stamp, start, dump->text.length - start};
    else
        dump->status = report_failure(&error);
}

static void print_waiting(struct dump *dump)
{
    struct strbuf out = {0};
    struct error error;

    for (size_t i = 0; i < dump->waiting.count; i++, dump->printed++) {
        if (dump->printed >= dump->options->iterations)
            break;
        strbuf_add(&out, dump->text.data + dump->waiting.items[i].start,
                   dump->waiting.items[i].length);
    }
    if (!sink_write(&dump->sink, &out, &error))
        dump->status = report_failure(&error);
    dump->waiting.count = 0;
    strbuf_clear(&dump->text);
    strbuf_free(&out);
}

/* Names each service that has had no message yet. */
static void report_unheard(const struct dump *dump, const char *before, const char *after)
{
    for (unsigned tag = 0; tag < COUNT_OF(dump->services); tag++) {
        const char *service = message_lines_service(&dump->lines, tag);

        if (service && !dump->services[tag].heard)
            report("%s %s%s", before, service, after);
    }
}

static void dump_log(struct dump *dump, const char *path)
{
    struct rlog_message message;
    struct rlog_file file;
    struct error error;

    if (!rlog_file_open(&file, path, &error)) {
        dump->status = report_failure(&error);
        return;
    }
    while (!is_over(dump) && rlog_file_next(&file, &message)) {
        if (message_lines_service(&dump->lines, message.envelope.tag))
            add_line(dump, &message.envelope);
        if (dump->text.length >= FLUSH_BYTES ||
            dump->printed + (double)dump->waiting.count >= dump->options->iterations)
            print_waiting(dump);
    }
    print_waiting(dump);
    /* A log ends wherever the power went, so only one that never began is a failure. */
    if (file.offset == 0 && !is_over(dump)) {
        report("cannot read %s: %s", path,
               file.flaw.text[0] ? "it is no rlog or qlog, or is damaged" : "it is empty");
        dump->status = EXIT_FAILED;
    } else if (file.flaw.text[0]) {
        report("%s: %s", path, file.flaw.text);
    }
    rlog_file_close(&file);
}

static void dump_route(struct dump *dump, const char *path)
{
    struct found_logs logs = {0};
    struct error error;

    if (!rlog_find(&logs, &path, 1, &error))
        dump->status = report_failure(&error);
    for (size_t i = 0; i < logs.list.count && !is_over(dump); i++)
        dump_log(dump, logs.list.items[i].path);
    found_logs_free(&logs);
}

static void dump_logs(struct dump *dump)
{
    const text_list *paths = &dump->options->logs;

    for (size_t i = 0; i < paths->count && !is_over(dump); i++)
        (rlog_gathers(paths->items[i]) != GATHERS_NOTHING ? dump_route : dump_log)(dump,
                                                                                   paths->items[i]);
    if (!is_over(dump))
        report_unheard(dump, "the log has no", "");
}

static bool wants(const struct message_listener *listener, const struct service *service,
                  unsigned tag)
{
    (void)service;
    return message_lines_service(&((const struct dump *)listener)->lines, tag) != NULL;
}

static void hear(struct message_listener *listener, const struct heard_message *message)
{
    struct dump *dump = (struct dump *)listener;
    const struct envelope *envelope = message->envelope;
    const char *service = message_lines_service(&dump->lines, envelope->tag);

    if (message->overruns > dump->services[envelope->tag].overruns)
        report("%s: some messages were overwritten before they could be read", service);
    dump->services[envelope->tag].overruns = message->overruns;
    if (envelope->event.segment.message_length < message->length)
        report("%s: skipped a message that is over the limit of %d MiB", service,
               QUEUE_COPY_LIMIT >> 20);
    else
        add_line(dump, envelope);
}

static int by_stamp(const void *left, const void *right)
{
    const struct line *a = left, *b = right;

    if (a->stamp != b->stamp)
        return a->stamp < b->stamp ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static void report_waiting(const struct dump *dump, const struct model *model)
{
    char *state = xformat(" (%s)", source_state_find(model, SOURCE_BUS)->detail);

    report_unheard(dump, "waiting for", state);
    free(state);
}

static void follow_bus(struct dump *dump, struct source *bus, struct model *model)
{
    const struct options *options = dump->options;
    const nanos end =
        isnan(options->duration) ? NEVER : model->started + from_seconds(options->duration);
    nanos patience = model->started + PATIENCE;
    struct waitset set = {0};

    while (!is_over(dump) && model->now < end) {
        waitset_reset(&set);
        waitset_wake_by(&set,
                        nanos_min(end, model->now + options->session.monitor.sources.poll_period));
        sink_sleep(&dump->sink, &set);
        model_set_time(model, &system_clock);
        bus->ops->poll(bus, model);
        /* A poll reads one queue after another. */
        if (dump->waiting.count > 1)
            qsort(dump->waiting.items, dump->waiting.count, sizeof(struct line), by_stamp);
        print_waiting(dump);
        if (model->now >= patience) {
            report_waiting(dump, model);
            patience = NEVER;
        }
    }
    waitset_free(&set);
}

static void dump_bus(struct dump *dump)
{
    const struct monitor_config *config = &dump->options->session.monitor;
    const struct source_config sources = monitor_source_config(config, &bus_source);
    struct source *bus = NULL;
    struct model model;
    struct error error;

    model_init(&model, &system_clock, config->window);
    *array_push(&model.attention.listeners) = &dump->listener;
    if (bus_source.open(&sources, &model, &bus, &error)) {
        follow_bus(dump, bus, &model);
        bus->ops->close(bus);
    } else {
        dump->status = report_failure(&error);
    }
    model_free(&model);
}

static int choose_fields(struct dump *dump)
{
    const text_list *names = &dump->options->operands;
    struct error error;

    for (size_t i = 0; i < names->count; i++) {
        if (!message_lines_add(&dump->lines, names->items[i], &error)) {
            report("cannot dump %.200s: %s", names->items[i], error.text);
            return EXIT_USAGE;
        }
    }
    return EXIT_DONE;
}

int command_dump(const struct options *options)
{
    struct dump dump = {{wants, hear}, options, {options->session.monitor.schema}};
    struct error error;

    dump.status = choose_fields(&dump);
    if (dump.status == EXIT_DONE && !(output_check_content(options, APPENDS_MESSAGES, &error) &&
                                      sink_open(&dump.sink, options->output, false, &error)))
        dump.status = report_failure(&error);
    if (dump.status == EXIT_DONE) {
        signals_catch_exit();
        (options->logs.count > 0 ? dump_logs : dump_bus)(&dump);
        sink_close(&dump.sink);
    }
    array_free(&dump.lines.fields);
    array_free(&dump.waiting);
    strbuf_free(&dump.text);
    return dump.status;
}
