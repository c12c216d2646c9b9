/* What the screen leaves unread on a crowded machine, against a source that reads everything. */
#include <stdio.h>

#include "../support/fake_proc.h"
#include "../support/support.h"
#include "base/text.h"
#include "source/proc/proc.h"

#define TOP "/sys/fs/cgroup"

enum {
    FIRST_PID = 100,
    PROCESSES = 280,
    WAKERS = 80,
    SHOWN = 12,
    FRAMES = 90,
    PID_LIMIT = FIRST_PID + PROCESSES + FRAMES + 1,
};

enum layout {
    HOST_V1,
    HOST_V2, /* one process in ten is in the root, which has no exact total */
    CONTAINER,
    NO_CGROUPS,
};

struct rig {
    struct cpu_clock counted;
    size_t clocks_read;
    struct fake_proc *fake;
    enum layout layout;
    bool is_by_cpu; /* else by RSS */

    struct model full;
    struct source *reader; /* to which every process is on screen */
    double used_seconds;
    int frame;
    int due[PID_LIMIT];  /* the frame by which a process's last change must have been read */
    bool ran[PID_LIMIT]; /* to make that change */
};

static bool read_counted(const struct cpu_clock *clock, int pid, nanos *cpu_time)
{
    struct rig *rig = (struct rig *)clock;

    rig->clocks_read++;
    return rig->fake->cpu_clock.read(&rig->fake->cpu_clock, pid, cpu_time);
}

static bool is_in_root(const struct rig *rig, int pid)
{
    return rig->layout == HOST_V2 && pid % 10 == 3;
}

static void write_totals(struct rig *rig)
{
    struct fake_proc *fake = rig->fake;
    struct strbuf in_root = {0};
    int tasks = 0;

    for (const struct fake_process *p = fake->processes; p < fake->processes + FAKE_PROCESS_LIMIT;
         p++) {
        tasks += p->pid != 0;
        if (is_in_root(rig, p->pid))
            strbuf_format(&in_root, "%d\n", p->pid);
        else if (p->pid)
            rig->used_seconds += p->threads[0].cpu_percent / 100;
    }
    if (rig->layout == HOST_V1)
        fake_proc_write(fake, TOP "/cpuacct/cpuacct.usage", "%.0f\n", rig->used_seconds * 1e9);
    for (int half = 0; rig->layout == HOST_V2 && half < 2; half++)
        fake_proc_write(fake, half ? TOP "/user.slice/cpu.stat" : TOP "/init.scope/cpu.stat",
                        "usage_usec %.0f\n", rig->used_seconds * 1e6 / 2);
    if (rig->layout == HOST_V2)
        fake_proc_write(fake, TOP "/cgroup.procs", "%s", strbuf_text(&in_root));
    if (rig->layout == CONTAINER) {
        fake_proc_write(fake, TOP "/cpu.stat", "usage_usec %.0f\n", rig->used_seconds * 1e6);
        fake_proc_write(fake, TOP "/pids.current", "%d\n", tasks);
        fake_proc_write(fake, TOP "/cgroup.events", "populated 1\n");
    }
    strbuf_free(&in_root);
}

static int compare_rows(const void *left, const void *right, void *any)
{
    const struct process_row *a = left, *b = right;
    const bool is_by_cpu = ((const struct rig *)any)->is_by_cpu;
    const double more = is_by_cpu ? b->cpu_percent - a->cpu_percent : b->rss_mib - a->rss_mib;

    return more > 0 ? 1 : more < 0 ? -1 : a->pid - b->pid;
}

static bool was_visible(const struct attention *attention, int pid)
{
    for (size_t i = 0; i < attention->visible_pids.count; i++)
        if (attention->visible_pids.items[i] == pid)
            return true;
    return false;
}

static void check_row(const struct rig *rig, const struct process_row *row, bool is_shown)
{
    const struct attention *attention = &rig->fake->model.attention;
    const struct process *truth = process_find(&rig->full, row->pid);

    assert_non_null(truth);
    assert_close(row->cpu_percent, truth->row.cpu_percent, 0.999);
    if (rig->frame >= rig->due[row->pid] || truth->row.cpu_percent > 1 ||
        was_visible(attention, row->pid) ||
        (rig->ran[row->pid] &&
         (attention->is_recorded || (is_shown && rig->is_by_cpu && row->cpu_percent > 0)))) {
        assert_close(row->rss_mib, truth->row.rss_mib, 0);
        assert_string_equal(row->name, truth->row.name);
        assert_string_equal(row->state, truth->row.state);
    }
}

/* As the screen does: the rows are put in order, and the first are marked for the next frame. */
static void draw(struct rig *rig)
{
    const struct frame *frame = rig->fake->frame;
    struct attention *attention = &rig->fake->model.attention;
    struct process_row rows[FAKE_PROCESS_LIMIT];

    assert_int_equal(frame->processes.count, rig->full.processes.count);
    memcpy(rows, frame->processes.items, frame->processes.count * sizeof *rows);
    qsort_r(rows, frame->processes.count, sizeof *rows, compare_rows, rig);
    for (size_t i = 0; i < frame->processes.count; i++)
        check_row(rig, &rows[i], i < SHOWN);
    attention->is_partial = true;
    attention->busiest = rig->is_by_cpu ? SHOWN : 0;
    attention->visible_pids.count = 0;
    for (size_t i = 0; i < SHOWN; i++)
        *array_push(&attention->visible_pids) = rows[i].pid;
}

static void step(struct rig *rig)
{
    struct fake_proc *fake = rig->fake;

    if (rig->layout == CONTAINER) {
        fake->forks += 40;
        fake->foreign_tasks += rig->frame % 3;
    }
    write_totals(rig);
    fake_proc_frame(fake, SECOND);
    model_set_time(&rig->full, &fake->clock.clock);
    rig->reader->ops->frame(rig->reader, &rig->full);
    rig->frame++;
    draw(rig);
}

static void place_first_process(struct rig *rig)
{
    if (rig->layout == NO_CGROUPS)
        return;
    fake_proc_write(rig->fake, "/proc/self/mountinfo", "30 24 0:26 / " TOP "%s\n",
                    rig->layout == HOST_V1 ? "/cpuacct rw - cgroup cgroup rw,cpuacct"
                                           : " rw - cgroup2 cgroup2 rw");
    fake_proc_write(rig->fake, "/proc/1/cgroup", "%s\n",
                    rig->layout == HOST_V1   ? "3:cpuacct:/"
                    : rig->layout == HOST_V2 ? "0::/init.scope"
                                             : "0::/");
}

static struct rig *rig_start(struct fake_proc *fake, enum layout layout, bool is_by_cpu)
{
    struct rig *rig = xcalloc(1, sizeof *rig);
    struct error error;

    *rig = (struct rig){{read_counted}, .fake = fake, layout, is_by_cpu};
    place_first_process(rig);
    for (int i = 0; i < PROCESSES; i++)
        fake_proc_spawn(fake, FIRST_PID + i, "old")->threads[0].cpu_percent =
            i < WAKERS ? 0.002 + 1e-5 * i : 0;
    model_init(&rig->full, &fake->clock.clock, 10 * SECOND);
    assert_true(proc_source.open(&fake->config, &rig->full, &rig->reader, &error));
    for (int pid = 1; pid < PID_LIMIT; pid++)
        *array_push(&rig->full.attention.visible_pids) = pid;
    fake->config.cpu_clock = &rig->counted;
    fake_proc_start(fake);
    rig->reader->ops->frame(rig->reader, &rig->full);
    for (int i = 0; i < 4; i++)
        step(rig);
    return rig;
}

static void rig_end(struct rig *rig)
{
    rig->reader->ops->close(rig->reader);
    model_free(&rig->full);
    free(rig);
}

/* In the order of CPU nothing can bring a row into view but its CPU, so its files can wait. */
static void note_change(struct rig *rig, int pid, bool ran)
{
    rig->ran[pid] = ran;
    rig->due[pid] = rig->frame + (ran && !rig->is_by_cpu ? 5 : 30);
}

/* One thing happens to one process in each frame. */
static void disturb(struct rig *rig, uint64_t *seed)
{
    struct fake_process *process = &rig->fake->processes[1 + random_below(seed, PROCESSES)];
    struct fake_thread *thread = &process->threads[0];
    const double usual = thread->cpu_percent;
    const size_t kind = process->pid && thread->state == 'S' ? random_below(seed, 7) : 0;

    if (kind == 0) {
        fake_proc_spawn(rig->fake, rig->fake->last_pid + 1, "new");
    } else if (kind == 1) {
        fake_proc_end(rig->fake, process);
        if (random_below(seed, 2))
            fake_proc_spawn(rig->fake, rig->fake->last_pid + 1, "in its place");
    } else if (kind == 2) {
        process->rss_mib /= 2;
        note_change(rig, process->pid, false);
    } else {
        thread->cpu_percent = kind == 3 ? 1.02 : 0.001 + 0.6 * pow(random_fraction(seed), 4);
        thread->name = kind == 4 ? "renamed" : thread->name;
        thread->state = kind == 5 ? 'T' : 'S';
        process->rss_mib += 1 + (double)random_below(seed, 50);
        note_change(rig, process->pid, true);
    }
    step(rig);
    thread->cpu_percent = kind >= 3 ? usual * (kind != 5) : thread->cpu_percent;
}

static void check_layout(struct fake_proc *fake, enum layout layout, bool is_by_cpu)
{
    struct rig *rig = rig_start(fake, layout, is_by_cpu);
    uint64_t seed = layout;

    /* While all is calm the idle ones take turns, wherever there is a total to vouch for them. */
    rig->clocks_read = 0;
    step(rig);
    assert_true(fake->model.processes_lag);
    assert_int_equal(rig->clocks_read < PROCESSES * 2 / 3, layout != NO_CGROUPS);

    while (rig->frame < FRAMES)
        disturb(rig, &seed);
    fake->model.attention.is_recorded = true;
    step(rig);
    assert_false(fake->model.processes_lag);
    rig_end(rig);
}

static void a_host_with_version_1_is_fresh_in_the_order_of_cpu(void **state)
{
    check_layout(*state, HOST_V1, true);
}

static void a_host_with_version_2_is_fresh_in_the_order_of_rss(void **state)
{
    check_layout(*state, HOST_V2, false);
}

static void a_container_on_a_busy_host_is_fresh(void **state)
{
    check_layout(*state, CONTAINER, false);
}

static void without_a_total_every_clock_is_read(void **state)
{
    check_layout(*state, NO_CGROUPS, true);
}

static void any_burst_and_any_exit_shows_in_the_next_frame(void **state)
{
    struct rig *rig = rig_start(*state, HOST_V2, true);

    for (int i = PROCESSES - 20; i < PROCESSES; i++) {
        struct fake_process *process = &rig->fake->processes[i];

        process->threads[0].cpu_percent = 1.02;
        step(rig);
        assert_close(fake_proc_row(rig->fake, process->pid)->cpu_percent, 1.02, 0.001);
        process->threads[0].cpu_percent = 0;
        fake_proc_end(rig->fake, process - 21);
        step(rig);
        step(rig);
        fake_proc_spawn(rig->fake, rig->fake->last_pid + 1, "new");
    }
    rig_end(rig);
}

static void what_comes_from_files_is_a_mean_over_their_lag(void **state)
{
    struct rig *rig = rig_start(*state, HOST_V1, false);
    struct fake_process *process = &rig->fake->processes[WAKERS / 2];

    process->threads[0].wait_percent = 0.5;
    process->children_cpu_percent = 40;
    for (int i = 0; i < 10; i++) {
        step(rig);
        assert_true(fake_proc_row(rig->fake, process->pid)->children_cpu_percent < 40.01);
    }
    assert_close(fake_proc_row(rig->fake, process->pid)->wait_percent, 0.5, 0.001);
    assert_close(fake_proc_row(rig->fake, process->pid)->children_cpu_percent, 40, 0.01);
    rig_end(rig);
}

static void a_pinned_process_that_waits_is_found_though_it_is_not_shown(void **state)
{
    struct rig *rig = rig_start(*state, HOST_V1, true);
    struct fake_process *process = &rig->fake->processes[WAKERS / 2];

    process->threads[0].affinity = "1";
    process->threads[0].wait_percent = 90;
    for (int i = 0; i < 5; i++)
        step(rig);
    assert_non_null(process_find(&rig->fake->model, process->pid)->inspection);
    rig_end(rig);
}

static void another_order_has_all_files_read_at_once(void **state)
{
    struct rig *rig = rig_start(*state, HOST_V1, true);

    for (int i = 1; i <= WAKERS; i++) {
        rig->fake->processes[i].rss_mib += i;
        note_change(rig, rig->fake->processes[i].pid, true);
    }
    step(rig);
    rig->is_by_cpu = false;
    rig->fake->model.attention.busiest = 0;
    memset(rig->due, 0, sizeof rig->due);
    step(rig);
    rig_end(rig);
}

enum {
    WATCHED = 130 /* of four threads each, which is more than are all read in each frame */
};

static const struct thread_row *thread_row(const struct fake_proc *fake, int pid, size_t index)
{
    return &fake_proc_row(fake, pid)->detail->threads.items[index];
}

static void watch_many_threads(struct fake_proc *fake)
{
    for (int pid = FIRST_PID; pid < FIRST_PID + WATCHED * FAKE_THREAD_LIMIT;
         pid += FAKE_THREAD_LIMIT) {
        struct fake_process *process = fake_proc_spawn(fake, pid, "server");

        for (int i = 1; i < FAKE_THREAD_LIMIT; i++)
            fake_proc_add_thread(process, pid + i, "worker")->cpu_percent = 0.1;
        process->write_bytes_per_second = 1000;
        watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, pid);
    }
    fake_proc_start(fake);
    fake->model.attention.is_partial = true;
    fake_proc_run(fake, 3);
}

static void quiet_threads_take_turns_until_one_works_waits_or_ends(void **state)
{
    struct fake_proc *fake = *state;

    watch_many_threads(fake);
    assert_true(fake->model.processes_lag);
    /* Of two neighbours, only one has its turn in any frame. */
    for (size_t i = 1; i <= 2; i++) {
        fake->processes[i].threads[i].cpu_percent = 30;
        fake->processes[2 + i].threads[i].wait_percent = 40;
    }
    fake->processes[7].threads[3].tid = 0;
    remove(fake_proc_path(fake, "/proc/124/task/127/stat"));
    remove(fake_proc_path(fake, "/proc/124/task/127/schedstat"));
    fake_proc_run(fake, 1);
    for (size_t i = 1; i <= 2; i++)
        assert_close(thread_row(fake, fake->processes[i].pid, i)->cpu_percent, 30, 0.01);
    assert_int_equal(fake_proc_row(fake, 124)->detail->threads.count, 3);
    fake_proc_run(fake, 2);
    for (size_t i = 1; i <= 2; i++)
        assert_close(thread_row(fake, fake->processes[2 + i].pid, i)->wait_percent, 40, 0.01);
    assert_close(thread_row(fake, fake->processes[9].pid, 1)->cpu_percent, 0.1, 0.001);
    assert_close(fake_proc_row(fake, fake->processes[9].pid)->detail->write_bytes_per_second, 1000,
                 0.01);

    fake->model.attention.is_recorded = true;
    fake_proc_run(fake, 1);
    assert_false(fake->model.processes_lag);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(a_host_with_version_1_is_fresh_in_the_order_of_cpu),
        FAKE_PROC_TEST(a_host_with_version_2_is_fresh_in_the_order_of_rss),
        FAKE_PROC_TEST(a_container_on_a_busy_host_is_fresh),
        FAKE_PROC_TEST(without_a_total_every_clock_is_read),
        FAKE_PROC_TEST(any_burst_and_any_exit_shows_in_the_next_frame),
        FAKE_PROC_TEST(what_comes_from_files_is_a_mean_over_their_lag),
        FAKE_PROC_TEST(a_pinned_process_that_waits_is_found_though_it_is_not_shown),
        FAKE_PROC_TEST(another_order_has_all_files_read_at_once),
        FAKE_PROC_TEST(quiet_threads_take_turns_until_one_works_waits_or_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
