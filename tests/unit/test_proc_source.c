#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fake_proc.h"
#include "../support/support.h"
#include "model/system/thread_owner.h"

static void store_command(struct fake_proc *fake, const char *path, const char *bytes, size_t size)
{
    store_file(fake_proc_path(fake, path), bytes, size);
}

static void a_row_has_every_figure_whatever_its_name(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *odd = fake_proc_spawn(fake, 20, "a) R 7\n(b");

    odd->rss_mib = 412;
    odd->threads[0].cpu_percent = 30.5;
    odd->threads[0].wait_percent = 4;
    odd->threads[0].core = 1;
    odd->threads[0].ran_seconds = 50;
    fake_proc_spawn(fake, FAKE_SELF_PID, "pipetop")->threads[0].cpu_percent = 0.4;
    fake_proc_write(fake, "/etc/passwd", "x\nother:x:70000:0::\ncomma:x:%u:0::/:\n", geteuid());
    store_command(fake, "/proc/20/cmdline", "./odd\0http://a:b@c/\0", 20);
    fake_proc_start(fake);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, NAN, 0);
    fake_proc_frame(fake, 700 * MILLISECOND);

    const struct process_row *row = fake_proc_row(fake, 20);

    assert_string_equal(row->name, "a) R 7\n(b");
    assert_string_equal(row->user, "comma");
    assert_string_equal(row->state, "S");
    assert_string_equal(row->command, "./odd http://***@c/");
    assert_close(row->cpu_percent, 30.5, 1e-4);
    assert_close(row->wait_percent, 4, 1e-4);
    assert_close(row->rss_mib, 412, 0);
    assert_int_equal(row->core, 1);
    assert_int_equal(row->parent_pid, 1);
    assert_null(row->detail);
    assert_close(fake->frame->system->self_cpu_percent, 0.4, 1e-4);
    assert_close(fake->frame->system->memory_percent, 70, 1e-9);
    assert_close(fake->frame->system->load5, 1.25, 0);
    assert_close(fake->frame->system->cpu_pressure, NAN, 0);
}

static struct fake_proc *slow_machine;

static bool read_slowly(const struct cpu_clock *clock, int pid, nanos *cpu_time)
{
    (void)clock;
    slow_machine->clock.now += MILLISECOND;
    return slow_machine->cpu_clock.read(&slow_machine->cpu_clock, pid, cpu_time);
}

static void the_first_screen_does_not_wait_for_every_process(void **state)
{
    static const struct cpu_clock slow_clock = {read_slowly};
    struct fake_proc *fake = slow_machine = *state;
    struct waitset set = {0};

    fake->config.eager = true;
    fake->config.cpu_clock = &slow_clock;
    for (int pid = 100; pid < 150; pid++)
        fake_proc_spawn(fake, pid, "worker")->threads[0].cpu_percent = 30;
    fake_proc_start(fake);
    assert_in_range(fake->frame->processes.count, 1, 20);
    assert_contains(fake->frame->sources.items[0].detail, "processes read");
    do {
        fake->source->ops->wake(fake->source, &fake->model, &set);
        waitset_reset(&set);
        fake->source->ops->wait(fake->source, &set);
    } while (set.deadline == LONG_AGO);

    fake_proc_frame(fake, 10 * SECOND);
    for (int pid = 100; pid < 150; pid++)
        assert_close(fake_proc_row(fake, pid)->cpu_percent, 30, 1);
    waitset_free(&set);
}

static void without_a_cpu_clock_ticks_serve(void **state)
{
    struct fake_proc *fake = *state;

    fake->config.cpu_clock = NULL;
    fake_proc_spawn(fake, 20, "busy")->threads[0].cpu_percent = 30;
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, 30, 1e-9);
}

static void page_size_and_tick_rate_are_asked_for(void **state)
{
    struct fake_proc *fake = *state;
    const unsigned long page = (unsigned long)sysconf(_SC_PAGESIZE);
    const unsigned long vector[] = {AT_PAGESZ, 16 * page, AT_CLKTCK, 50, AT_NULL, 0};

    store_file(fake_proc_path(fake, "/proc/self/auxv"), vector, sizeof vector);
    fake_proc_spawn(fake, 20, "big")->rss_mib = 1 << 25;
    fake_proc_start(fake);
    assert_close(fake_proc_row(fake, 20)->rss_mib, 16.0 * (1 << 25), 0);
    assert_close(fake_proc_row(fake, 20)->start_seconds, 2, 0);
}

static void daemons_are_named_by_their_module_or_their_manager(void **state)
{
    struct fake_proc *fake = *state;
    const struct managed_process managed[] = {
        {"modeld", 23, true, true}, {"radard", 0, false, true}, {"updated", 0, false, false}};

    fake_proc_spawn(fake, 20, "selfdrive.contr");
    fake_proc_spawn(fake, 21, "system.timed");
    fake_proc_spawn(fake, 22, "mount.ntfs");
    fake_proc_spawn(fake, 23, "python3");
    store_command(fake, "/proc/20/cmdline", "selfdrive.controls.plannerd\0\0  \0", 32);
    store_command(fake, "/proc/21/cmdline", "system.timed", 12);
    store_command(fake, "/proc/22/cmdline", "mount.ntfs", 10);
    watchlist_set_managed(&fake->model.watchlist, managed, COUNT_OF(managed), fake->model.now);
    fake->model.redacted = true;
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    assert_string_equal(fake_proc_row(fake, 20)->name, "plannerd");
    assert_null(fake_proc_row(fake, 20)->command);
    assert_string_equal(fake_proc_row(fake, 21)->name, "timed");
    assert_string_equal(fake_proc_row(fake, 22)->name, "mount.ntfs");
    assert_string_equal(fake_proc_row(fake, 23)->name, "modeld");
    assert_true(fake_proc_row(fake, 23)->watched);
    assert_string_equal(fake_proc_row(fake, -1)->name, "radard");
    assert_string_equal(fake_proc_row(fake, -1)->state, "down");
    assert_int_equal(fake->frame->processes.count, 6);

    watchlist_set_managed(&fake->model.watchlist, NULL, 0, fake->model.now);
    fake_proc_run(fake, 1);
    assert_string_equal(fake_proc_row(fake, 23)->name, "python3");
    assert_null(fake_proc_row(fake, 23)->detail);
}

static void an_exit_during_a_read_and_hidden_processes_harm_no_other_row(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_end(fake, &fake->processes[0]);
    fake_proc_path(fake, "/proc/19/ended-after-the-listing");
    fake_proc_spawn(fake, 20, "mine")->parent_pid = 7;
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 2), 0);
    assert_int_equal(fake->frame->processes.count, 1);
    assert_int_equal(fake->frame->sources.items[0].status, SOURCE_AVAILABLE);
    assert_string_equal(fake->frame->sources.items[0].detail, "1 process; others are hidden");
}

static void a_command_line_that_blocks_holds_up_no_other(void **state)
{
    struct fake_proc *fake = *state;
    const char *pipe = fake_proc_path(fake, "/proc/20/cmdline");

    fake->impatient = true;
    fake_proc_start(fake);
    assert_int_equal(mkfifo(pipe, 0600), 0);
    fake_proc_spawn(fake, 20, "stuck");
    fake_proc_run(fake, 1);
    fake_proc_spawn(fake, 21, "behind");
    store_command(fake, "/proc/21/cmdline", "behind", 6);

    const int writer = open(pipe, O_WRONLY); /* returns once the worker has come to it */

    do
        fake_proc_frame(fake, 10 * MILLISECOND);
    while (poll(NULL, 0, 1) == 0 && !fake_proc_row(fake, 21)->command);
    assert_null(fake_proc_row(fake, 20)->command);
    assert_int_equal(write(writer, "late", 4), 4);
    close(writer);
    while (poll(NULL, 0, 1) == 0 && !fake_proc_row(fake, 20)->command)
        fake_proc_frame(fake, 10 * MILLISECOND);
    assert_string_equal(fake_proc_row(fake, 20)->command, "late");
}

static void cores_come_and_go_and_counters_step_back(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_write(fake, "/sys/devices/system/cpu/present", "0-3\n");
    fake->cores = "cpu0 0 0 0 0 50 0 0 0 0 0\ncpu2 0 0 0 0 0 0 0 0 0 0\n";
    fake_proc_start(fake);
    fake->cores = "cpu0 40 0 0 40 49 5 5 10 40 0\ncpu5 900 0 0 0 0 0 0 0 0 0\n";
    fake_proc_run(fake, 1);

    const struct core_row *cores = fake->frame->system->cores.items;

    assert_int_equal(fake->frame->system->cores.count, 6);
    assert_close(cores[0].busy_percent, 60, 1e-9); /* guest time is not counted twice */
    assert_close(cores[0].iowait_percent, 0, 0);
    assert_close(cores[0].irq_percent, 10, 1e-9);
    assert_close(cores[0].steal_percent, 10, 1e-9);
    assert_false(cores[2].online);
    assert_close(cores[2].busy_percent, NAN, 0);
    assert_true(cores[5].online);
    assert_close(cores[5].busy_percent, NAN, 0);
    assert_close(fake->frame->system->cpu_percent, 60, 1e-9);
    assert_contains(fake_proc_finding(fake, FINDING_PLACEMENT, "cores")->text,
                    "core 2 went offline");
}

static void no_rate_comes_from_a_tiny_interval_or_spans_a_gap(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = fake_proc_spawn(fake, 20, "busy")->threads;

    thread->cpu_percent = 30;
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    thread->ran_seconds += 0.004;
    fake_proc_spawn(fake, 21, "new");
    fake_proc_frame(fake, MILLISECOND);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, 30, 1e-4);
    assert_string_equal(fake_proc_row(fake, 21)->name, "new");
    fake_proc_frame(fake, 999 * MILLISECOND);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, 30.4, 1e-4);

    fake->model.last_gap = fake->clock.now + 60 * SECOND;
    fake_proc_frame(fake, 60 * SECOND);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, NAN, 0);
    fake_proc_run(fake, 1);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, 30, 1e-4);
}

static void an_idle_process_is_read_only_when_swept_or_on_screen(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *idle = fake_proc_spawn(fake, 29, "idle");

    fake_proc_start(fake);
    idle->rss_mib = 5;
    fake_proc_run(fake, 20);
    assert_close(fake_proc_row(fake, 29)->rss_mib, 10, 0);
    fake_proc_run(fake, 10);
    assert_close(fake_proc_row(fake, 29)->rss_mib, 5, 0);
    assert_null(process_find(&fake->model, 29)->activity);

    idle->rss_mib = 4;
    *array_push(&fake->model.attention.visible_pids) = 29;
    fake_proc_run(fake, 1);
    assert_close(fake_proc_row(fake, 29)->rss_mib, 4, 0);
}

static void change_something(struct fake_proc *fake, uint64_t *seed, int *next_pid)
{
    static const char *const names[] = {"sh", "make", "cc1", "sleep"};
    struct fake_process *process = &fake->processes[1 + random_below(seed, 12)];
    const char *name = names[random_below(seed, COUNT_OF(names))];
    const int pid = process->pid;
    const size_t choice = random_below(seed, 5);

    if (!pid) {
        const int parent = fake->processes[1].pid;

        fake_proc_spawn(fake, ++*next_pid, name)->parent_pid = parent ? parent : 1;
    } else if (choice <= 1) {
        fake_proc_end(fake, process);
        if (choice == 1)
            fake_proc_spawn(fake, pid, name);
    } else {
        process->threads[0].name = name;
        process->threads[0].ran_seconds += 1e-5;
        process->threads[0].cpu_percent = choice == 2 ? 0 : 20 * (double)choice;
        process->rss_mib += 1;
    }
}

static void cheap_reading_agrees_with_a_full_one_under_churn(void **state)
{
    struct fake_proc *fake = *state;
    uint64_t seed = 9;
    int next_pid = 100;

    fake_proc_start(fake);
    for (int round = 0; round < 150; round++) {
        size_t alive = 0;

        for (size_t changes = random_below(&seed, 4); changes > 0; changes--)
            change_something(fake, &seed, &next_pid);
        fake_proc_run(fake, 1);
        for (const struct fake_process *p = fake->processes; p < fake->processes + 16; p++) {
            if (!p->pid)
                continue;
            const struct process_row *row = fake_proc_row(fake, p->pid);

            assert_string_equal(row->name, p->threads[0].name);
            assert_int_equal(row->parent_pid, p->parent_pid);
            assert_close(row->start_seconds, (double)p->start_ticks / 100, 1e-9);
            assert_close(row->rss_mib, p->rss_mib, 0);
            assert_close(row->cpu_percent, p->threads[0].cpu_percent, 0.1);
            alive++;
        }
        assert_int_equal(fake->frame->processes.count, alive);
    }
}

static void a_pid_that_is_chosen_rather_than_next_shows_at_once(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *first = fake_proc_spawn(fake, 20, "first");

    fake_proc_start(fake);
    fake_proc_end(fake, first);
    fake_proc_run(fake, 3);
    fake_proc_spawn(fake, 20, "restored");
    fake_proc_run(fake, 1);
    assert_string_equal(fake_proc_row(fake, 20)->name, "restored");
}

static void churn_leaves_nothing_growing(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_start(fake);
    for (int pid = 100; pid < 400; pid++) {
        struct fake_process *process = fake_proc_spawn(fake, pid, "unsteady");

        watchlist_add(&fake->model.watchlist, WATCH_SERVER, pid);
        thread_owner_ask(&fake->model, pid + 1000);
        fake_proc_frame(fake, 10 * SECOND);
        watchlist_remove(&fake->model.watchlist, WATCH_SERVER, pid);
        fake_proc_end(fake, process);
    }
    assert_int_equal(fake->model.processes.count, 2);
    assert_int_equal(fake->model.watchlist.inspected.count, 1);
    assert_in_range(fake->model.watchlist.thread_owners.count, 1, 8);
    assert_in_range(fake->model.captured.seen.count, 1, 14);
    assert_in_range(fake->model.captured.departed.count, 1, 128);
}

static void an_opened_process_shows_its_threads_and_memory(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = fake_proc_spawn(fake, 20, "kotekan");
    struct fake_thread *stage = fake_proc_add_thread(process, 25, "beamform");

    *stage = (struct fake_thread){25,
                                  "beamform",
                                  "1",
                                  .state = 'R',
                                  .core = 1,
                                  .policy = 1,
                                  .priority = 53,
                                  .cpu_percent = 80,
                                  .wait_percent = 5};
    stage->ran_seconds = 40;
    process->threads[0].wait_percent = 1;
    process->threads[0].cpu_percent = 1;
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    assert_close(fake_proc_row(fake, 20)->wait_percent, 6, 1e-4);
    fake->model.attention.opened_pid = 20;
    fake_proc_frame(fake, MILLISECOND);
    assert_close(fake_proc_row(fake, 20)->detail->anonymous_mib, 7, 0);
    assert_close(fake_proc_row(fake, 20)->detail->shared_mib, 1, 0);
    fake_proc_run(fake, 1);

    const struct thread_row *row = &fake_proc_row(fake, 20)->detail->threads.items[1];

    assert_string_equal(row->name, "beamform");
    assert_string_equal(row->affinity, "1");
    assert_string_equal(row->policy, "fifo");
    assert_close(row->priority, 53, 0);
    assert_close(row->user_percent, 60, 0.01);
    assert_close(row->system_percent, 20, 0.01);
    assert_close(fake_proc_row(fake, 20)->wait_percent, 6, 1e-4);
}

static void a_thread_that_takes_anothers_place_is_counted_in_the_wait(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = fake_proc_spawn(fake, 20, "server");
    struct fake_thread *worker = fake_proc_add_thread(process, 25, "worker");

    process->threads[0].cpu_percent = process->threads[0].wait_percent = 1;
    fake_proc_start(fake);
    fake_proc_run(fake, 2);
    assert_close(fake_proc_row(fake, 20)->wait_percent, 1, 1e-4);

    char *old_folder = xstrdup(fake_proc_path(fake, "/proc/20/task/25"));
    assert_int_equal(rename(old_folder, fake_proc_path(fake, "/proc/20/task/26")), 0);
    free(old_folder);
    worker->tid = 26;
    worker->cpu_percent = worker->wait_percent = 30;
    fake_proc_run(fake, 2);
    assert_close(fake_proc_row(fake, 20)->wait_percent, 31, 1e-4);
}

static void a_thread_leads_to_its_process_and_a_stale_id_to_none(void **state)
{
    struct fake_proc *fake = *state;

    fake_proc_spawn(fake, 20, "camerad");
    fake_proc_start(fake);
    fake_proc_write(fake, "/proc/25/status", "Name:\troad\nTgid:\t20\n");
    assert_int_equal(thread_owner_ask(&fake->model, 20)->row.pid, 20);
    assert_null(thread_owner_ask(&fake->model, 25));
    assert_null(thread_owner_ask(&fake->model, 5000000));
    fake_proc_poll(fake, MILLISECOND);
    assert_string_equal(thread_owner_ask(&fake->model, 25)->row.name, "camerad");
    assert_null(thread_owner_ask(&fake->model, 5000000));
}

static void new_kernel_warnings_become_events(void **state)
{
    struct fake_proc *fake = *state;
    const char lines[] = "3,2,1000500000,-;i2c: timed out\n DEVICE=i2c\n6,3,1000600000,-;fine\n"
                         "3,4,1000700000,-;i2c: timed out\n";

    fake_proc_write(fake, "/dev/kmsg", "3,1,5,-;long ago\n");
    fake_proc_start(fake);

    const int log = open(fake_proc_path(fake, "/dev/kmsg"), O_WRONLY | O_APPEND);

    assert_int_equal(write(log, lines, sizeof lines - 1), sizeof lines - 1);
    close(log);
    fake_proc_run(fake, 1);
    assert_int_equal(fake->frame->events.count, 1);
    assert_string_equal(fake->frame->events.items[0].text, "i2c: timed out");
    assert_int_equal(fake->frame->events.items[0].count, 2);
    assert_int_equal(fake->frame->time - fake->frame->events.items[0].time, 500 * MILLISECOND);
}

static const struct captured_sample *sample_at(const struct captured_process *process, size_t index)
{
    assert_true(index < process->samples.count);
    return ring_at(&process->samples, index);
}

static void captured_processes_follow_reuse_and_failure(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = fake_proc_spawn(fake, 20, "first");
    const struct captured_processes *captured = &fake->model.captured;

    process->threads[0].cpu_percent = 30;
    fake->config.capturing = true;
    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 20);
    fake_proc_start(fake);
    fake_proc_poll(fake, 0);
    fake_proc_poll(fake, SECOND / 20);
    fake_proc_end(fake, process);
    process = fake_proc_spawn(fake, 20, "second");
    fake_proc_poll(fake, SECOND / 20);
    fake_proc_end(fake, process);
    fake_proc_poll(fake, SECOND / 20);
    fake_proc_poll(fake, SECOND / 20);

    const struct captured_process *first = captured->seen.items[0],
                                  *second = captured->seen.items[1];
    const struct target_round *last = ring_newest(&captured->rounds);

    assert_string_equal(first->requested_name, "explicit_pid_20");
    assert_int_equal(missing_reason_of(sample_at(first, 0)->tick_percent), MISSING_BASELINE);
    assert_close(sample_at(first, 1)->tick_percent, 40, 1e-9);
    assert_close(sample_at(first, 1)->clock_percent, 30, 1e-4);
    assert_int_equal(missing_reason_of(sample_at(second, 0)->tick_percent), MISSING_PID_REUSED);
    assert_int_equal(missing_reason_of(sample_at(second, 1)->rss_mib), MISSING_PROCESS_GONE);
    assert_int_equal(second->samples.count, 2);
    assert_int_equal(last->read_errors[MISSING_PROCESS_GONE], 1);
}

static void a_managers_process_is_sampled_with_its_descendants(void **state)
{
    static const struct managed_process listed[] = {{"wrapper", 20, true, true},
                                                    {"helper", 23, true, true}};
    static const int parents[] = {1, 20, 21, 20, 1}; /* of pids 20 to 24 */
    struct fake_proc *fake = *state;

    fake->config.capturing = true;
    for (int i = 0; i < (int)COUNT_OF(parents); i++) {
        struct fake_process *process = fake_proc_spawn(fake, 20 + i, "any");

        process->parent_pid = parents[i];
        process->rss_mib = 8;
        process->threads[0].cpu_percent = 10 * i;
    }
    fake_proc_start(fake);
    watchlist_set_managed(&fake->model.watchlist, listed, COUNT_OF(listed), fake->model.now);
    fake_proc_poll(fake, SECOND / 20);
    fake_proc_poll(fake, SECOND / 20);

    const struct captured_sample *wrapper = sample_at(fake->model.captured.seen.items[0], 1);
    assert_close(wrapper->clock_percent, 0, 0.01);
    assert_int_equal(wrapper->children.count, 2);
    assert_close(wrapper->children.cpu_percent, 30, 0.01);
    assert_close(wrapper->children.rss_mib, 16, 0.01);
    assert_int_equal(sample_at(fake->model.captured.seen.items[1], 1)->children.count, 0);
}

static void a_commands_descendants_are_watched_from_their_first_poll(void **state)
{
    struct fake_proc *fake = *state;
    const struct captured_processes *captured = &fake->model.captured;

    fake->config.capturing = true;
    fake_proc_start(fake);
    fake_proc_spawn(fake, 20, "launch")->parent_pid = FAKE_SELF_PID;
    watchlist_add(&fake->model.watchlist, WATCH_COMMAND, 20);
    fake_proc_poll(fake, SECOND / 20);

    struct fake_process *child = fake_proc_spawn(fake, 21, "launch");

    child->parent_pid = 20;
    fake_proc_spawn(fake, 22, "grandchild")->parent_pid = 21;
    fake_proc_spawn(fake, 23, "orphan")->parent_pid = FAKE_SELF_PID;
    fake_proc_spawn(fake, 24, "stranger");
    fake_proc_poll(fake, SECOND / 20);
    assert_int_equal(captured->seen.count, 4);
    child->threads[0].name = "camerad";
    fake_proc_poll(fake, SECOND / 20);
    assert_string_equal(captured->seen.items[1]->requested_name, "camerad");
    fake_proc_end(fake, child);
    assert_int_equal(fake_proc_run(fake, 1), 0);
    assert_int_equal(captured->seen.items[1]->samples.count, 2);
    assert_int_equal(fake->model.watchlist.watches.count, 3);
}

static void the_busiest_include_those_that_paused_or_ended(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *brief = fake_proc_spawn(fake, 20, "unsteady");
    struct fake_thread *bursty = fake_proc_spawn(fake, 21, "bursty")->threads;
    struct captured_processes busiest;

    for (int pid = 100; pid < 170; pid++)
        fake_proc_spawn(fake, pid, "idle");
    brief->threads[0].cpu_percent = 100;
    fake->config.capturing = true;
    fake_proc_start(fake);
    for (int i = 0; i < 8; i++) {
        bursty->cpu_percent = i == 3 ? 40 : 0;
        if (i == 5)
            fake_proc_end(fake, brief);
        fake_proc_poll(fake, SECOND / 20);
    }
    fake_proc_frame(fake, SECOND / 20);
    captured_init(&busiest);
    captured_busiest(&fake->model, (struct period){0, fake->model.now}, &busiest);
    assert_int_equal(busiest.seen.count, TARGETS_PER_POLL_LIMIT);
    assert_string_equal(busiest.seen.items[0]->comm, "unsteady");
    assert_int_equal(busiest.seen.items[0]->samples.count, 5);
    assert_close(sample_at(busiest.seen.items[0], 4)->clock_percent, 100, 1e-4);
    for (size_t i = 1; i < 9; i++)
        assert_close(sample_at(busiest.seen.items[1], i)->clock_percent, i == 3 ? 40 : 0, 1e-4);
    assert_close(sample_at(busiest.seen.items[9], 8)->rss_mib, 10, 0);
    captured_free(&busiest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(a_row_has_every_figure_whatever_its_name),
        FAKE_PROC_TEST(the_first_screen_does_not_wait_for_every_process),
        FAKE_PROC_TEST(without_a_cpu_clock_ticks_serve),
        FAKE_PROC_TEST(page_size_and_tick_rate_are_asked_for),
        FAKE_PROC_TEST(daemons_are_named_by_their_module_or_their_manager),
        FAKE_PROC_TEST(an_exit_during_a_read_and_hidden_processes_harm_no_other_row),
        FAKE_PROC_TEST(a_command_line_that_blocks_holds_up_no_other),
        FAKE_PROC_TEST(cores_come_and_go_and_counters_step_back),
        FAKE_PROC_TEST(no_rate_comes_from_a_tiny_interval_or_spans_a_gap),
        FAKE_PROC_TEST(an_idle_process_is_read_only_when_swept_or_on_screen),
        FAKE_PROC_TEST(cheap_reading_agrees_with_a_full_one_under_churn),
        FAKE_PROC_TEST(a_pid_that_is_chosen_rather_than_next_shows_at_once),
        FAKE_PROC_TEST(churn_leaves_nothing_growing),
        FAKE_PROC_TEST(an_opened_process_shows_its_threads_and_memory),
        FAKE_PROC_TEST(a_thread_that_takes_anothers_place_is_counted_in_the_wait),
        FAKE_PROC_TEST(a_thread_leads_to_its_process_and_a_stale_id_to_none),
        FAKE_PROC_TEST(new_kernel_warnings_become_events),
        FAKE_PROC_TEST(captured_processes_follow_reuse_and_failure),
        FAKE_PROC_TEST(a_managers_process_is_sampled_with_its_descendants),
        FAKE_PROC_TEST(a_commands_descendants_are_watched_from_their_first_poll),
        FAKE_PROC_TEST(the_busiest_include_those_that_paused_or_ended),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
