/*
 * usage: floor HZ [clocks]
 *
 * The least that a monitor can cost: it only wakes at that rate and, if asked, reads the CPU-time
 * clock of each process that there was at its start.
 */
#include <dirent.h>
#include <stdlib.h>
#include <time.h>

static clockid_t clocks[1 << 16];

static size_t find_clocks(void)
{
    DIR *proc = opendir("/proc");
    size_t count = 0;

    for (const struct dirent *entry; proc && (entry = readdir(proc));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

        if (pid > 0 && count < sizeof clocks / sizeof *clocks &&
            clock_getcpuclockid(pid, &clocks[count]) == 0)
            count++;
    }
    if (proc)
        closedir(proc);
    return count;
}

int main(int argc, char **argv)
{
    const struct timespec period = {0, (long)(999999999 / (argc > 1 ? strtod(argv[1], NULL) : 1))};
    const size_t count = argc > 2 ? find_clocks() : 0;

    while (nanosleep(&period, NULL) == 0) {
        struct timespec time;

        for (size_t i = 0; i < count; i++)
            clock_gettime(clocks[i], &time);
    }
    return 0;
}
