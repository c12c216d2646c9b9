/* Heat, memory, lost packets, and cores or interrupts that changed place. */
#include "analysis/live/rules.h"

enum {
    COOLED_BY = 3, /* degrees under its limit at which a sensor is no longer hot */
    MEMORY_FULL_PERCENT = 90,
    MEMORY_EASED_PERCENT = 88,
    PRESSURE_HIGH_PERCENT = 10,
    PRESSURE_EASED_PERCENT = 5,
    /* Healthy interfaces drop a trickle, of protocols that nobody listens to. */
    LEAST_DROPS_PER_SECOND = 10,
};

static void judge_heat(const struct heat *heat, struct findings *findings)
{
    const struct claim claim = {FINDING_THERMAL, subject_named("temperature")};

    if (!heat->sensor || heat->celsius < heat->limit - COOLED_BY)
        return;
    if (heat->celsius >= heat->limit || findings_hold(findings, claim.kind, claim.subject))
        findings_claim(findings, &claim, "%s is at %.0f C, against a limit of %.0f C", heat->sensor,
                       heat->celsius, heat->limit);
}

static void judge_memory(const struct system_row *system, struct findings *findings)
{
    const struct claim claim = {FINDING_MEMORY, subject_named("memory")};
    const bool held = findings_hold(findings, claim.kind, claim.subject);

    if (system->memory_percent > (held ? MEMORY_EASED_PERCENT : MEMORY_FULL_PERCENT))
        findings_claim(findings, &claim, "memory is %.0f%% full: %.0f of %.0f MiB is left",
                       system->memory_percent, system->memory_available_mib,
                       system->memory_total_mib);
    else if (system->memory_pressure >= (held ? PRESSURE_EASED_PERCENT : PRESSURE_HIGH_PERCENT))
        findings_claim(findings, &claim, "processes wait for memory %.0f%% of the time",
                       system->memory_pressure);
}

static void judge_interface(const struct interface_row *interface, struct findings *findings)
{
    const struct claim claim = {FINDING_PACKET_DROPS, subject_named(interface->name)};
    const bool held = findings_hold(findings, claim.kind, claim.subject);

    if (interface->drops_per_second >= LEAST_DROPS_PER_SECOND * (held ? 0.5 : 1) &&
        interface->drops >= LEAST_DROPS_PER_SECOND)
        findings_claim(findings, &claim, "interface %s drops %.0f packets a second and passes %.0f",
                       interface->name, interface->drops_per_second, interface->packets_per_second);
}

static void judge_change(const struct placement_change *change, const char *subject, nanos now,
                         struct findings *findings)
{
    if (placement_change_is_recent(change, now))
        findings_claim(
            findings,
            &(struct claim){FINDING_PLACEMENT, subject_named(subject), .since = change->time}, "%s",
            change->text);
}

void machine_rules(const struct model *model, struct findings *findings)
{
    const struct machine *machine = &model->machine;

    judge_heat(&machine->heat, findings);
    if (!machine->states_own_load)
        judge_memory(&machine->row, findings);
    for (size_t i = 0; i < machine->row.interfaces.count; i++)
        judge_interface(&machine->row.interfaces.items[i], findings);
    judge_change(&machine->core_change, "cores", model->now, findings);
    judge_change(&machine->interrupt_change, "interrupts", model->now, findings);
}
