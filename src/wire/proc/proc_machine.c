#include "wire/proc/proc_machine.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "wire/proc/proc_scan.h"

bool cpu_line_parse(const char *line, struct cpu_line *cpu)
{
    *cpu = (struct cpu_line){0};
    if (!text_starts_with(line, "cpu") || line[3] == ' ')
        return false;
    line += 3;
    if (!scan_id(&line, &cpu->id) || !scan_counts(&line, cpu->ticks, 4))
        return false;
    scan_counts(&line, cpu->ticks + 4, CPU_LINE_TIMES - 4);
    return true;
}

bool load_line_parse(const char *line, struct load_line *load)
{
    for (size_t i = 0; i < COUNT_OF(load->load); i++)
        if (!scan_decimal(&line, &load->load[i]))
            return false;

    const char *total = strchr(line, '/');
    int tasks;

    load->tasks = total && scan_id(&(const char *){total + 1}, &tasks) ? (double)tasks : NAN;
    return scan_skip(&line, 1) && scan_id(&line, &load->last_pid);
}

bool disk_line_parse(const char *line, struct disk_line *disk)
{
    uint64_t reads[4], writes[4]; /* requests, merges, sectors, milliseconds */

    if (!scan_skip(&line, 2) || !scan_word(&line, ' ', disk->name, sizeof disk->name) ||
        !scan_counts(&line, reads, 4) || !scan_counts(&line, writes, 4))
        return false;
    disk->requests = (double)reads[0] + (double)writes[0];
    disk->milliseconds = (double)reads[3] + (double)writes[3];
    return true;
}

bool interface_line_parse(const char *line, struct interface_line *interface)
{
    uint64_t in[8], out[5]; /* bytes, packets, errors, drops, overruns, ... */

    if (!scan_word(&line, ':', interface->name, sizeof interface->name) || *line != ':')
        return false;
    line++;
    if (!scan_counts(&line, in, 8) || !scan_counts(&line, out, 5))
        return false;
    interface->packets = (double)in[1] + (double)out[1];
    interface->drops = (double)in[3] + (double)in[4] + (double)out[3] + (double)out[4];
    return true;
}

bool udp_line_parse(const char *line, struct udp_line *socket)
{
    char address[48];

    if (!scan_skip(&line, 1) || !scan_word(&line, ' ', address, sizeof address))
        return false;
    const char *colon = strchr(address, ':');

    socket->port = colon ? (uint16_t)strtoul(colon + 1, NULL, 16) : 0;
    return colon && scan_skip(&line, 7) && scan_count(&line, &socket->inode) &&
           scan_skip(&line, 2) && scan_count(&line, &socket->drops);
}

bool interrupt_line_parse(const char *line, struct interrupt_line *interrupt)
{
    if (!scan_id(&line, &interrupt->irq) || *line != ':')
        return false;
    line++;
    interrupt->fired = false;
    for (uint64_t count; scan_count(&line, &count);)
        interrupt->fired |= count > 0;

    /* The controller's columns vary, but two spaces always come before the handlers. */
    const char *end = line + strcspn(line, "\n");

    while (end > line && end[-1] == ' ')
        end--;
    const char *start = end;

    while (start > line && !(start[-1] == ' ' && (start - 1 == line || start[-2] == ' ')))
        start--;
    snprintf(interrupt->name, sizeof interrupt->name, "%.*s", (int)(end - start), start);
    return true;
}

bool kmsg_line_parse(const char *line, struct kmsg_line *record)
{
    uint64_t fields[3]; /* facility and level, sequence, time */

    if (*line == ' ')
        return false; /* a property of the record before */
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (i > 0 && *line++ != ',')
            return false;
        if (!scan_count(&line, &fields[i]))
            return false;
    }
    line += strcspn(line, ";\n");
    if (*line != ';')
        return false;
    *record =
        (struct kmsg_line){(int)(fields[0] & 7), fields[2], line + 1, strcspn(line + 1, "\n")};
    return true;
}

double pressure_parse(const char *text)
{
    const char *cursor = scan_find(text, "some avg10=");
    double percent;

    return cursor && scan_decimal(&cursor, &percent) ? percent : NAN;
}

static bool next_cpu_range(const char **cursor, int *first, int *last)
{
    if (!scan_id(cursor, first))
        return false;
    *last = *first;
    if (**cursor == '-') {
        ++*cursor;
        scan_id(cursor, last);
    }
    *cursor = **cursor == ',' ? *cursor + 1 : "";
    return true;
}

int cpu_list_highest(const char *text)
{
    int highest = -1;

    for (int first, last; next_cpu_range(&text, &first, &last);)
        highest = last > highest ? last : highest;
    return highest;
}

int cpu_list_count(const char *text)
{
    int64_t count = 0;

    for (int first, last; count < INT_MAX && next_cpu_range(&text, &first, &last);)
        count += last >= first ? (int64_t)last - first + 1 : 0;
    return count < INT_MAX ? (int)count : INT_MAX;
}

bool cpu_list_has(const char *text, int core)
{
    for (int first, last; next_cpu_range(&text, &first, &last);)
        if (core >= first && core <= last)
            return true;
    return false;
}
