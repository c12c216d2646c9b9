/* Any text as each of the files of /proc. */
/* Seeds: tests/fuzz/seeds/proc.txt */
#include "base/alloc.h"
#include "base/strbuf.h"
#include "support/fuzz.h"
#include "wire/proc/proc_groups.h"
#include "wire/proc/proc_machine.h"
#include "wire/proc/proc_scan.h"
#include "wire/proc/proc_task.h"
#include "wire/proc/proc_wait.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = xcalloc(size + 1, 1);

    memcpy(text, data, size);
    task_stat_parse(text, &(struct task_stat){0});
    task_schedstat_parse(text, &(struct task_schedstat){0});
    cgroup_unit(text, (char[UNIT_SIZE]){0});
    cgroup_limit_parse(text);
    pressure_parse(text);
    wait_from_syscall(text, size % 2 ? CALLS_X86_64 : CALLS_GENERIC);
    wait_from_wchan(text);
    cpu_list_highest(text);
    cpu_list_count(text);
    cpu_list_has(text, 3);
    scan_value(text, "Tgid:");
    for (const char *line = text; line; line = scan_next_line(line)) {
        mount_line_parse(line, &(struct mount_line){0});
        cgroup_line_parse(line, &(struct cgroup_line){0});
        cpu_line_parse(line, &(struct cpu_line){0});
        load_line_parse(line, &(struct load_line){0});
        disk_line_parse(line, &(struct disk_line){0});
        interface_line_parse(line, &(struct interface_line){0});
        udp_line_parse(line, &(struct udp_line){0});
        interrupt_line_parse(line, &(struct interrupt_line){0});
        epoll_target_parse(line, &(struct epoll_target){0});
        kmsg_line_parse(line, &(struct kmsg_line){0});
    }
    task_cmdline_join(text, size);
    free(text);
    return 0;
}
