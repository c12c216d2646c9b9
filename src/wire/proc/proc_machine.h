/* The kernel's files about the whole machine. Each parser takes one line, and may refuse it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DEVICE_NAME_SIZE = 32,
    CPU_LINE_TIMES = 8
};

/* `cpuN` in /proc/stat. Guest time, which comes last, is left out: user and nice include it. */
struct cpu_line {
    int id;
    uint64_t ticks[CPU_LINE_TIMES]; /* user, nice, system, idle, iowait, irq, softirq, steal */
};

struct load_line {
    double load[3];
    int last_pid;
    double tasks; /* processes and threads; NaN if not given */
};

struct disk_line {
    char name[DEVICE_NAME_SIZE];
    double requests, milliseconds;
};

struct interface_line {
    char name[DEVICE_NAME_SIZE];
    double packets, drops;
};

struct udp_line {
    uint64_t inode, drops;
    int port;
};

struct interrupt_line {
    int irq;
    bool fired;
    char name[2 * DEVICE_NAME_SIZE];
};

struct kmsg_line {
    int level;     /* 0, an emergency, to 7 */
    uint64_t time; /* microseconds since boot */
    const char *text;
    size_t length;
};

bool cpu_line_parse(const char *line, struct cpu_line *cpu);
bool load_line_parse(const char *line, struct load_line *load);
bool disk_line_parse(const char *line, struct disk_line *disk);
bool interface_line_parse(const char *line, struct interface_line *interface);
bool udp_line_parse(const char *line, struct udp_line *socket);
bool interrupt_line_parse(const char *line, struct interrupt_line *interrupt);
bool kmsg_line_parse(const char *line, struct kmsg_line *record);

/* The share of the last 10 s in which some task waited, in percent; NaN if the text lacks it. */
double pressure_parse(const char *text);
/* The highest number in a list such as "0-3,6"; -1 if it is no list. */
int cpu_list_highest(const char *text);
int cpu_list_count(const char *text);
bool cpu_list_has(const char *text, int core);
