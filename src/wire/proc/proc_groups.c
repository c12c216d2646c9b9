#include "wire/proc/proc_groups.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "base/text.h"
#include "wire/proc/proc_scan.h"

enum {
    CONTAINER_ID_LENGTH = 64,
    SHORT_ID_LENGTH = 12, /* as docker ps shows it */
};

/* Version 1 spells "no limit" as the largest multiple of a page. */
#define UNLIMITED_FROM 4e18

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

/* The kernel writes a blank in a path as a backslash and three octal digits. */
static bool scan_path(const char **cursor, char out[GROUP_PATH_SIZE])
{
    char *to = out;

    if (!scan_word(cursor, ' ', out, GROUP_PATH_SIZE) || strlen(out) == GROUP_PATH_SIZE - 1)
        return false;
    for (const char *from = out; *from; from++) {
        if (*from == '\\' && is_octal(from[1]) && is_octal(from[2]) && is_octal(from[3])) {
            *to++ = (char)((from[1] & 3) << 6 | (from[2] & 7) << 3 | (from[3] & 7));
            from += 3;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return true;
}

bool mount_line_parse(const char *line, struct mount_line *mount)
{
    char word[8];

    if (!scan_id(&line, &mount->id) || !scan_skip(&line, 2) || !scan_path(&line, mount->root) ||
        !scan_path(&line, mount->point) || !scan_word(&line, ' ', word, sizeof word))
        return false;
    mount->is_writable = comma_list_has(word, "rw");
    while (!text_equal(word, "-"))
        if (!scan_word(&line, ' ', word, sizeof word))
            return false;
    return scan_word(&line, ' ', mount->type, sizeof mount->type) &&
           scan_word(&line, ' ', mount->source, sizeof mount->source) &&
           scan_word(&line, ' ', mount->options, sizeof mount->options);
}

bool cgroup_line_parse(const char *line, struct cgroup_line *cgroup)
{
    int hierarchy;

    if (!scan_id(&line, &hierarchy) || *line++ != ':')
        return false;
    scan_word(&line, ':', cgroup->controllers, sizeof cgroup->controllers);
    if (*line++ != ':' || *line != '/')
        return false;
    const size_t length = strcspn(line, "\n");

    snprintf(cgroup->path, sizeof cgroup->path, "%.*s", (int)size_min(length, GROUP_PATH_SIZE),
             line);
    return length < sizeof cgroup->path;
}

bool comma_list_has(const char *list, const char *word)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

const char *path_below(const char *path, const char *folder)
{
    const size_t length = text_equal(folder, "/") ? 0 : strlen(folder);

    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return text_equal(path + length, "/") ? "" : path + length;
}

/* By the first of these words that its path has. */
static const char *runtime_of(const char *path)
{
    static const char *const runtimes[][2] = {
        {"kubepods", "k8s"}, {"libpod", "podman"}, {"docker", "docker"}, {"crio", "crio"}};

    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (strstr(path, runtimes[i][0]))
            return runtimes[i][1];
    return "container";
}

/* Runtimes name a group for the container's id: bare, or as in docker-ID.scope. */
static bool name_container(const char *path, const char *part, char out[UNIT_SIZE])
{
    const char *id = strrchr(part, '-') ? strrchr(part, '-') + 1 : part;

    if (text_starts_with(part, "lxc.payload."))
        return snprintf(out, UNIT_SIZE, "lxc:%.100s", part + strlen("lxc.payload.")) > 0;
    if (strspn(id, "0123456789abcdef") != CONTAINER_ID_LENGTH || strstr(part, "conmon"))
        return false;
    return snprintf(out, UNIT_SIZE, "%s:%.*s", runtime_of(path), SHORT_ID_LENGTH, id) > 0;
}

const char *cgroup_unit(const char *path, char out[UNIT_SIZE])
{
    char part[UNIT_SIZE];

    out[0] = '\0';
    for (const char *cursor = path; *cursor == '/'; cursor += strcspn(cursor, "/")) {
        cursor++;
        snprintf(part, sizeof part, "%.*s", (int)size_min(strcspn(cursor, "/"), UNIT_SIZE), cursor);
        if (name_container(path, part, out))
            break;
        if (text_ends_with(part, ".service") || text_ends_with(part, ".scope"))
            text_copy(out, UNIT_SIZE, part);
    }
    return out[0] ? out : NULL;
}

double cgroup_limit_parse(const char *text)
{
    uint64_t value;

    if (text && (text_starts_with(text, "max") || text_starts_with(text, "-1")))
        return INFINITY;
    if (!text || !scan_count(&text, &value))
        return NAN;
    return (double)value >= UNLIMITED_FROM ? INFINITY : (double)value;
}
