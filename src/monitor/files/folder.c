#include "monitor/files/folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"
#include "monitor/files/folder_time.h"

#define ROW struct folder_row
static const struct column columns[] = {
    {DATA_COLUMN("time", TIME, time, "when it was recorded")},
    {COLUMN("localTime", "TIME", TEXT, local_time, 19, 0, "when it was recorded, in local time")},
    {COLUMN("timeSource", "BY", TEXT, time_source, 7, 4,
            "where that time comes from: the content, or the file's mtime")},
    {COLUMN("kind", "KIND", TEXT, kind_name, 7, 1, "what it is, by its content"), .widest = 10},
    {COLUMN("bytes", "SIZE", BYTES, bytes, 5, 2, "its size on disk")},
    {COLUMN("compression", "ZIP", TEXT, compression, 5, 3, "how it is compressed")},
    {COLUMN("name", "NAME", PATH, name, 34, 0, "the file"), .widest = 255, .identity = true},
    {DATA_COLUMN("path", PATH, path, "the same with its folder")},
};

const struct table folder_table = {TABLE("files", "Files", columns)};

struct folder_scan {
    DIR *stream;
    char *dir;
    size_t seen;
};

struct folder_scan *folder_scan_open(const char *dir, struct error *error)
{
    DIR *stream = opendir(dir);

    if (!stream) {
        error_set_errno(error, "cannot list %s", dir);
        return NULL;
    }
    struct folder_scan *scan = xmalloc(sizeof *scan);
    *scan = (struct folder_scan){stream, xformat("%s%s", dir, text_ends_with(dir, "/") ? "" : "/")};
    return scan;
}

bool folder_scan_step(struct folder_scan *scan, struct folder_list *list)
{
    const struct dirent *entry = readdir(scan->stream);

    if (!entry)
        return false;
    if (entry->d_name[0] == '.')
        return true;
    if (++scan->seen > FOLDER_ENTRY_LIMIT) {
        list->truncated = true;
        return false;
    }
    char *path = xformat("%s%s", scan->dir, entry->d_name);
    folder_list_add(list, path);
    free(path);
    return true;
}

void folder_scan_close(struct folder_scan *scan)
{
    if (!scan)
        return;
    closedir(scan->stream);
    free(scan->dir);
    free(scan);
}

/* Without the zone. */
static const char *format_local_time(struct arena *arena, nanos wall)
{
    char text[TIME_TEXT_SIZE];

    *strrchr(time_format_dated(text, wall), ' ') = '\0';
    return arena_strdup(arena, text);
}

void folder_list_add(struct folder_list *list, const char *path)
{
    struct file_identity identity;
    struct error error;
    struct stat status;

    /* Opening a pipe or a device could hang, or take what is meant for another. */
    if (stat(path, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return;
    if (!file_identify(path, &identity, &error)) {
        list->unreadable++;
        return;
    }
    if (identity.kind == FILE_UNKNOWN)
        return;

    const nanos recorded = folder_recorded_time(path, &identity, status.st_size);
    const nanos time =
        recorded ? recorded : from_seconds((double)status.st_mtime) + status.st_mtim.tv_nsec;
    const char *copy = arena_strdup(&list->arena, path), *slash = strrchr(copy, '/');
    *array_push(&list->rows) = (struct folder_row){
        .name = slash ? slash + 1 : copy,
        .path = copy,
        .kind = identity.kind,
        .kind_name = identity.name,
        .compression = identity.compression,
        .time = time,
        .local_time = format_local_time(&list->arena, time),
        .time_source = recorded ? "content" : "mtime",
        .bytes = S_ISDIR(status.st_mode) ? NAN : (double)status.st_size,
        .is_folder = S_ISDIR(status.st_mode),
    };
}

void folder_list_merge(struct folder_list *list, const struct folder_list *more)
{
    for (size_t i = 0; i < more->rows.count; i++) {
        struct folder_row *row = array_push(&list->rows);

        *row = more->rows.items[i];
        table_own_row(&folder_table, row, &list->arena);
    }
    list->unreadable += more->unreadable;
    list->truncated |= more->truncated;
}

void folder_list_remove(struct folder_list *list, const char *path)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->rows.count; i++)
        if (strcmp(list->rows.items[i].path, path) != 0)
            list->rows.items[kept++] = list->rows.items[i];
    list->rows.count = kept;
}

static int compare_rows(const void *left, const void *right)
{
    const struct folder_row *a = left, *b = right;

    if ((a->kind == FILE_FOLDER) != (b->kind == FILE_FOLDER))
        return a->kind == FILE_FOLDER ? 1 : -1;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return strverscmp(a->name, b->name);
}

void folder_list_sort(struct folder_list *list)
{
    if (list->rows.count > 1)
        qsort(list->rows.items, list->rows.count, sizeof *list->rows.items, compare_rows);
}

void folder_list_free(struct folder_list *list)
{
    array_free(&list->rows);
    arena_free(&list->arena);
    *list = (struct folder_list){0};
}
