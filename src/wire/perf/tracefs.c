#include "wire/perf/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/alloc.h"
#include "wire/proc/proc_scan.h"

#define MOUNT_POINT "/sys/kernel/tracing"

enum {
    FORMAT_LIMIT = 4096 /* the fields come first; what is cut off is how to print them */
};

static int open_mount_point(void)
{
    return open(MOUNT_POINT, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Mount namespaces belong to threads, so only this one leaves the system's. */
static void *mount_privately(void *result)
{
    int *descriptor = result;

    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tracefs", MOUNT_POINT, "tracefs", 0, NULL) != 0 ||
        (*descriptor = open_mount_point()) < 0)
        *descriptor = -errno;
    return NULL;
}

int tracefs_open(void)
{
    pthread_t thread;
    int result;

    if (access(MOUNT_POINT "/events", X_OK) == 0)
        return open_mount_point();

    const int refusal = pthread_create(&thread, NULL, mount_privately, &result);
    if (refusal)
        result = -refusal;
    else
        pthread_join(thread, NULL);
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

char *tracefs_read_format(int tracefs, const char *event)
{
    char path[128], text[FORMAT_LIMIT];

    snprintf(path, sizeof path, "events/%s/format", event);
    const int file = openat(tracefs, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;

    const ssize_t length = read(file, text, sizeof text);
    close(file);
    return xstrndup(text, length > 0 ? (size_t)length : 0);
}

int tracepoint_id(const char *format)
{
    const char *cursor = scan_find(format, "ID:");
    int id;

    return cursor && scan_id(&cursor, &id) ? id : -1;
}

static int number_after(const char *line, const char *key)
{
    const char *cursor = memmem(line, strcspn(line, "\n"), key, strlen(key));
    int number;

    if (!cursor)
        return -1;
    cursor += strlen(key);
    return scan_id(&cursor, &number) ? number : -1;
}

/* A line reads "field:char prev_comm[16]; offset:8; size:16; signed:0;". */
static bool declares(const char *line, const char *field)
{
    const size_t end = strcspn(line, "[;\n"), length = strlen(field);

    return end > length && line[end - length - 1] == ' ' &&
           memcmp(line + end - length, field, length) == 0;
}

int tracepoint_offset(const char *format, const char *field, size_t size)
{
    for (const char *line = format; line; line = scan_next_line(line))
        if (declares(line, field))
            return number_after(line, "size:") >= (int)size ? number_after(line, "offset:") : -1;
    return -1;
}
