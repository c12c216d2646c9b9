#include <sched.h>
#include <unistd.h>

#include "../support/fake_proc.h"
#include "../support/support.h"
#include "analysis/live/rules.h"
#include "model/system/process_report.h"

static struct fake_process *spawn_watched(struct fake_proc *fake, int pid, const char *name)
{
    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, pid);
    return fake_proc_spawn(fake, pid, name);
}

static void set_load(struct fake_thread *thread, int core, double cpu_percent, double wait_percent)
{
    thread->core = core;
    thread->cpu_percent = cpu_percent;
    thread->wait_percent = wait_percent;
}

static void expect(const struct fake_proc *fake, enum finding_kind kind, const char *subject,
                   const char *text)
{
    assert_string_equal(fake_proc_finding(fake, kind, subject)->text, text);
}

static void expect_recovery(struct fake_proc *fake, int frames)
{
    fake_proc_run(fake, frames);
    assert_int_equal(fake_proc_run(fake, 1), 0);
}

static void a_healthy_busy_machine_raises_nothing(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *logger = spawn_watched(fake, 20, "loggerd");

    set_load(logger->threads, 0, 60, 12);
    logger->write_bytes_per_second = 1e6;
    logger->threads[0].blocked_percent = 2;
    set_load(fake_proc_spawn(fake, 21, "cc1")->threads, 1, 50, 50);
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 3), 0);
    logger->rss_mib += 200;
    assert_int_equal(fake_proc_run(fake, 12), 0);
}

static void contention_names_a_competitor_that_is_one_thread_of_many(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *model = fake_proc_add_thread(spawn_watched(fake, 20, "modeld"), 25, "run");

    set_load(model, 1, 55, 41);
    set_load(fake_proc_add_thread(fake_proc_spawn(fake, 21, "loggerd"), 26, "zip"), 1, 44, 50);
    set_load(fake_proc_spawn(fake, 22, "elsewhere")->threads, 0, 100, 0);
    fake_proc_start(fake);
    fake_proc_run(fake, 3);
    expect(
        fake, FINDING_CPU_CONTENTION, "modeld",
        "modeld (thread run) waits for core 1 (41% of the time), behind loggerd (pid 21, 44% CPU)");
    assert_int_equal(fake->frame->findings.count, 1);
    assert_int_equal(fake->frame->findings.items[0].pid, 20);
    assert_int_equal(fake->frame->time - fake->frame->findings.items[0].since, 3 * SECOND);
    assert_null(fake_proc_row(fake, 21)->detail);
    model->wait_percent = 0;
    expect_recovery(fake, 3);
    assert_int_equal(fake->model.watchlist.inspected.count, 1);
}

static void a_thread_that_never_gets_its_core_waits_all_the_time(void **state)
{
    struct fake_proc *fake = *state;

    spawn_watched(fake, 20, "starved")->threads[0].state = 'R';
    set_load(fake_proc_spawn(fake, 21, "hog")->threads, 0, 100, 0);
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    expect(fake, FINDING_CPU_CONTENTION, "starved",
           "starved waits for core 0 (100% of the time), behind hog (pid 21, 100% CPU)");
}

static void managed_processes_may_share_a_core_that_has_room(void **state)
{
    struct fake_proc *fake = *state;
    const struct managed_process managed[] = {{"card", 20, true, true},
                                              {"controlsd", 21, true, true}};

    set_load(fake_proc_spawn(fake, 20, "python")->threads, 0, 26, 0);
    set_load(fake_proc_spawn(fake, 21, "python")->threads, 0, 16, 45);
    watchlist_set_managed(&fake->model.watchlist, managed, COUNT_OF(managed), fake->model.now);
    fake->cores = "cpu0 0 0 0 0\n";
    fake_proc_start(fake);
    fake->cores = "cpu0 42 0 0 58\n";
    assert_int_equal(fake_proc_run(fake, 1), 0);
    fake->cores = "cpu0 142 0 0 58\n";
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "controlsd")->text,
                    "behind card");
}

static void a_publisher_behind_a_managers_wrapper_is_watched(void **state)
{
    struct fake_proc *fake = *state;
    const struct managed_process managed[] = {{"pandad", 20, true, true},
                                              {"encoderd", 24, true, true}};

    fake_proc_spawn(fake, 20, "python");
    struct fake_process *native = fake_proc_spawn(fake, 21, "pandad");

    native->parent_pid = 20;
    fake_proc_spawn(fake, 22, "helper")->parent_pid = 20;
    fake_proc_spawn(fake, 23, "stranger");
    set_load(native->threads, 0, 25, 45);
    set_load(fake_proc_spawn(fake, 24, "encoderd")->threads, 0, 13, 0);
    struct bus *bus = bus_add(&fake->model, source_state_add(&fake->model, SOURCE_BUS, "bus"));
    service_set_publisher(bus_add_service(bus, "can", 0), bus_daemon(&fake->model, bus, "a", 21));
    service_set_publisher(bus_add_service(bus, "other", 0), bus_daemon(&fake->model, bus, "b", 23));
    watchlist_set_managed(&fake->model.watchlist, managed, COUNT_OF(managed), fake->model.now);
    fake->cores = "cpu0 0 0 0 0\n";
    fake_proc_start(fake);
    fake->cores = "cpu0 38 0 0 62\n";
    assert_int_equal(fake_proc_run(fake, 1), 0);
    assert_true(fake_proc_row(fake, 21)->watched);
    assert_false(fake_proc_row(fake, 22)->watched);
    assert_false(fake_proc_row(fake, 23)->watched);
    fake->cores = "cpu0 138 0 0 62\n";
    fake_proc_run(fake, 1);
    assert_int_equal(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "pandad")->pid, 21);
}

static void a_bystander_is_not_blamed_for_a_wait_that_it_cannot_explain(void **state)
{
    struct fake_proc *fake = *state;

    set_load(spawn_watched(fake, 20, "victim")->threads, 0, 40, 50);
    set_load(fake_proc_spawn(fake, 21, "bystander")->threads, 0, 3, 0);
    fake->cores = "cpu0 0 0 0 0\n";
    fake_proc_start(fake);
    fake->cores = "cpu0 43 0 0 57\n";
    fake_proc_run(fake, 1);
    expect(fake, FINDING_CPU_CONTENTION, "victim",
           "victim waits for core 0 (50% of the time), but the other processes there take only 3%; "
           "the rest of the wait is unaccounted for");
    fake->cores = "cpu0 143 0 0 57\n";
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "victim")->text,
                    "only 3%; 57% goes to something that I cannot see");
}

static void many_small_rivals_are_added_up(void **state)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    struct fake_proc *fake = *state;
    struct fake_thread *rivals[COUNT_OF(names)];

    set_load(spawn_watched(fake, 20, "victim")->threads, 0, 20, 80);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        rivals[i] = fake_proc_spawn(fake, 21 + (int)i, names[i])->threads;
        set_load(rivals[i], 0, 20, 0);
    }
    fake_proc_start(fake);
    fake_proc_run(fake, 2);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "victim")->text,
                    "behind 4 others (80% CPU in all)");
    rivals[0]->name = rivals[1]->name = rivals[2]->name = "cc1";
    rivals[1]->cpu_percent = 21;
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "victim")->text,
                    "behind cc1 (pid 22 and 2 more of that name, 61% CPU)");
}

static void too_many_threads_for_the_cores_are_counted(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_watched(fake, 20, "encoder");

    for (int i = 1; i < 4; i++)
        fake_proc_add_thread(process, 20 + i, "pool");
    for (int i = 0; i < 4; i++)
        set_load(&process->threads[i], i % 2, 50, 50);
    fake_proc_start(fake);
    fake_proc_run(fake, 2);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "encoder")->text,
                    "it has 4 busy threads for 2 cores");
}

static void short_lived_children_are_charged_to_their_parent_but_others_not_twice(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *parent = fake_proc_spawn(fake, 21, "prober");
    struct fake_process *child = fake_proc_spawn(fake, 22, "listed");

    set_load(spawn_watched(fake, 20, "mixer")->threads, 0, 25, 70);
    set_load(parent->threads, 0, 5, 0);
    set_load(child->threads, 1, 100, 0);
    child->parent_pid = 21;
    parent->children_cpu_percent = 70;
    fake_proc_start(fake);
    fake_proc_run(fake, 5);
    fake_proc_end(fake, child);
    parent->reaped_seconds += 5;
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "mixer")->text,
                    "behind the short-lived children of prober (pid 21, 70% CPU)");
    assert_close(fake_proc_row(fake, 21)->children_cpu_percent, 70, 1);
}

static void the_waits_of_helper_threads_are_in_the_background(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_watched(fake, 20, "player");
    struct fake_thread *indexer = fake_proc_add_thread(process, 21, "indexer");
    struct fake_thread *logger = fake_proc_add_thread(process, 22, "logger");

    set_load(process->threads, 0, 60, 2);
    set_load(indexer, 0, 35, 65);
    indexer->policy = SCHED_IDLE;
    logger->cpu_percent = 2;
    logger->blocked_percent = 70;
    fake_proc_start(fake);
    fake_proc_run(fake, 3);
    assert_true(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "player")->is_background);
    assert_true(fake_proc_finding(fake, FINDING_BLOCKED, "player")->is_background);
    set_load(process->threads, 0, 30, 40);
    fake_proc_run(fake, 3);
    assert_false(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "player")->is_background);
    set_load(process->threads, 0, 0, 0);
    set_load(indexer, 0, 0, 0);
    fake_proc_run(fake, 3);
    assert_false(fake_proc_finding(fake, FINDING_BLOCKED, "player")->is_background);
}

static struct fake_thread *spawn_pinned_beside_a_hog(struct fake_proc *fake)
{
    struct fake_thread *pinned = fake_proc_spawn(fake, 20, "pinned")->threads;

    pinned->affinity = "1";
    set_load(pinned, 1, 50, 50);
    set_load(fake_proc_spawn(fake, 21, "free")->threads, 1, 50, 50);
    return pinned;
}

static void with_nothing_watched_only_an_urgent_pinned_process_raises_an_alarm(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *pinned = spawn_pinned_beside_a_hog(fake);

    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 5), 0);
    set_load(pinned, 1, 30, 40);
    fake_proc_run(fake, 2);
    assert_true(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "pinned")->is_background);
    pinned->policy = SCHED_RR;
    fake_proc_run(fake, 1);
    assert_false(fake_proc_finding(fake, FINDING_CPU_CONTENTION, "pinned")->is_background);
    assert_contains(fake->frame->findings.items[0].text, "behind free");
    assert_int_equal(fake->frame->findings.count, 1);
}

static void a_pinned_stranger_is_not_judged_while_a_named_source_is_down(void **state)
{
    struct fake_proc *fake = *state;

    spawn_pinned_beside_a_hog(fake)->policy = SCHED_RR;
    source_state_add(&fake->model, SOURCE_PROMETHEUS, "server");
    fake_proc_start(fake);
    for (int i = 0; i < 5; i++) {
        fake_proc_run(fake, 1);
        assert_int_equal(fake->model.watchlist.inspected.count, 0);
    }
}

static void blocking_is_told_with_its_place_the_disk_and_the_top_writer(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_watched(fake, 20, "paramsd")->threads;
    struct fake_process *writer = fake_proc_spawn(fake, 21, "uploader");

    thread->cpu_percent = writer->threads[0].cpu_percent = 5;
    thread->blocked_percent = 60;
    thread->wchan = "jbd2_log_wait_commit";
    writer->write_bytes_per_second = 12 << 20;
    fake_proc_start(fake);
    fake_proc_write(fake, "/proc/diskstats",
                    "7 0 loop0 0 0 0 0 0 0 0 0\n8 0 sda 0 0 0 0 0 0 0 0\n");
    fake_proc_run(fake, 3);
    fake_proc_write(fake, "/proc/diskstats",
                    "7 0 loop0 1 0 0 999 0 0 0 0\n8 0 sda 1 0 8 20 9 0 8 830\n");
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_BLOCKED, "paramsd")->text,
                    "of the time, in jbd2_log_wait_commit; the top writer is uploader (12.0M/s); "
                    "sda takes 85.0 ms a request");
    assert_close(fake_proc_row(fake, 20)->detail->blocked_percent, 60, 15);
    thread->blocked_percent = 0;
    expect_recovery(fake, 5);
    assert_null(fake->frame->system->top_writer);

    struct waitset set = {0};

    waitset_reset(&set);
    fake->source->ops->wait(fake->source, &set);
    assert_true(set.deadline == NEVER); /* the probing has stopped */
    waitset_free(&set);
}

static void a_stopped_process_is_blocked(void **state)
{
    struct fake_proc *fake = *state;

    spawn_watched(fake, 20, "card")->threads[0].state = 'T';
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    expect(fake, FINDING_BLOCKED, "card", "card (pid 20) is stopped by a signal");
}

static void a_change_of_affinity_or_priority_is_a_placement(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *logger = spawn_watched(fake, 20, "loggerd")->threads;
    struct fake_thread *model = spawn_watched(fake, 21, "modeld")->threads;

    *model = (struct fake_thread){21, "modeld", "1", .state = 'S', .policy = 1, .priority = 54};
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 1), 0);
    logger->affinity = "1";
    model->policy = model->priority = 0;
    fake_proc_run(fake, 1);
    expect(fake, FINDING_PLACEMENT, "loggerd",
           "loggerd moved from cores 0-1 to core 1, where modeld runs");
    expect(fake, FINDING_PLACEMENT, "modeld",
           "modeld changed from policy fifo, priority 54 to policy other, priority 0");
    expect_recovery(fake, 11);
}

static void a_process_that_is_starting_may_pin_itself_and_grow(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_start(fake);
    struct fake_process *process = spawn_watched(fake, 20, "modeld");

    for (int second = 0; second < 10; second++) {
        assert_int_equal(fake_proc_run(fake, 1), 0);
        process->threads[0].affinity = "1";
        process->rss_mib += 30;
    }
}

static void an_interrupt_that_moves_is_a_placement_unless_a_balancer_runs(void **state)
{
    struct fake_proc *fake = *state;

    spawn_watched(fake, 20, "camerad");
    fake_proc_write(fake, "/proc/interrupts",
                    "  CPU0 CPU1\n  7:  0  0  GICv3 1 Level  unused\n"
                    " 42:  0  9  GICv3 497 Edge      cam isp\nIPI0:  5  5  Rescheduling\n");
    fake_proc_write(fake, "/proc/irq/42/smp_affinity_list", "1\n");
    fake_proc_start(fake);
    assert_int_equal(fake->frame->system->interrupts.count, 1);
    fake_proc_write(fake, "/proc/irq/42/smp_affinity_list", "0-1\n");
    fake_proc_run(fake, 1);
    expect(fake, FINDING_PLACEMENT, "interrupts",
           "interrupt 42 (cam isp) moved from cores 1 to 0-1");
    fake_proc_spawn(fake, 21, "irqbalance");
    expect_recovery(fake, 11);
    fake_proc_write(fake, "/proc/irq/42/smp_affinity_list", "0\n");
    assert_int_equal(fake_proc_run(fake, 1), 0);
    assert_string_equal(fake->frame->system->interrupts.items[0].affinity, "0");
}

static void write_drops(struct fake_proc *fake, int own, int other, int interface)
{
    fake_proc_write(fake, "/proc/net/udp",
                    "  sl  local_address rem_address\n"
                    " 1: 0100007F:1CF2 00000000:0000 07 0:0 00:0 0 0 0 777 2 ffff %d\n"
                    " 2: 0100007F:0035 00000000:0000 07 0:0 00:0 0 0 0 778 2 ffff %d\n",
                    own, other);
    fake_proc_write(fake, "/proc/net/dev", "Inter-|\n  eth0:9 %d 0 %d 0 0 0 0 9 0 0 0 0 0 0 0\n",
                    10 * interface, interface);
}

static void dropped_packets_are_charged_to_their_owner_or_their_interface(void **state)
{
    struct fake_proc *fake = *state;

    spawn_watched(fake, 20, "lidar");
    assert_int_equal(symlink("socket:[777]", fake_proc_path(fake, "/proc/20/fd/3")), 0);
    write_drops(fake, 500, 0, 1000);
    fake_proc_start(fake);
    write_drops(fake, 500, 90, 1002);
    assert_int_equal(fake_proc_run(fake, 1), 0);
    write_drops(fake, 620, 180, 1302);
    fake_proc_run(fake, 1);
    assert_contains(fake_proc_finding(fake, FINDING_PACKET_DROPS, "lidar")->text,
                    "lidar loses 120 UDP datagrams a second at port 7410 (120 so far)");
    expect(fake, FINDING_PACKET_DROPS, "eth0",
           "interface eth0 drops 300 packets a second and passes 3000");
    expect_recovery(fake, 3);
}

static void a_fast_leak_is_found_in_three_seconds_and_later_forecast(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_watched(fake, 20, "ui");

    fake_proc_start(fake);
    for (int second = 0; second < 3; second++) {
        process->rss_mib += 2;
        fake_proc_run(fake, 1);
    }
    expect(fake, FINDING_LEAK, "ui", "ui grows steadily by 120 MiB a minute (6 MiB in 3.0 s)");
    for (int second = 0; second < 7; second++) {
        process->rss_mib += 2;
        fake_proc_run(fake, 1);
    }
    assert_contains(fake->frame->findings.items[0].text, "; memory runs out in about 10 min");
    expect_recovery(fake, 10);
}

static void a_managed_process_is_down_and_then_restarted(void **state)
{
    struct fake_proc *fake = *state;
    const struct managed_process lives[] = {
        {"ui", 20, true, true}, {"ui", 20, false, true, -11}, {"ui", 21, true, true}};

    fake_proc_start(fake);
    watchlist_set_managed(&fake->model.watchlist, &lives[0], 1, fake->model.now);
    assert_int_equal(fake_proc_run(fake, 1), 0);
    watchlist_set_managed(&fake->model.watchlist, &lives[1], 1, fake->model.now);
    fake_proc_run(fake, 1);
    expect(fake, FINDING_PROCESS_DOWN, "ui",
           "ui should be running and is not: killed by signal 11, SIGSEGV");
    watchlist_set_managed(&fake->model.watchlist, &lives[2], 1, fake->model.now);
    fake_proc_run(fake, 1);
    expect(fake, FINDING_RESTARTED, "ui",
           "ui restarted as pid 21; pid 20 ended with signal 11, SIGSEGV");
    expect_recovery(fake, 10);
}

static void a_pid_that_ends_is_down_even_when_it_is_reused(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *failing = spawn_watched(fake, 20, "failing");
    struct fake_process *replaced = spawn_watched(fake, 21, "replaced");
    struct fake_process *done = spawn_watched(fake, 22, "done");

    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 99);
    fake_proc_start(fake);
    done->threads[0].state = 'Z';
    failing->threads[0].state = 'Z';
    failing->exit_status = 3 << 8;
    fake_proc_end(fake, replaced);
    fake_proc_spawn(fake, 21, "stranger");
    fake_proc_run(fake, 2);
    expect(fake, FINDING_PROCESS_DOWN, "failing", "failing (pid 20) has ended: exit code 3");
    expect(fake, FINDING_PROCESS_DOWN, "replaced", "replaced (pid 21) has ended");
    expect(fake, FINDING_PROCESS_DOWN, "pid 99", "there is no process with pid 99");
    expect(fake, FINDING_PROCESS_DOWN, "done", "done (pid 22) has ended: exit code 0");
    assert_false(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "failing")->is_background);
    assert_true(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "replaced")->is_background);
    assert_true(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "done")->is_background);
    assert_false(fake_proc_row(fake, 21)->watched);
}

static void heat_and_full_memory_are_found(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/type", "cpu-gold\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/temp", "86500\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/trip_point_0_type", "passive\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/trip_point_0_temp", "5000\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/trip_point_1_type", "passive\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone3/trip_point_1_temp", "85000\n");
    fake_proc_write(fake, "/sys/class/thermal/thermal_zone4/temp", "4200000\n");
    fake_proc_write(fake, "/proc/meminfo", "MemTotal: 1024000 kB\nMemAvailable: 51200 kB\n");
    fake_proc_write(fake, "/proc/pressure/cpu", "some avg10=1.25 avg60=0.00\n");
    fake_proc_start(fake);
    while (poll(NULL, 0, 1) == 0 && isnan(fake->frame->system->temperature_c))
        fake_proc_run(fake, 1);
    assert_close(fake->frame->system->temperature_c, 86.5, 0);
    assert_close(fake->frame->system->cpu_pressure, 1.25, 0);
    expect(fake, FINDING_THERMAL, "temperature", "cpu-gold is at 86 C, against a limit of 85 C");
    expect(fake, FINDING_MEMORY, "memory", "memory is 95% full: 50 of 1000 MiB is left");
}

static size_t report(struct fake_proc *fake, int round, int logger_core)
{
    const struct process_report reports[] = {
        {20, 1, 1, 7, 'R', "selfdrive.model", "selfdrive.modeld.modeld", 1.25 * round, 402, 30},
        {21, 1, 1, logger_core, 'D', "loggerd", "./loggerd", 0.75 * round, 50, 31},
    };
    struct model *model = &fake->model;

    model->now += 2 * SECOND;
    processes_report(model, reports, COUNT_OF(reports), model->now);
    findings_begin_round(&model->findings, model->now);
    process_rules(model, &model->findings);
    findings_end_round(&model->findings);
    return model->findings.open.count;
}

static void a_recording_shows_a_move_onto_a_busy_core_but_not_wandering(void **state)
{
    struct fake_proc *fake = *state;

    assert_int_equal(report(fake, 0, 1), 0);
    assert_int_equal(report(fake, 1, 7), 1);
    assert_close(process_find(&fake->model, 20)->row.cpu_percent, 62.5, 1e-9);
    assert_string_equal(((struct finding *)map_at(&fake->model.findings.open, 0))->latest.text,
                        "loggerd moved from core 1 to core 7, where modeld runs (38% and 62% CPU)");
    for (int round = 2; round < 20; round++)
        assert_true(report(fake, round, round % 2 ? 7 : 2) == 0 || round < 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(a_healthy_busy_machine_raises_nothing),
        FAKE_PROC_TEST(contention_names_a_competitor_that_is_one_thread_of_many),
        FAKE_PROC_TEST(a_thread_that_never_gets_its_core_waits_all_the_time),
        FAKE_PROC_TEST(managed_processes_may_share_a_core_that_has_room),
        FAKE_PROC_TEST(a_publisher_behind_a_managers_wrapper_is_watched),
        FAKE_PROC_TEST(a_bystander_is_not_blamed_for_a_wait_that_it_cannot_explain),
        FAKE_PROC_TEST(many_small_rivals_are_added_up),
        FAKE_PROC_TEST(too_many_threads_for_the_cores_are_counted),
        FAKE_PROC_TEST(short_lived_children_are_charged_to_their_parent_but_others_not_twice),
        FAKE_PROC_TEST(the_waits_of_helper_threads_are_in_the_background),
        FAKE_PROC_TEST(with_nothing_watched_only_an_urgent_pinned_process_raises_an_alarm),
        FAKE_PROC_TEST(a_pinned_stranger_is_not_judged_while_a_named_source_is_down),
        FAKE_PROC_TEST(blocking_is_told_with_its_place_the_disk_and_the_top_writer),
        FAKE_PROC_TEST(a_stopped_process_is_blocked),
        FAKE_PROC_TEST(a_change_of_affinity_or_priority_is_a_placement),
        FAKE_PROC_TEST(a_process_that_is_starting_may_pin_itself_and_grow),
        FAKE_PROC_TEST(an_interrupt_that_moves_is_a_placement_unless_a_balancer_runs),
        FAKE_PROC_TEST(dropped_packets_are_charged_to_their_owner_or_their_interface),
        FAKE_PROC_TEST(a_fast_leak_is_found_in_three_seconds_and_later_forecast),
        FAKE_PROC_TEST(a_managed_process_is_down_and_then_restarted),
        FAKE_PROC_TEST(a_pid_that_ends_is_down_even_when_it_is_reused),
        FAKE_PROC_TEST(heat_and_full_memory_are_found),
        FAKE_PROC_TEST(a_recording_shows_a_move_onto_a_busy_core_but_not_wandering),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
