#include "source/proc/machine/sensors.h"

#include <stdio.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

enum {
    SENSOR_LIMIT = 256,
    TRIP_LIMIT = 16,
    /* Phones' thermal zones also hold currents, voltages and trips against the cold. */
    LOWEST_CELSIUS = -40,
    HIGHEST_CELSIUS = 150,
    LOWEST_LIMIT = 70,
    USUAL_LIMIT = 95,
    CRITICAL_MARGIN = 5,
    REST_FACTOR = 1000, /* times as long as a reading took */
};

#define READ_EVERY (2 * SECOND)
#define READ_AT_LEAST_EVERY (20 * SECOND)
#define FIND_EVERY (300 * SECOND)
#define STALE_AFTER (60 * SECOND)

/* Only the processors': reading a disk's sensor can wake the disk. */
static const char *const monitored_chips[] = {"coretemp", "k10temp", "zenpower", NULL};

struct sensor_job {
    struct job job;
    struct sensors *sensors; /* these two are the loop's alone */
    struct model *model;
    struct proc_files files;
    sensor_list list;
    bool find;
    nanos took;
};

static double celsius_of(const char *text)
{
    int64_t thousandths;

    return text && scan_signed(&text, &thousandths) ? (double)thousandths / 1000 : NAN;
}

static double lower_limit(double limit, double candidate)
{
    return candidate >= LOWEST_LIMIT && candidate <= HIGHEST_CELSIUS ? fmin(limit, candidate)
                                                                     : limit;
}

/* Where the kernel begins to slow the machine down, or comes close to turning it off. */
static double zone_limit(struct proc_files *files, int zone)
{
    double limit = NAN;

    for (int trip = 0; trip < TRIP_LIMIT; trip++) {
        const char *type = proc_read_line(
            files, "/sys/class/thermal/thermal_zone%d/trip_point_%d_type", zone, trip);

        if (!type)
            break;
        const double margin = text_equal(type, "critical") ? CRITICAL_MARGIN : 0;

        if (margin > 0 || text_equal(type, "passive") || text_equal(type, "hot"))
            limit = lower_limit(
                limit,
                celsius_of(proc_read(files, "/sys/class/thermal/thermal_zone%d/trip_point_%d_temp",
                                     zone, trip)) -
                    margin);
    }
    return limit;
}

static struct sensor *add_sensor(sensor_list *list, const char *name, int id)
{
    bool taken = false;

    for (size_t i = 0; i < list->count; i++)
        taken |= text_equal(list->items[i].name, name);
    struct sensor *sensor = array_push(list);

    if (taken)
        snprintf(sensor->name, sizeof sensor->name, "%.32s %d", name, id);
    else
        text_copy(sensor->name, sizeof sensor->name, name);
    return sensor;
}

static void find_sensors(struct proc_files *files, sensor_list *list)
{
    id_list ids = {0};

    list->count = 0;
    proc_list(files, &ids, "thermal_zone", "/sys/class/thermal");
    for (size_t i = 0; i < ids.count && list->count < SENSOR_LIMIT; i++) {
        const int id = ids.items[i];
        const char *type = proc_read_line(files, "/sys/class/thermal/thermal_zone%d/type", id);
        struct sensor *sensor = add_sensor(list, type ? type : "zone", id);

        snprintf(sensor->path, sizeof sensor->path, "/sys/class/thermal/thermal_zone%d/temp", id);
        sensor->limit = zone_limit(files, id);
    }
    proc_list(files, &ids, "hwmon", "/sys/class/hwmon");
    for (size_t i = 0; i < ids.count && list->count < SENSOR_LIMIT; i++) {
        const int id = ids.items[i];
        const char *chip = proc_read_line(files, "/sys/class/hwmon/hwmon%d/name", id);

        if (!chip || text_index(monitored_chips, chip) < 0)
            continue;
        struct sensor *sensor = add_sensor(list, chip, id);

        snprintf(sensor->path, sizeof sensor->path, "/sys/class/hwmon/hwmon%d/temp1_input", id);
        sensor->limit = lower_limit(
            NAN, celsius_of(proc_read(files, "/sys/class/hwmon/hwmon%d/temp1_crit", id)) -
                     CRITICAL_MARGIN);
    }
    array_free(&ids);
}

static void run(struct job *job)
{
    struct sensor_job *reading = (struct sensor_job *)job;

    if (reading->find)
        find_sensors(&reading->files, &reading->list);
    const nanos started = clock_now(&system_clock);

    for (size_t i = 0; i < reading->list.count; i++) {
        struct sensor *sensor = &reading->list.items[i];

        sensor->celsius = celsius_of(proc_read(&reading->files, "%s", sensor->path));
    }
    reading->took = clock_now(&system_clock) - started;
}

static void done(struct job *job)
{
    struct sensor_job *reading = (struct sensor_job *)job;
    struct sensors *sensors = reading->sensors;
    struct model *model = reading->model;
    const nanos rest = REST_FACTOR * reading->took;

    machine_clear_temperatures(&model->machine);
    for (size_t i = 0; i < reading->list.count; i++) {
        const struct sensor *sensor = &reading->list.items[i];

        if (sensor->celsius > LOWEST_CELSIUS && sensor->celsius < HIGHEST_CELSIUS)
            machine_add_temperature(&model->machine, sensor->name, sensor->celsius,
                                    isnan(sensor->limit) ? USUAL_LIMIT : sensor->limit);
    }
    sensors->list = reading->list;
    reading->list = (sensor_list){0};
    sensors->next_read = sensors->read_at + (sensors->list.count == 0     ? FIND_EVERY
                                             : rest > READ_AT_LEAST_EVERY ? READ_AT_LEAST_EVERY
                                             : rest > READ_EVERY          ? rest
                                                                          : READ_EVERY);
}

static void release(struct job *job)
{
    struct sensor_job *reading = (struct sensor_job *)job;

    proc_files_free(&reading->files);
    array_free(&reading->list);
    free(reading);
}

static void submit(struct sensors *sensors, struct proc_context *context)
{
    struct sensor_job *reading = xmalloc(sizeof *reading);
    const nanos now = context->model->now;

    *reading = (struct sensor_job){
        .job = {run, done, release},
        .sensors = sensors,
        .model = context->model,
        .list = sensors->list,
        .find = !sensors->worker || now - sensors->found_at >= FIND_EVERY,
    };
    proc_files_init(&reading->files, context->files.root);
    sensors->list = (sensor_list){0};
    sensors->read_at = now;
    if (reading->find)
        sensors->found_at = now;
    if (!sensors->worker)
        sensors->worker = worker_create();
    worker_submit(sensors->worker, &reading->job);
}

void sensors_advance(struct sensors *sensors, struct proc_context *context)
{
    const nanos now = context->model->now;

    if (sensors->worker)
        worker_collect(sensors->worker);
    if (!sensors->worker || (worker_backlog(sensors->worker) == 0 && now >= sensors->next_read))
        submit(sensors, context);
    else if (worker_backlog(sensors->worker) > 0 && now - sensors->read_at > STALE_AFTER)
        machine_clear_temperatures(&context->model->machine);
}

void sensors_free(struct sensors *sensors)
{
    worker_destroy(sensors->worker);
    array_free(&sensors->list);
}
