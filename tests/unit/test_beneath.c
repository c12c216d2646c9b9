/* Causes beneath a program that need no cgroup limit: descriptors, stops, speed, swap, sockets. */
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../support/fake_proc.h"
#include "../support/support.h"

#define CORE "/sys/devices/system/cpu/cpu0"

static struct fake_process *spawn_busy(struct fake_proc *fake, double cpu_percent)
{
    struct fake_process *process = fake_proc_spawn(fake, 20, "camera");

    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 20);
    process->threads[0].cpu_percent = cpu_percent;
    return process;
}

static const struct finding_row *only_finding(const struct fake_proc *fake, enum finding_kind kind)
{
    assert_int_equal(fake->frame->findings.count, 1);
    return fake_proc_finding(fake, kind, "camera");
}

static void link_descriptor(struct fake_proc *fake, int fd, const char *target)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/20/fd/%d", fd);
    assert_int_equal(symlink(target, fake_proc_path(fake, path)), 0);
}

static void descriptors_are_forecast_and_then_run_out(void **state)
{
    struct fake_proc *fake = *state;
    int held = 0;

    spawn_busy(fake, 5);
    fake_proc_write(fake, "/proc/20/limits", "Max open files            80        4096   files\n");
    while (held < 10)
        link_descriptor(fake, held++, "anon_inode:[eventfd]");
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 10), 0);
    while (held < 80) {
        link_descriptor(fake, held++, "anon_inode:[eventfd]");
        fake_proc_frame(fake, SECOND / 2);
        if (held == 40)
            assert_string_equal(only_finding(fake, FINDING_AT_LIMIT)->text,
                                "camera is running out of descriptors: 40 of 80, growing by 2.0 a "
                                "second, so the limit is reached in about 20 s");
        if (held == 50)
            assert_true(only_finding(fake, FINDING_AT_LIMIT)->is_background);
    }
    assert_contains(only_finding(fake, FINDING_AT_LIMIT)->text, "run out of descriptors: 80 of 80");
    assert_false(only_finding(fake, FINDING_AT_LIMIT)->is_background);
}

/* The loop is awake 20 times a second, as it is for a bus or a pipeline. */
static void stop_in_bursts(struct fake_proc *fake, struct fake_thread *thread, int stopped_of_20)
{
    for (int step = 0; step < 6 * 20; step++) {
        thread->state = step % 20 >= 5 && step % 20 < 5 + stopped_of_20 ? 'T' : 'S';
        if (step % 20 == 19)
            fake_proc_frame(fake, SECOND / 20);
        else
            fake_proc_poll(fake, SECOND / 20);
        fake->source->ops->wake(fake->source, &fake->model, NULL);
    }
}

static void stops_between_the_frames_are_counted(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_busy(fake, 10)->threads;

    fake_proc_start(fake);
    stop_in_bursts(fake, thread, 0);
    assert_int_equal(fake->frame->findings.count, 0);
    stop_in_bursts(fake, thread, 4);
    assert_contains(only_finding(fake, FINDING_BLOCKED)->text, "in bursts, by a signal");
    assert_close(fake_proc_row(fake, 20)->detail->stopped_percent, 20, 7);
    fake_proc_run(fake, 10);
    assert_int_equal(fake_proc_run(fake, 1), 0);
}

static void a_debuggers_stop_and_a_frozen_group_are_stops(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_busy(fake, 0)->threads;

    fake_proc_write(fake, "/proc/20/cgroup", "0::/camera.service\n");
    thread->state = 't';
    fake_proc_start(fake);
    fake_proc_run(fake, 1);
    assert_contains(only_finding(fake, FINDING_BLOCKED)->text, "is stopped by a debugger");
    thread->state = 'S';
    fake_proc_run(fake, 10);
    assert_int_equal(fake_proc_run(fake, 1), 0);
    fake_proc_write(fake, "/sys/fs/cgroup/camera.service/cgroup.events", "populated 1\nfrozen 1\n");
    fake_proc_run(fake, 1);
    assert_string_equal(only_finding(fake, FINDING_BLOCKED)->text,
                        "camera (pid 20) is stopped by the freezer of camera.service");
}

static void set_speed(struct fake_proc *fake, int cap_mhz, int mhz)
{
    fake_proc_write(fake, CORE "/cpufreq/cpuinfo_max_freq", "2400000\n");
    fake_proc_write(fake, CORE "/cpufreq/scaling_max_freq", "%d000\n", cap_mhz);
    fake_proc_write(fake, CORE "/cpufreq/scaling_cur_freq", "%d000\n", mhz);
}

static void a_capped_core_matters_only_to_a_busy_thread_on_it(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_busy(fake, 98)->threads;

    set_speed(fake, 2400, 1900);
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 4), 0);
    set_speed(fake, 600, 600);
    thread->core = 1;
    assert_int_equal(fake_proc_run(fake, 4), 0);
    thread->core = 0;
    thread->cpu_percent = 10;
    assert_int_equal(fake_proc_run(fake, 4), 0);
    thread->cpu_percent = 50;
    fake_proc_run(fake, 3);
    assert_true(only_finding(fake, FINDING_THROTTLED)->is_background);
    thread->cpu_percent = 98;
    fake_proc_run(fake, 2);
    assert_string_equal(only_finding(fake, FINDING_THROTTLED)->text,
                        "camera computes 98% of the time on core 0, which has its frequency capped "
                        "at 600 of 2400 MHz");
    assert_false(only_finding(fake, FINDING_THROTTLED)->is_background);
    set_speed(fake, 2400, 800);
    fake_proc_run(fake, 3);
    assert_contains(only_finding(fake, FINDING_THROTTLED)->text, "low frequency, at 800 of 2400");
}

static void only_fresh_thermal_throttling_counts(void **state)
{
    struct fake_proc *fake = *state;

    spawn_busy(fake, 98);
    fake_proc_write(fake, CORE "/thermal_throttle/core_throttle_count", "5000\n");
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 4), 0);
    for (int t = 1; t <= 3; t++) {
        fake_proc_write(fake, CORE "/thermal_throttle/core_throttle_count", "%d\n", 5000 + 30 * t);
        fake_proc_run(fake, 1);
    }
    assert_contains(only_finding(fake, FINDING_THROTTLED)->text,
                    "on core 0, which is under thermal throttling (30 times a second)");
}

static void run_swapping(struct fake_proc *fake, int pages_per_second)
{
    static int pages;

    for (int t = 0; t < 4; t++) {
        fake_proc_write(fake, "/proc/vmstat", "pswpin %d\n", pages += pages_per_second);
        fake_proc_run(fake, 1);
    }
}

static void faults_are_put_down_to_swap_only_if_pages_come_from_there(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_busy(fake, 10);

    process->swap_mib = 300;
    fake_proc_start(fake);
    run_swapping(fake, 900);
    assert_int_equal(fake->frame->findings.count, 0);
    process->major_faults_per_second = 200;
    run_swapping(fake, 0);
    assert_int_equal(fake->frame->findings.count, 0);
    run_swapping(fake, 900);
    assert_contains(only_finding(fake, FINDING_AT_LIMIT)->text,
                    "camera is swapping: 200 major faults a second, with 300 MiB of it in swap");
}

/* Four frames a second, in one of which the kernel counts the whole second. */
static size_t run_tickless(struct fake_proc *fake, struct fake_thread *thread, int seconds)
{
    size_t findings = 0;

    for (int frame = 1; frame <= 4 * seconds; frame++) {
        thread->ran_seconds += frame % 4 == 0;
        fake_proc_frame(fake, SECOND / 4);
        findings += fake->frame->findings.count;
        assert_false(fake_proc_row(fake, 20)->wait_percent > 0);
    }
    return findings;
}

static void a_thread_alone_on_a_tickless_core_is_not_starved_until_it_is(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_busy(fake, 0)->threads;

    fake_proc_write(fake, "/sys/devices/system/cpu/nohz_full", "0\n");
    thread->state = 'R';
    thread->waited_seconds = 5;
    fake_proc_start(fake);
    assert_int_equal(run_tickless(fake, thread, 5), 0);
    fake_proc_frame(fake, SECOND / 4);
    assert_close(fake_proc_row(fake, 20)->cpu_percent, 100, 1);
    fake_proc_run(fake, 2);
    assert_contains(only_finding(fake, FINDING_CPU_CONTENTION)->text, "100% of the time");
}

static void so_is_one_that_has_never_waited_where_the_cores_are_not_listed(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_busy(fake, 0)->threads;

    thread->state = 'R';
    thread->ran_seconds = 60;
    fake_proc_start(fake);
    assert_int_equal(run_tickless(fake, thread, 5), 0);
}

static void datagrams_are_counted_in_the_processs_own_network(void **state)
{
    struct fake_proc *fake = *state;

    spawn_busy(fake, 5);
    link_descriptor(fake, 3, "socket:[777]");
    fake_proc_write(fake, "/proc/net/udp", "  sl  local_address\n");
    for (int t = 0; t < 3; t++) {
        FILE *table = fopen(fake_proc_path(fake, "/proc/20/net/udp"), "w");

        assert_non_null(table);
        fprintf(table, "  sl\n 1: 00000000:1CF2 00000000:0000 07 0:0 00:0 0 0 0 777 2 0 %d\n",
                9000 + 40 * t);
        fclose(table);
        if (t == 0)
            fake_proc_start(fake);
        else
            fake_proc_run(fake, 1);
    }
    assert_contains(only_finding(fake, FINDING_PACKET_DROPS)->text,
                    "loses 40 UDP datagrams a second at port 7410 (80 so far)");
}

static void a_blocked_write_names_its_file_and_disk(void **state)
{
    struct fake_proc *fake = *state;

    spawn_busy(fake, 5)->threads[0].blocked_percent = 70;
    link_descriptor(fake, 4, "/data/video.hevc");
    fake_proc_write(fake, "/proc/20/task/20/syscall", "%d 0x4 0x0 0x0 0x0 0x0 0x0 0x1 0x1\n",
                    SYS_fdatasync);
    fake_proc_write(fake, "/proc/20/fdinfo/4", "flags:\t01\nmnt_id:\t31\n");
    fake_proc_write(fake, "/proc/20/mountinfo", "31 1 8:1 / /data rw - ext4 /dev/sda1 rw\n");
    fake_proc_start(fake);
    fake_proc_run(fake, 4);
    assert_contains(only_finding(fake, FINDING_BLOCKED)->text,
                    "waiting for the disk sda1 (/data/video.hevc)");
}

static void only_a_bad_end_is_a_fault(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *good = spawn_busy(fake, 5), *bad = fake_proc_spawn(fake, 21, "decoder");

    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 21);
    fake_proc_start(fake);
    good->threads[0].state = bad->threads[0].state = 'Z';
    bad->exit_status = SIGSEGV;
    fake_proc_run(fake, 1);
    assert_string_equal(fake->frame->findings.items[0].text,
                        "decoder (pid 21) has ended: killed by signal 11, SIGSEGV");
    assert_false(fake->frame->findings.items[0].is_background);
    assert_contains(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "camera")->text, "exit code 0");
    assert_true(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "camera")->is_background);
}

static void a_group_that_cannot_be_reached_is_not_checked(void **state)
{
    struct fake_proc *fake = *state;
    bool is_said = false;

    spawn_busy(fake, 5);
    fake_proc_write(fake, "/proc/20/cgroup", "0::/../../other.scope\n");
    fake_proc_start(fake);
    for (size_t i = 0; i < fake->frame->unchecked.count; i++)
        is_said |= strstr(fake->frame->unchecked.items[i].what, "CPU quota") != NULL;
    assert_true(is_said);
    assert_int_equal(fake->frame->groups.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(descriptors_are_forecast_and_then_run_out),
        FAKE_PROC_TEST(stops_between_the_frames_are_counted),
        FAKE_PROC_TEST(a_debuggers_stop_and_a_frozen_group_are_stops),
        FAKE_PROC_TEST(a_capped_core_matters_only_to_a_busy_thread_on_it),
        FAKE_PROC_TEST(only_fresh_thermal_throttling_counts),
        FAKE_PROC_TEST(faults_are_put_down_to_swap_only_if_pages_come_from_there),
        FAKE_PROC_TEST(a_thread_alone_on_a_tickless_core_is_not_starved_until_it_is),
        FAKE_PROC_TEST(so_is_one_that_has_never_waited_where_the_cores_are_not_listed),
        FAKE_PROC_TEST(datagrams_are_counted_in_the_processs_own_network),
        FAKE_PROC_TEST(a_blocked_write_names_its_file_and_disk),
        FAKE_PROC_TEST(only_a_bad_end_is_a_fault),
        FAKE_PROC_TEST(a_group_that_cannot_be_reached_is_not_checked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
