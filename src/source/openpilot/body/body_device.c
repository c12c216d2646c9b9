/* The messages about the device itself: its state, its processes and its screen. */
#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/body/body.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    DEVICE_FLAGS = 24, /* bit 0: started; bit 5: chestnutPresent */
    DEVICE_MEMORY_PERCENT = 25,
    DEVICE_THERMAL_STATUS = 26,
    DEVICE_STARTED_STAMP = 32,
    DEVICE_GPU_PERCENT = 45,
    DEVICE_TYPE = 82,
    DEVICE_POWER_WATTS = 84,
    DEVICE_MAX_CELSIUS = 92,
    DEVICE_CPU_PERCENTS_POINTER = 4,

    MANAGER_PROCESSES_POINTER = 0,
    MANAGED_PID = 0,
    MANAGED_FLAGS = 4, /* bit 0: running; bit 1: shouldBeRunning */
    MANAGED_EXIT_CODE = 8,
    MANAGED_NAME_POINTER = 0,

    UI_WORK_MS = 0,
    UI_FRAME_MS = 4,
};

enum {
    MANAGED_LIMIT = 256,
    COUNTED_LIMIT = 64, /* the entries that a capture's counts cover */
    NAME_CHARACTERS = 128,
};

enum {
    METRIC_MEMORY,
    METRIC_GPU,
    METRIC_TEMPERATURE,
    METRIC_POWER,
    METRIC_CPU_MEAN,
    METRIC_CPU_MAX,
};

static const struct metric device_metrics[] = {
    [METRIC_MEMORY] = {"reportedMemoryUsagePercent", .limit = 90, .mean_limit = NAN,
                       .alarm = {FINDING_MEMORY, "memory use", "%"}},
    [METRIC_GPU] = {"reportedGpuUsagePercent", NO_LIMITS},
    [METRIC_TEMPERATURE] = {"reportedMaxTemperatureC", NO_LIMITS},
    [METRIC_POWER] = {"reportedPowerDrawW", NO_LIMITS},
    [METRIC_CPU_MEAN] = {"reportedCpuUsageMeanPercent", NO_LIMITS},
    [METRIC_CPU_MAX] = {"reportedCpuUsageMaxPercent", NO_LIMITS},
};

enum {
    STATE_STARTED,
    STATE_THERMAL,
    STATE_TYPE,
    STATE_CHESTNUT,
};

/* The last of each stands for any value that is newer than these lists. */
static const char *const thermal_labels[] = {"ok", "warmDEPRECATED", "overheated", "critical",
                                             "unrecognised"};
static const char *const type_labels[] = {"unknown", "neo",  "chffrAndroid", "chffrIos",    "tici",
                                          "pc",      "tizi", "mici",         "unrecognised"};

static const struct reported_state device_states[] = {
    [STATE_STARTED] = {"started", STATE_LABELS(flag_labels)},
    [STATE_THERMAL] = {"thermalStatus", STATE_LABELS(thermal_labels), .first_alarming = 2,
                       .alarm = {FINDING_THERMAL, "the device's thermal status", ""}},
    [STATE_TYPE] = {"deviceType", STATE_LABELS(type_labels)},
    [STATE_CHESTNUT] = {"chestnutPresent", STATE_LABELS(flag_labels)},
};

static void report_cpu(const struct delivery *delivery)
{
    const struct capnp_list cores = capnp_list_at(&delivery->body, DEVICE_CPU_PERCENTS_POINTER);
    const size_t count = size_min(cores.count, DEVICE_CORE_LIMIT);
    struct device_load *load = &delivery->decoder->load;
    double sum = 0, least = 0, most = 0;

    for (size_t i = 0; i < count; i++) {
        const struct capnp_struct core = capnp_element(&cores, i);
        const double percent = (int8_t)capnp_u8(&core, 0);

        load->core_percents[i] = (int8_t)percent;
        sum += percent;
        least = fmin(least, percent);
        most = fmax(most, percent);
    }

    const bool usable = count > 0 && least >= 0;
    const double reason = missing(count ? MISSING_INVALID_CPU_LIST : MISSING_EMPTY_CPU_LIST);

    load->core_count = usable ? count : 0;
    report_metric(delivery, METRIC_CPU_MEAN, usable ? sum / (double)count : reason);
    report_metric(delivery, METRIC_CPU_MAX, usable ? most : reason);
}

static void read_ignition(const struct delivery *delivery)
{
    struct bus *bus = delivery->service->bus;
    const bool parked = !capnp_bit(&delivery->body, DEVICE_FLAGS, 0);
    const nanos stamp = stamp_at(&delivery->body, DEVICE_STARTED_STAMP);
    const nanos stated = stamp + delivery->service->stamp_offset;
    nanos started = bus->started;

    if (bus->parked)
        started = delivery->model->now;
    else if (started == LONG_AGO && stamp > 0 && stated <= delivery->model->now)
        started = stated;
    bus_set_parked(delivery->model, bus, parked, started);
    delivery->service->note = parked ? "parked" : "started";
}

static void read_device(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;
    struct device_load *load = &delivery->decoder->load;

    load->memory_percent = (int8_t)capnp_u8(body, DEVICE_MEMORY_PERCENT);
    load->celsius = capnp_f32(body, DEVICE_MAX_CELSIUS);
    report_metric(delivery, METRIC_MEMORY, load->memory_percent);
    report_metric(delivery, METRIC_GPU, (int8_t)capnp_u8(body, DEVICE_GPU_PERCENT));
    report_metric(delivery, METRIC_TEMPERATURE, load->celsius);
    report_metric(delivery, METRIC_POWER, capnp_f32(body, DEVICE_POWER_WATTS));
    report_cpu(delivery);
    report_state(delivery, STATE_STARTED, capnp_bit(body, DEVICE_FLAGS, 0));
    report_state(delivery, STATE_THERMAL, capnp_u16(body, DEVICE_THERMAL_STATUS));
    report_state(delivery, STATE_TYPE, capnp_u16(body, DEVICE_TYPE));
    report_state(delivery, STATE_CHESTNUT, capnp_bit(body, DEVICE_FLAGS, 5));
    read_ignition(delivery);
    if (delivery->decoder->reports_processes)
        device_load_apply(load, &delivery->model->machine);
}

const struct body device_body = {TAG_DEVICE_STATE, .read = read_device, .recall = read_ignition,
                                 BODY_METRICS(device_metrics), BODY_STATES(device_states)};

static const char *copy_name(struct arena *arena, struct capnp_text text)
{
    char name[WATCH_NAME_LIMIT];
    const char *end = capnp_text_copy(name, sizeof name, text);

    if (text.length <= NAME_CHARACTERS)
        return arena_strdup(arena, name);
    for (size_t i = 0; i < NAME_CHARACTERS && *end; i++)
        text_decode(&end);
    return arena_strndup(arena, name, (size_t)(end - name));
}

static struct managed_process read_managed(const struct capnp_list *list, size_t index)
{
    const struct capnp_struct entry = capnp_element(list, index);

    return (struct managed_process){
        .pid = (int32_t)capnp_u32(&entry, MANAGED_PID),
        .running = capnp_bit(&entry, MANAGED_FLAGS, 0),
        .should_run = capnp_bit(&entry, MANAGED_FLAGS, 1),
        .exit_code = (int32_t)capnp_u32(&entry, MANAGED_EXIT_CODE),
    };
}

static void read_process_list(const struct delivery *delivery)
{
    const struct capnp_list list = capnp_list_at(&delivery->body, MANAGER_PROCESSES_POINTER);
    const size_t count = size_min(list.count, MANAGED_LIMIT);
    struct managed_process processes[MANAGED_LIMIT];
    struct arena names = {0};

    for (size_t i = 0; i < count; i++) {
        const struct capnp_struct entry = capnp_element(&list, i);

        processes[i] = read_managed(&list, i);
        processes[i].name = copy_name(&names, capnp_text_at(&entry, MANAGED_NAME_POINTER));
    }
    watchlist_set_managed(&delivery->model->watchlist, processes, count, delivery->model->now);
    delivery->decoder->era = era_of(&delivery->model->watchlist);
    delivery->decoder->joiner.sendcan_first = delivery->decoder->era == ERA_CONTROLSD;
    delivery->decoder->wiring_stale = true;
    arena_free(&names);
}

/* A replay keeps its stamps, so a list that is stamped by no clock of ours is a recorded one. */
static void note_replay(const struct delivery *delivery)
{
    struct watchlist *list = &delivery->model->watchlist;
    const bool is_replayed =
        delivery->service->foreign_clock && !delivery->decoder->reports_processes;

    if (list->space.is_replayed != is_replayed) {
        list->space.is_replayed = is_replayed;
        watchlist_translate(list);
    }
}

static void read_manager(const struct delivery *delivery)
{
    const struct capnp_list list = capnp_list_at(&delivery->body, MANAGER_PROCESSES_POINTER);
    struct manager_report report = {delivery->model->now, .truncated = list.count > COUNTED_LIMIT};

    for (; report.listed < list.count && report.listed < COUNTED_LIMIT; report.listed++) {
        const struct managed_process process = read_managed(&list, report.listed);

        report.running += process.running;
        if (process.should_run && !process.running)
            report.stopped++;
    }
    *(struct manager_report *)timed_ring_push(&delivery->service->bus->manager_reports,
                                              report.received) = report;
    note_replay(delivery);
    read_process_list(delivery);
}

const struct body manager_body = {TAG_MANAGER_STATE, .read = read_manager,
                                  .recall = read_process_list};

enum {
    METRIC_FRAME,
    METRIC_WORK
};

static const struct metric ui_metrics[] = {
    [METRIC_FRAME] = {"reportedFrameIntervalMs", .is_duration = true, NO_LIMITS},
    [METRIC_WORK] = {"reportedPrePresentWallMs", .is_duration = true, NO_LIMITS},
};

static void read_ui(const struct delivery *delivery)
{
    const double frame_ms = capnp_f32(&delivery->body, UI_FRAME_MS);

    /* The field took the place of padding, so a release without it sends 0. */
    report_metric(delivery, METRIC_FRAME, frame_ms == 0 ? missing(MISSING_FIELD) : frame_ms);
    report_metric(delivery, METRIC_WORK, capnp_f32(&delivery->body, UI_WORK_MS));
}

const struct body ui_body = {TAG_UI_DEBUG, .read = read_ui, BODY_METRICS(ui_metrics)};
