#include "source/openpilot/bus.h"

#include <errno.h>

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/log/rlog.h"
#include "source/openpilot/queue_folder.h"
#include "source/openpilot/wiring.h"
#include "wire/msgq/queue_guard.h"

/* Resizing a file does not touch its folder, so now and then it is scanned regardless. */
#define LOOK_PERIOD (500 * MILLISECOND)
#define SCAN_PERIOD (5 * SECOND)

/* One folder of queues. */
struct bus_reader {
    struct source_state *state;
    struct tap_context context;
    struct queue_folder folder;
    char *other_path; /* where the other naming would put the queues; NULL if it is the same */
    nanos looked, scanned, traced;
    bool has_had_queues;
};

struct buses {
    struct source source;
    ARRAY(struct bus_reader *) readers;
};

static const struct queue_file *first_problem(const struct queue_folder *folder, size_t *count)
{
    const struct queue_file *first = NULL;

    for (size_t i = 0; i < folder->files.count; i++) {
        const struct queue_file *file = map_at(&folder->files, i);

        if (file->problem && (file->tap.channel || queue_file_is_named_as_one(file->name))) {
            first = first ? first : file;
            ++*count;
        }
    }
    return first;
}

static void describe(const struct bus_reader *bus)
{
    const struct queue_folder *folder = &bus->folder;
    size_t problems = 0;
    const struct queue_file *file = first_problem(folder, &problems);
    const bool absent = folder->problem ? folder->problem == ENOENT : !file;
    const char *of_pids = pid_space_remark(&bus->context.decoder->model->watchlist.space);
    struct strbuf text = {0};

    if (folder->open_count > 0)
        strbuf_format(&text, "%zu queue%s", folder->open_count, plural(folder->open_count));
    else if (folder->problem)
        strbuf_format(&text, "cannot read %s: %s", folder->path, strerror(folder->problem));
    else
        strbuf_format(&text, "no %squeues in %s", file ? "readable " : "", folder->path);
    if (folder->overflow.limit)
        strbuf_format(&text, "; some are left out: over %d %s", folder->overflow.limit,
                      folder->overflow.things);
    if (file)
        strbuf_format(&text, "; %s: %s", file->name,
                      file->problem == EBADMSG ? "unrecognised layout" : strerror(file->problem));
    if (problems > 1)
        strbuf_format(&text, ", and %zu more", problems - 1);
    if (of_pids)
        strbuf_format(&text, "; %s", of_pids);
    source_state_set(bus->state,
                     folder->open_count > 0 ? SOURCE_AVAILABLE
                     : absent               ? SOURCE_UNAVAILABLE
                                            : SOURCE_ERROR,
                     "%s", text.data);
    strbuf_free(&text);
}

static void scan(struct bus_reader *bus)
{
    struct queue_folder *folder = &bus->folder;
    struct stat status;

    if (folder->open_count == 0 && bus->other_path && stat(bus->other_path, &status) == 0) {
        char *path = folder->path;

        folder->path = bus->other_path;
        bus->other_path = path;
    }
    queue_folder_scan(folder, &bus->context);
    if (folder->open_count > 0)
        queue_guard_install();
}

/* With queues of both namings for one service, the one whose writer has moved last speaks. */
static void trace_peers(struct bus_reader *bus, const struct model *model)
{
    wiring_drop_stale_pids(bus->context.decoder);
    for (size_t i = 0; i < bus->folder.files.count; i++) {
        struct queue_file *file = map_at(&bus->folder.files, i);

        if (file->is_open && file->tap.channel->carrier == &file->tap)
            tap_trace_peers(&bus->context, &file->tap);
    }
    bus->has_had_queues |= bus->folder.files.count > 0;
    if (bus->has_had_queues)
        wiring_update(bus->context.decoder);
    bus->traced = model->now;
    bus->context.peers_changed = false;
}

static bool scan_is_due(struct bus_reader *bus, nanos now)
{
    if (now - bus->looked < LOOK_PERIOD)
        return false;
    bus->looked = now;
    return now - bus->scanned >= SCAN_PERIOD || queue_folder_has_changed(&bus->folder) ||
           (bus->other_path && bus->folder.open_count == 0);
}

static void poll_folder(struct bus_reader *bus, struct model *model)
{
    const size_t were_open = bus->folder.open_count;

    bus_begin_round(model, bus->context.decoder->bus);
    /* First, so that a file that is about to be let go of is read to its end. */
    queue_folder_poll(&bus->folder, &bus->context);
    if (scan_is_due(bus, model->now)) {
        scan(bus);
        queue_folder_poll(&bus->folder, &bus->context);
        bus->scanned = model->now;
    }
    if (bus->scanned == model->now || bus->folder.open_count != were_open)
        describe(bus);
    if (bus->context.peers_changed || model->now - bus->traced > 2 * SECOND)
        trace_peers(bus, model);
    decoder_settle(bus->context.decoder);
}

static void bus_poll(struct source *source, struct model *model)
{
    const struct buses *buses = (const struct buses *)source;

    source->wants_polls = false;
    for (size_t i = 0; i < buses->readers.count; i++) {
        poll_folder(buses->readers.items[i], model);
        source->wants_polls |= buses->readers.items[i]->folder.open_count > 0;
    }
}

static void bus_frame(struct source *source, struct model *model)
{
    const struct buses *buses = (const struct buses *)source;

    for (size_t i = 0; i < buses->readers.count; i++) {
        trace_peers(buses->readers.items[i], model);
        describe(buses->readers.items[i]);
    }
}

static void bus_close(struct source *source)
{
    struct buses *buses = (struct buses *)source;

    for (size_t i = 0; i < buses->readers.count; i++) {
        struct bus_reader *bus = buses->readers.items[i];

        queue_folder_free(&bus->folder);
        decoder_free(bus->context.decoder);
        strbuf_free(&bus->context.scratch);
        free(bus->other_path);
        free(bus);
    }
    array_free(&buses->readers);
    free(buses);
}

static void choose_folder(struct bus_reader *bus, const struct source_config *config,
                          const char *named)
{
    const char *prefix = getenv("OPENPILOT_PREFIX");

    if (named) {
        bus->folder.path = xstrdup(named);
    } else if (prefix && *prefix) {
        /* A scan tries the other one first. */
        bus->folder.path = xformat("%s/dev/shm/%s", config->root, prefix);
        bus->other_path = xformat("%s/dev/shm/msgq_%s", config->root, prefix);
    } else {
        bus->folder.path = xformat("%s/dev/shm", config->root);
    }
}

/* `named` is the folder, or NULL to search. The first bus is "bus", and the others say where. */
static void add_bus(struct buses *buses, const struct source_config *config, const char *named,
                    struct model *model)
{
    for (size_t i = 0; named && i < buses->readers.count; i++)
        if (strcmp(buses->readers.items[i]->folder.path, named) == 0)
            return;
    struct bus_reader *bus = xcalloc(1, sizeof *bus);
    char *name = buses->readers.count > 0 ? xformat("bus %s", named) : xstrdup("bus");

    bus->state = source_state_add(model, SOURCE_BUS, name);
    bus->context = (struct tap_context){decoder_create(model, bus->state), .clock = config->clock};
    bus->looked = bus->scanned = model->now;
    choose_folder(bus, config, named);
    scan(bus);
    describe(bus);
    buses->source.wants_polls |= bus->folder.open_count > 0;
    *array_push(&buses->readers) = bus;
    free(name);
}

static bool bus_open(const struct source_config *config, struct model *model,
                     struct source **source, struct error *error)
{
    static const struct source_ops ops = {.poll = bus_poll, .frame = bus_frame, .close = bus_close};

    (void)error;
    if (config->addresses.count == 0 && !config->search)
        return true;

    struct buses *buses = xcalloc(1, sizeof *buses);
    buses->source.ops = &ops;
    for (size_t i = 0; i < config->addresses.count; i++)
        add_bus(buses, config, config->addresses.items[i], model);
    if (config->addresses.count == 0)
        add_bus(buses, config, NULL, model);
    *source = &buses->source;
    return true;
}

static bool check_folder(const char *path, struct error *error)
{
    return *path || failed(error, "bad --bus: it is empty");
}

const struct source_type bus_source = {
    bus_open,
    {"bus", 0, "DIR", "a folder of openpilot's queue files; repeatable", check_folder, true},
    &rlog_format,
};
