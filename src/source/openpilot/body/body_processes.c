/* procLog: the only figures on processes and cores that a recorded log has. */
#include "model/system/process_report.h"
#include "source/openpilot/body/body.h"
#include "wire/http/url.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    LOG_CORES_POINTER = 0,
    LOG_MEMORY_POINTER = 1,
    LOG_PROCESSES_POINTER = 2,

    ENTRY_PID = 0,
    ENTRY_STATE = 4,
    ENTRY_PARENT = 8,
    ENTRY_USER_SECONDS = 12,
    ENTRY_SYSTEM_SECONDS = 16,
    ENTRY_REAPED_USER_SECONDS = 20,
    ENTRY_REAPED_SYSTEM_SECONDS = 24,
    ENTRY_THREADS = 40,
    ENTRY_CORE = 44,
    ENTRY_START_SECONDS = 48,
    ENTRY_RSS_BYTES = 64,
    ENTRY_PSS_BYTES = 72,
    ENTRY_NAME_POINTER = 0,
    ENTRY_ARGUMENTS_POINTER = 1,

    TIMES_CORE = 0,
    TIMES_FIRST = 8, /* floats in the kernel's order, from user to softirq */

    MEMORY_TOTAL = 0,
    MEMORY_AVAILABLE = 16,
};

enum {
    ENTRY_LIMIT = 8192,
    ARGUMENT_LIMIT = 64,
    NAME_SIZE = 64,
    COMMAND_SIZE = 1024,
};

static double mib_at(const struct capnp_struct *from, size_t offset)
{
    return (double)capnp_u64(from, offset) / (1 << 20);
}

static const char *join_arguments(const struct capnp_struct *entry, struct arena *arena)
{
    const struct capnp_list arguments = capnp_list_at(entry, ENTRY_ARGUMENTS_POINTER);
    char command[COMMAND_SIZE] = "";
    size_t used = 0;

    for (size_t i = 0; i < arguments.count && i < ARGUMENT_LIMIT && used + 2 < sizeof command;
         i++) {
        const struct capnp_struct argument = capnp_element(&arguments, i);

        if (used > 0)
            command[used++] = ' ';
        used += strlen(
            capnp_text_copy(command + used, sizeof command - used, capnp_text_at(&argument, 0)));
    }
    url_hide_credentials(command);
    return used > 0 ? arena_strdup(arena, command) : NULL;
}

static struct process_report read_entry(const struct capnp_struct *entry, struct arena *arena)
{
    char name[NAME_SIZE];

    capnp_text_copy(name, sizeof name, capnp_text_at(entry, ENTRY_NAME_POINTER));
    return (struct process_report){
        .pid = (int32_t)capnp_u32(entry, ENTRY_PID),
        .parent_pid = (int32_t)capnp_u32(entry, ENTRY_PARENT),
        .thread_count = (int32_t)capnp_u32(entry, ENTRY_THREADS),
        .core = (int32_t)capnp_u32(entry, ENTRY_CORE),
        .state = (char)capnp_u8(entry, ENTRY_STATE),
        .comm = arena_strdup(arena, name),
        .command = join_arguments(entry, arena),
        .cpu_seconds =
            capnp_f32(entry, ENTRY_USER_SECONDS) + capnp_f32(entry, ENTRY_SYSTEM_SECONDS),
        .reaped_seconds = capnp_f32(entry, ENTRY_REAPED_USER_SECONDS) +
                          capnp_f32(entry, ENTRY_REAPED_SYSTEM_SECONDS),
        .pss_mib = mib_at(entry, ENTRY_PSS_BYTES),
        .rss_mib = mib_at(entry, ENTRY_RSS_BYTES),
        .start_seconds = capnp_f64(entry, ENTRY_START_SECONDS),
    };
}

static void read_processes(const struct delivery *delivery, struct arena *arena)
{
    const struct capnp_list list = capnp_list_at(&delivery->body, LOG_PROCESSES_POINTER);
    const size_t count = size_min(list.count, ENTRY_LIMIT);
    struct process_report *reports = arena_alloc(arena, count * sizeof *reports);

    for (size_t i = 0; i < count; i++) {
        const struct capnp_struct entry = capnp_element(&list, i);

        reports[i] = read_entry(&entry, arena);
    }
    processes_report(delivery->model, reports, count, delivery->service->last_sent_at);
}

static void read_cores(const struct delivery *delivery, struct arena *arena)
{
    const struct capnp_list list = capnp_list_at(&delivery->body, LOG_CORES_POINTER);
    const size_t count = size_min(list.count, MACHINE_CORE_LIMIT);
    struct core_times *cores = arena_alloc(arena, count * sizeof *cores);
    struct machine *machine = &delivery->model->machine;
    struct device_load *load = &delivery->decoder->load;

    for (size_t i = 0; i < count; i++) {
        const struct capnp_struct times = capnp_element(&list, i);

        cores[i].id = (int32_t)capnp_u32(&times, TIMES_CORE);
        for (size_t kind = CORE_USER; kind <= CORE_SOFTIRQ; kind++)
            cores[i].spent[kind] = capnp_f32(&times, TIMES_FIRST + 4 * kind);
    }
    /* What was only guessed of the cores must not pass for a change in them. */
    for (size_t i = 0; !load->cores_are_listed && i < machine->row.cores.count; i++)
        machine->row.cores.items[i].online = false;
    load->cores_are_listed = count > 0;
    machine_report_cores(machine, cores, count, delivery->model->now, true);
}

static void read_proc_log(const struct delivery *delivery)
{
    const struct capnp_struct memory = capnp_struct_at(&delivery->body, LOG_MEMORY_POINTER);
    struct arena arena = {0};

    if (!delivery->decoder->reports_processes)
        return;
    read_processes(delivery, &arena);
    /* Half a minute's mean, as in a qlog, would be stale beside the device's own figures. */
    if (!delivery->service->bus->thinned || delivery->decoder->load.core_count == 0)
        read_cores(delivery, &arena);
    if (capnp_u64(&memory, MEMORY_TOTAL) > 0)
        machine_report_memory(&delivery->model->machine, mib_at(&memory, MEMORY_TOTAL),
                              mib_at(&memory, MEMORY_AVAILABLE));
    device_load_apply(&delivery->decoder->load, &delivery->model->machine);
    arena_free(&arena);
}

const struct body proc_log_body = {TAG_PROC_LOG, .read = read_proc_log};
