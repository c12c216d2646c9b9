#include <math.h>

#include "../support/support.h"
#include "wire/proc/proc_groups.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"
#include "wire/proc/proc_task.h"

#define STAT_TAIL                                                                                  \
    " D 7 1 1 0 -1 4194304 101 0 6 0 5000000000 12 0 0 -55 -5 3 0 143017 3133440 413 "             \
    "18446744073709551615 1 2 3 0 0 0 0 0 0 0 0 0 17 5 54 1 8 0 0 4 5 6 7 8 9 10 11\n"

static void any_name_leaves_the_other_fields_in_place(void **state)
{
    static const char alphabet[] = "() \nR1-\xff";
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 500; round++) {
        char name[16] = {0};
        struct task_stat stat;

        for (size_t i = 0, length = random_below(&seed, sizeof name); i < length; i++)
            name[i] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        char *text = xformat("42 (%s)" STAT_TAIL, name);

        assert_true(task_stat_parse(text, &stat));
        assert_string_equal(stat.comm, name);
        assert_true(stat.pid == 42 && stat.state == 'D' && stat.parent_pid == 7);
        assert_true(stat.user_ticks == 5000000000 && stat.system_ticks == 12);
        assert_true(stat.nice == -5 && stat.thread_count == 3 && stat.major_faults == 6);
        assert_true(stat.start_ticks == 143017 && stat.rss_pages == 413 && stat.core == 5);
        assert_true(stat.real_time_priority == 54 && stat.policy == 1);
        assert_true(stat.io_delay_ticks == 8 && stat.exit_status == 11);
        free(text);
    }
}

static void a_short_stat_serves_and_a_cut_or_negative_one_does_not(void **state)
{
    struct task_stat stat;
    struct task_schedstat schedstat;

    (void)state;
    assert_true(task_stat_parse("1 (a) S 0 0 0 0 0 0 0 0 0 0 1 2 0 0 0 0 0 0 3 0 4", &stat));
    assert_true(stat.rss_pages == 4 && stat.core == -1 && stat.policy == -1);
    assert_false(task_stat_parse("1 (a) S 0 0 0 0 0 0 0 0 0 0 1 2 0 0 0 0 0 0 3 0", &stat));
    assert_false(task_stat_parse("1 (a) S 0 0 0 0 0 0 0 0 0 0 -1 2 0 0 0 0 0 0 3 0 4", &stat));
    assert_false(task_stat_parse("1 (a) S 0 0 0 0 0 0 0 0 0 0 1x 2 0 0 0 0 0 0 3 0 4", &stat));
    assert_false(task_stat_parse(NULL, &stat));
    assert_false(task_schedstat_parse("0 0 0\n", &schedstat));
    assert_close(scan_value("A: 99999999999999999999 kB\n", "A:"), NAN, 0);
    assert_int_equal(cpu_list_highest("0-3,12,6\n"), 12);
}

static void parse_every_way(const char *text)
{
    struct task_stat stat;
    struct kmsg_line record;
    struct interrupt_line interrupt;
    struct mount_line mount;
    struct cgroup_line cgroup;
    char unit[UNIT_SIZE];

    if (task_stat_parse(text, &stat))
        assert_true(stat.pid >= 0 && strlen(stat.comm) < COMM_SIZE);
    if (kmsg_line_parse(text, &record))
        assert_true(record.text + record.length <= text + strlen(text));
    if (interrupt_line_parse(text, &interrupt))
        assert_null(strchr(interrupt.name, '\n'));
    if (mount_line_parse(text, &mount))
        assert_true(mount.id >= 0 && mount.type[0] && !strchr(mount.source, ' '));
    if (cgroup_line_parse(text, &cgroup)) {
        assert_true(cgroup.path[0] == '/' && !strchr(cgroup.path, '\n'));
        assert_true(!cgroup_unit(cgroup.path, unit) || !strchr(unit, '/'));
    }
    assert_false(pressure_parse(text) < 0 || cgroup_limit_parse(text) < 0);
    if (cpu_list_has(text, 3))
        assert_true(cpu_list_highest(text) >= 3 && cpu_list_count(text) > 0);
    cpu_line_parse(text, &(struct cpu_line){0});
    load_line_parse(text, &(struct load_line){0});
    disk_line_parse(text, &(struct disk_line){0});
    interface_line_parse(text, &(struct interface_line){0});
    udp_line_parse(text, &(struct udp_line){0});
}

static void damaged_files_are_read_within_their_bounds(void **state)
{
    static const char *const samples[] = {
        ("42 (name)" STAT_TAIL),
        "cpu3 1 2 3 4 5 6 7 8 9 10\n",
        "0.50 1.25 2.00 1/90 4321\n",
        "some avg10=1.25 avg60=0.00\n",
        "   8 0 sda 1 0 8 20 9 0 8 830 0 0 0\n",
        "  eth0:9 1 0 2 0 0 0 0 9 0 0 0 0 0 0 0\n",
        " 1: 0100007F:1CF2 00000000:0000 07 0:0 00:0 0 0 0 777 2 ffff 5\n",
        " 42:  0  9  GICv3 497 Edge      cam isp\n",
        "3,2,1000500000,-;i2c: timed out\n",
        "37 36 0:33 / /sys/fs/a\\040b rw,relatime shared:4 - cgroup cgroup rw,cpu\n",
        "4:cpu,cpuacct:/lxc.payload.a/system.slice/camera.service\n",
        "0-3,6\n",
    };
    uint64_t seed = 2;

    (void)state;
    for (size_t round = 0; round < 12000; round++) {
        struct strbuf text = {0};

        strbuf_add_text(&text, samples[round % COUNT_OF(samples)]);
        random_mutate(&seed, &text);
        char *exact = xstrdup(strbuf_text(&text));

        parse_every_way(exact);
        free(exact);
        strbuf_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_name_leaves_the_other_fields_in_place),
        cmocka_unit_test(a_short_stat_serves_and_a_cut_or_negative_one_does_not),
        cmocka_unit_test(damaged_files_are_read_within_their_bounds),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
