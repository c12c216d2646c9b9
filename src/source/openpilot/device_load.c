#include "source/openpilot/device_load.h"

#include <math.h>

/* Cores that are offline are listed too, as zeros at the end. */
static size_t count_online(const struct device_load *load)
{
    size_t count = load->core_count;

    while (count > 1 && load->core_percents[count - 1] == 0)
        count--;
    return count;
}

static void apply_cores(const struct device_load *load, struct machine *machine)
{
    const size_t online = count_online(load);
    double sum = 0;

    machine_expect_core(machine, (int)load->core_count - 1);
    for (size_t i = 0; i < load->core_count; i++) {
        struct core_row *core = &machine->row.cores.items[i];

        if (!load->cores_are_listed)
            core->online = i < online;
        core->busy_percent = core->online ? load->core_percents[i] : NAN;
        sum += load->core_percents[i];
    }
    machine->row.cpu_percent = sum / (double)online;
}

void device_load_apply(const struct device_load *load, struct machine *machine)
{
    struct system_row *row = &machine->row;

    if (load->core_count > 0)
        apply_cores(load, machine);
    if (load->memory_percent > 0) {
        machine->states_own_load = true;
        row->memory_percent = load->memory_percent;
        row->memory_available_mib =
            row->memory_total_mib * (1 - fmin(load->memory_percent, 100) / 100);
    }
    if (load->celsius > 0 && isfinite(load->celsius))
        row->temperature_c = load->celsius;
}
