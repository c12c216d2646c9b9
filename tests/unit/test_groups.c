/* Cgroups of both versions, as the kernel's documentation gives their files. */
#include <sched.h>
#include <signal.h>

#include "../support/fake_proc.h"
#include "../support/support.h"
#include "wire/proc/proc_groups.h"

#define V2 "/sys/fs/cgroup"
#define SLICE V2 "/robot.slice"
#define UNIT SLICE "/camera.service"
#define ID "1a2b3c4d5e6f00000000000000000000000000000000000000000000000000ff"
#define MIB (1024.0 * 1024)

static struct fake_process *spawn_in_unit(struct fake_proc *fake)
{
    fake_proc_write(fake, "/proc/self/mountinfo",
                    "30 24 0:26 / " V2 " rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    fake_proc_write(fake, "/proc/20/cgroup", "0::/robot.slice/camera.service\n");
    fake_proc_write(fake, UNIT "/cpu.max", "max 100000\n");
    fake_proc_write(fake, UNIT "/memory.max", "max\n");
    fake_proc_write(fake, UNIT "/memory.events", "low 0\nhigh 0\nmax 0\noom 0\noom_kill 0\n");
    watchlist_add(&fake->model.watchlist, WATCH_EXPLICIT, 20);
    return fake_proc_spawn(fake, 20, "camera");
}

static const struct group_row *group_named(const struct fake_proc *fake, const char *name)
{
    for (size_t i = 0; i < fake->frame->groups.count; i++)
        if (strcmp(fake->frame->groups.items[i].name, name) == 0)
            return &fake->frame->groups.items[i];
    fail_msg("there is no group %s", name);
    return NULL;
}

static const struct finding_row *first_finding(const struct fake_proc *fake, enum finding_kind kind)
{
    assert_true(fake->frame->findings.count > 0);
    assert_string_equal(finding_kind_name(fake->frame->findings.items[0].kind),
                        finding_kind_name(kind));
    return &fake->frame->findings.items[0];
}

/* Ten periods a second, of which `cut` are cut short by 60 ms. */
static void run_under_quota(struct fake_proc *fake, int seconds, int cut)
{
    for (int t = 0; t <= seconds; t++) {
        fake_proc_write(fake, SLICE "/cpu.stat",
                        "usage_usec %d\nnr_periods %d\nnr_throttled %d\nthrottled_usec %d\n",
                        t * 200000, t * 10, t * cut, t * cut * 60000);
        fake_proc_write(fake, UNIT "/cpu.stat", "usage_usec %d\n", t * 200000);
        if (t == 0)
            fake_proc_start(fake);
        else
            fake_proc_run(fake, 1);
    }
}

static void a_parents_quota_is_named_and_no_bystander_is_blamed(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_in_unit(fake)->threads;

    thread->cpu_percent = 20;
    thread->wait_percent = 62;
    fake_proc_spawn(fake, 21, "bystander")->threads[0].cpu_percent = 40;
    fake_proc_write(fake, SLICE "/cpu.max", "20000 100000\n");
    run_under_quota(fake, 6, 10);
    assert_string_equal(
        first_finding(fake, FINDING_THROTTLED)->text,
        "camera is throttled by the CPU quota of cgroup /robot.slice (20 ms in every "
        "100, or 20% of a core): 100% of periods are cut short, and it loses 60% of "
        "its time");
    assert_int_equal(fake->frame->findings.count, 1);
    assert_string_equal(fake_proc_row(fake, 20)->unit, "camera.service");

    const struct group_row *row = group_named(fake, "/robot.slice/camera.service");
    assert_float_equal(row->cpu_percent, 20, 0.01);
    assert_float_equal(row->cpu_limit_percent, 20, 0.01);
    assert_float_equal(row->throttled_percent, 100, 0.01);
    assert_string_equal(row->state, "throttled");
    assert_true(isnan(row->memory_limit_mib));
}

static void a_quota_that_is_not_reached_hides_no_rival(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_in_unit(fake)->threads;

    thread->cpu_percent = 20;
    thread->wait_percent = 62;
    fake_proc_spawn(fake, 21, "hog")->threads[0].cpu_percent = 80;
    fake_proc_write(fake, SLICE "/cpu.max", "90000 100000\n");
    run_under_quota(fake, 4, 0);
    assert_contains(first_finding(fake, FINDING_CPU_CONTENTION)->text, "behind hog");
    assert_int_equal(fake->frame->findings.count, 1);
}

static void version_1_is_read_from_inside_a_container(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_in_unit(fake)->threads;

    fake_proc_write(fake, "/proc/self/mountinfo",
                    "31 30 0:27 /docker/" ID " /cg/a\\040b ro - cgroup cgroup rw,cpu,cpuacct\n");
    fake_proc_write(fake, "/proc/20/cgroup", "4:cpu,cpuacct:/docker/" ID "\n0::/\n");
    fake_proc_write(fake, "/cg/a b/cpu.cfs_quota_us", "50000\n");
    fake_proc_write(fake, "/cg/a b/cpu.cfs_period_us", "100000\n");
    thread->cpu_percent = thread->wait_percent = 50;
    fake_proc_start(fake);
    for (int t = 1; t < 6; t++) {
        fake_proc_write(fake, "/cg/a b/cpu.stat",
                        "nr_periods %d\nnr_throttled %d\nthrottled_time %.0f\n", 10 * t, 10 * t,
                        t * 5e8);
        fake_proc_write(fake, "/cg/a b/cpuacct.usage", "%.0f\n", t * 5e8);
        fake_proc_run(fake, 1);
    }
    assert_contains(first_finding(fake, FINDING_THROTTLED)->text,
                    "quota of docker:1a2b3c4d5e6f (50 ms in every 100");
    assert_float_equal(group_named(fake, "/docker/" ID)->cpu_percent, 50, 0.01);
}

static void a_spent_real_time_budget_is_told_from_a_rival(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_thread *thread = spawn_in_unit(fake)->threads;

    fake_proc_write(fake, "/proc/sys/kernel/sched_rt_runtime_us", "950000\n");
    fake_proc_write(fake, "/proc/sys/kernel/sched_rt_period_us", "1000000\n");
    thread->policy = SCHED_FIFO;
    thread->cpu_percent = 60;
    thread->wait_percent = 5;
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 4), 0);
    thread->cpu_percent = 95;
    fake_proc_run(fake, 6);
    assert_contains(first_finding(fake, FINDING_THROTTLED)->text,
                    "real-time budget of the machine (950 ms in every 1000)");
}

static void hold_memory(struct fake_proc *fake, double held_mib, double cache_mib, int refaults)
{
    fake_proc_write(fake, SLICE "/memory.current", "%.0f\n", (held_mib + cache_mib) * MIB);
    fake_proc_write(fake, SLICE "/memory.stat",
                    "anon %.0f\ninactive_file %.0f\nactive_file 0\nworkingset_refault_anon 0\n"
                    "workingset_refault_file %d\n",
                    held_mib * MIB, cache_mib * MIB, refaults);
}

static void growth_is_forecast_against_the_limit_and_then_the_kill_explains_the_end(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_in_unit(fake);

    fake_proc_write(fake, SLICE "/memory.max", "%.0f\n", 100 * MIB);
    fake_proc_start(fake);
    for (int t = 1; t <= 5; t++) {
        hold_memory(fake, 10 + 8 * t, 5, 0);
        fake_proc_run(fake, 1);
    }
    assert_string_equal(first_finding(fake, FINDING_AT_LIMIT)->text,
                        "camera is running out of memory in cgroup /robot.slice: 50 of 100 MiB, "
                        "growing by 8.0 MiB a second, so the limit is reached in about 6.2 s");
    assert_true(fake->frame->findings.items[0].is_background);
    assert_float_equal(group_named(fake, "/robot.slice/camera.service")->memory_limit_mib, 100, 0);

    fake_proc_write(fake, UNIT "/memory.events", "high 0\nmax 9\noom 1\noom_kill 1\n");
    fake_proc_end(fake, process);
    fake_proc_run(fake, 20);
    assert_string_equal(
        first_finding(fake, FINDING_AT_LIMIT)->text,
        "camera (pid 20) was killed by the kernel's OOM killer: cgroup /robot.slice "
        "reached its memory limit of 100 MiB");
    assert_string_equal(fake_proc_finding(fake, FINDING_PROCESS_DOWN, "camera")->cause, "camera");
}

static void a_kill_by_someone_else_is_not_put_down_to_memory(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_in_unit(fake);

    fake_proc_write(fake, SLICE "/memory.max", "%.0f\n", 100 * MIB);
    fake_proc_write(fake, "/proc/vmstat", "oom_kill 0\n");
    hold_memory(fake, 95, 0, 0);
    fake_proc_start(fake);
    fake_proc_run(fake, 2);
    assert_true(first_finding(fake, FINDING_AT_LIMIT)->is_background);
    fake_proc_write(fake, "/proc/vmstat", "oom_kill 1\n");
    process->threads[0].state = 'Z';
    process->exit_status = SIGKILL;
    fake_proc_run(fake, 1);
    assert_null(first_finding(fake, FINDING_PROCESS_DOWN)->cause);
}

static void a_full_cache_is_no_trouble_until_its_pages_are_needed_again(void **state)
{
    struct fake_proc *fake = *state;
    struct fake_process *process = spawn_in_unit(fake);

    fake_proc_write(fake, SLICE "/memory.max", "%.0f\n", 100 * MIB);
    hold_memory(fake, 20, 79.5, 0);
    process->major_faults_per_second = 300;
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 4), 0);
    for (int t = 1; t <= 3; t++) {
        hold_memory(fake, 20, 79.5, t * 5000);
        fake_proc_run(fake, 1);
    }
    assert_contains(first_finding(fake, FINDING_AT_LIMIT)->text,
                    "evicted by the memory limit of cgroup /robot.slice (100 MiB)");
}

static void a_group_is_held_back_beyond_its_high_mark(void **state)
{
    struct fake_proc *fake = *state;

    spawn_in_unit(fake);
    fake_proc_write(fake, SLICE "/memory.max", "max\n");
    fake_proc_write(fake, SLICE "/memory.high", "%.0f\n", 64 * MIB);
    hold_memory(fake, 70, 0, 0);
    fake_proc_write(fake, SLICE "/memory.events", "high 10\n");
    fake_proc_start(fake);
    fake_proc_write(fake, SLICE "/memory.events", "high 90\n");
    fake_proc_run(fake, 1);
    assert_contains(first_finding(fake, FINDING_AT_LIMIT)->text, "70 of 64 MiB, so the kernel");
    assert_false(fake->frame->findings.items[0].is_background);
}

static void a_refused_fork_is_charged_to_the_parents_limit(void **state)
{
    struct fake_proc *fake = *state;

    spawn_in_unit(fake);
    fake_proc_write(fake, SLICE "/pids.max", "32\n");
    fake_proc_write(fake, SLICE "/pids.current", "12\n");
    fake_proc_write(fake, UNIT "/pids.events", "max 3\n");
    fake_proc_start(fake);
    assert_int_equal(fake_proc_run(fake, 2), 0);
    fake_proc_write(fake, SLICE "/pids.current", "32\n");
    fake_proc_write(fake, UNIT "/pids.events", "max 4\n");
    fake_proc_run(fake, 1);
    assert_string_equal(first_finding(fake, FINDING_AT_LIMIT)->text,
                        "camera has run out of tasks in cgroup /robot.slice: 32 of 32, so new "
                        "threads and processes are refused");
}

static void other_groups_are_read_only_while_all_are_shown(void **state)
{
    struct fake_proc *fake = *state;

    spawn_in_unit(fake);
    fake_proc_spawn(fake, 21, "cron");
    fake_proc_write(fake, "/proc/21/cgroup", "0::/system.slice/cron.service\n");
    fake_proc_write(fake, V2 "/system.slice/cron.service/memory.current", "%.0f\n", 3 * MIB);
    fake_proc_start(fake);
    assert_int_equal(fake->frame->groups.count, 1);
    fake->model.attention.all_groups = true;
    fake_proc_run(fake, 1);
    assert_float_equal(group_named(fake, "/system.slice/cron.service")->memory_mib, 3, 0);
    assert_string_equal(fake_proc_row(fake, 21)->unit, "cron.service");
    fake->model.attention.all_groups = false;
    fake_proc_run(fake, 1);
    assert_int_equal(fake->frame->groups.count, 1);
}

static void paths_name_their_units_and_containers(void **state)
{
    static const char *const cases[][2] = {
        {"/user.slice/user-1000.slice/user@1000.service/app.slice/run.scope", "run.scope"},
        {"/system.slice/docker-" ID ".scope/system.slice/cron.service", "docker:1a2b3c4d5e6f"},
        {"/kubepods.slice/kubepods-pod1.slice/cri-containerd-" ID ".scope", "k8s:1a2b3c4d5e6f"},
        {"/kubepods/burstable/pod7/" ID, "k8s:1a2b3c4d5e6f"},
        {"/machine.slice/libpod-" ID ".scope/container", "podman:1a2b3c4d5e6f"},
        {"/lxc.payload.web/init.scope", "lxc:web"},
        {"/system.slice/a.service/worker", "a.service"},
    };
    char unit[UNIT_SIZE];

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(cgroup_unit(cases[i][0], unit), cases[i][1]);
    assert_null(cgroup_unit("/", unit));
    assert_null(cgroup_unit("/system.slice", unit));
}

static size_t count_forecasts(double (*use)(int second), int seconds)
{
    struct allowance allowance = {0};
    size_t count = 0;

    for (int t = 1; t <= seconds; t++) {
        allowance_report(&allowance, t * SECOND, use(t), 1024, false);
        count += allowance.per_second > 0;
    }
    return count;
}

static double one_a_minute(int second)
{
    return floor(400 + second / 60.0);
}

static double warming_up(int second)
{
    return 800 * (1 - exp(-second / 1.5));
}

static double one_jump(int second)
{
    return second < 100 ? 300 : 800;
}

static double cleaned_up(int second)
{
    return 380 + 60 * ((second + 6) % 8);
}

static void only_growth_that_goes_on_is_forecast(void **state)
{
    (void)state;
    assert_true(count_forecasts(one_a_minute, 8 * 3600) > 3600);
    assert_int_equal(count_forecasts(warming_up, 3600), 0);
    assert_int_equal(count_forecasts(one_jump, 3600), 0);
    assert_int_equal(count_forecasts(cleaned_up, 3600), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FAKE_PROC_TEST(a_parents_quota_is_named_and_no_bystander_is_blamed),
        FAKE_PROC_TEST(a_quota_that_is_not_reached_hides_no_rival),
        FAKE_PROC_TEST(version_1_is_read_from_inside_a_container),
        FAKE_PROC_TEST(a_spent_real_time_budget_is_told_from_a_rival),
        FAKE_PROC_TEST(growth_is_forecast_against_the_limit_and_then_the_kill_explains_the_end),
        FAKE_PROC_TEST(a_kill_by_someone_else_is_not_put_down_to_memory),
        FAKE_PROC_TEST(a_full_cache_is_no_trouble_until_its_pages_are_needed_again),
        FAKE_PROC_TEST(a_group_is_held_back_beyond_its_high_mark),
        FAKE_PROC_TEST(a_refused_fork_is_charged_to_the_parents_limit),
        FAKE_PROC_TEST(other_groups_are_read_only_while_all_are_shown),
        cmocka_unit_test(paths_name_their_units_and_containers),
        cmocka_unit_test(only_growth_that_goes_on_is_forecast),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
