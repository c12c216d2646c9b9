#include "source/proc/machine/gauges.h"

#include <unistd.h>

#include "base/text.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"

_Static_assert((int)CPU_LINE_TIMES == (int)CORE_TIME_COUNT, "a core's times are in file order");

bool gauges_open(struct proc_context *context)
{
    struct model *model = context->model;
    const char *host = proc_read_line(&context->files, "/proc/sys/kernel/hostname");

    if (host)
        text_copy(model->host, sizeof model->host, host);
    else if (!context->files.root[0])
        gethostname(model->host, sizeof model->host - 1);

    const char *present = proc_read(&context->files, "/sys/devices/system/cpu/present");

    if (present)
        machine_expect_core(&model->machine, cpu_list_highest(present));
    text_replace(&context->tickless_cores,
                 proc_read_line(&context->files, "/sys/devices/system/cpu/nohz_full"));
    return proc_read(&context->files, "/proc/pressure/cpu") != NULL;
}

static void take_cores(struct proc_context *context, const char *stat)
{
    ARRAY(struct core_times) cores = {0};

    for (const char *line = stat; line && text_starts_with(line, "cpu");
         line = scan_next_line(line)) {
        struct cpu_line cpu;

        if (!cpu_line_parse(line, &cpu))
            continue;
        struct core_times *core = array_push(&cores);

        core->id = cpu.id;
        for (size_t i = 0; i < CORE_TIME_COUNT; i++)
            core->spent[i] = (double)cpu.ticks[i];
    }
    if (cores.count > 0)
        machine_report_cores(&context->model->machine, cores.items, cores.count,
                             context->model->now, context->interval > 0);
    else
        context->model->machine.row.cpu_percent = NAN;
    array_free(&cores);
}

static struct fork_mark read_load(struct proc_context *context, double forks)
{
    struct system_row *system = &context->model->machine.row;
    const char *text = proc_read_often(&context->files, "/proc/loadavg");
    struct load_line load;

    if (!text || !load_line_parse(text, &load))
        load = (struct load_line){{NAN, NAN, NAN}, .tasks = NAN};
    system->load1 = load.load[0];
    system->load5 = load.load[1];
    system->load15 = load.load[2];
    return (struct fork_mark){forks, load.last_pid, load.tasks};
}

static void read_memory(struct proc_context *context)
{
    struct machine *machine = &context->model->machine;
    const char *text = proc_read_often(&context->files, "/proc/meminfo");

    machine_report_memory(machine, scan_value(text, "MemTotal:") / 1024,
                          scan_value(text, "MemAvailable:") / 1024);
    machine->row.swap_total_mib = scan_value(text, "SwapTotal:") / 1024;
    machine->row.swap_used_mib = machine->row.swap_total_mib - scan_value(text, "SwapFree:") / 1024;
    machine->row.dirty_mib = scan_value(text, "Dirty:") / 1024;
}

static double read_uptime(struct proc_context *context)
{
    const char *text = proc_read_often(&context->files, "/proc/uptime");
    double seconds;

    return text && scan_decimal(&text, &seconds) ? seconds : NAN;
}

static double read_pressure(struct proc_context *context, const char *resource)
{
    return pressure_parse(proc_read_often(&context->files, "/proc/pressure/%s", resource));
}

struct fork_mark gauges_read(struct proc_context *context, bool pressure)
{
    struct system_row *system = &context->model->machine.row;
    const char *stat = proc_read_often(&context->files, "/proc/stat");
    const double forks = scan_value(stat, "processes ");

    take_cores(context, stat);
    read_memory(context);
    system->uptime_seconds = read_uptime(context);
    if (pressure) {
        system->cpu_pressure = read_pressure(context, "cpu");
        system->memory_pressure = read_pressure(context, "memory");
        system->io_pressure = read_pressure(context, "io");
    }
    return read_load(context, forks);
}

struct fork_mark gauges_read_forks(struct proc_context *context)
{
    return read_load(context,
                     scan_value(proc_read_often(&context->files, "/proc/stat"), "processes "));
}
