#include "source/openpilot/log/rlog_folder.h"

#include <dirent.h>
#include <sys/stat.h>

#include "base/text.h"

enum {
    SEGMENT_DIGITS = 5,
    ENTRY_LIMIT = 100000,
};

#define SEPARATOR "--"

static const char *const endings[] = {"", ".zst", ".bz2", ".gz", NULL};

struct search {
    struct found_logs *logs;
    size_t entries;
    bool has_json; /* such as captures, which someone may have come to browse */
};

/* The number that ends the first `length` bytes, as in ROUTE--N or N alone; else -1. */
static int split_segment(struct arena *arena, const char *name, size_t length, const char **route)
{
    size_t start = length;

    while (start > 0 && name[start - 1] >= '0' && name[start - 1] <= '9')
        start--;

    const bool separated = start >= 2 && text_starts_with(name + start - 2, SEPARATOR);
    if (start == length || length - start > SEGMENT_DIGITS || (start > 0 && !separated))
        return -1;
    *route = arena_strndup(arena, name, separated ? start - 2 : 0);
    return (int)strtol(name + start, NULL, 10);
}

/* Where "rlog" or "qlog" stands in the name of a log; NULL for any other name. */
static const char *log_word(const char *name)
{
    for (const char *at = strstr(name, "log"); at; at = strstr(at + 1, "log")) {
        const char *word = at - 1;

        if (at > name && strchr("rq", *word) && text_index(endings, at + 3) >= 0 &&
            (word == name || (word >= name + 2 && text_starts_with(word - 2, SEPARATOR))))
            return word;
    }
    return NULL;
}

static struct found_log log_at(struct arena *arena, const char *path)
{
    const char *name = basename(path), *word = log_word(name);
    struct found_log log = {arena_strdup(arena, path), "", -1, word && *word == 'q'};

    if (word && word > name) {
        log.segment = split_segment(arena, name, (size_t)(word - name) - 2, &log.route);
    } else if (word) {
        char *folder = realpath(arena_format(arena, "%.*s.", (int)(name - path), path), NULL);

        if (folder)
            log.segment =
                split_segment(arena, basename(folder), strlen(basename(folder)), &log.route);
        free(folder);
    }
    return log;
}

/* A device that loses power leaves its last log empty. */
static void add_if_filled(struct found_logs *logs, const char *path, bool needs_number)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return;

    const struct found_log log = log_at(&logs->arena, path);
    if (log.segment >= 0 || !needs_number)
        *arena_push(&logs->arena, &logs->list) = log;
}

static void add_segment_folder(struct found_logs *logs, const char *folder)
{
    for (const char *kind = "rq"; *kind; kind++) {
        for (const char *const *ending = endings; *ending; ending++) {
            char *path = xformat("%s/%clog%s", folder, *kind, *ending);

            add_if_filled(logs, path, false);
            free(path);
        }
    }
}

/* `folder` is empty or ends with a slash. Only the names that begin with `prefix` count. */
static void search_folder(struct search *search, const char *folder, const char *prefix)
{
    struct found_logs *logs = search->logs;
    DIR *stream = opendir(*folder ? folder : ".");
    const char *route;

    for (const struct dirent *entry;
         stream && search->entries++ < ENTRY_LIMIT && (entry = readdir(stream));) {
        const char *name = entry->d_name, *word = log_word(name);
        char *path = xformat("%s%s", folder, name);

        if (name[0] != '.' && text_starts_with(name, prefix)) {
            search->has_json |= strstr(name, ".json") != NULL;
            if (word)
                add_if_filled(logs, path, word > name);
            else if (split_segment(&logs->arena, name, strlen(name), &route) >= 0)
                add_segment_folder(logs, path);
        }
        free(path);
    }
    if (stream)
        closedir(stream);
}

/* False if the path is a file, or anything else that is to be read as it is. */
static bool search_path(struct search *search, const char *path)
{
    struct arena *arena = &search->logs->arena;
    const char *name = basename(path);
    const size_t before = search->logs->list.count;
    struct stat status;

    if (stat(path, &status) != 0) {
        search_folder(search, arena_strndup(arena, path, (size_t)(name - path)),
                      arena_format(arena, "%s" SEPARATOR, name));
        return search->logs->list.count > before;
    }
    if (S_ISDIR(status.st_mode))
        search_folder(search, arena_format(arena, "%s%s", path, *name ? "/" : ""), "");
    return S_ISDIR(status.st_mode);
}

/* A log from `first` on that is of another route than that one; or NULL. */
static const struct found_log *other_route(const struct found_logs *logs, size_t first)
{
    for (size_t i = first; i < logs->list.count; i++)
        if (!text_equal(logs->list.items[i].route, logs->list.items[first].route))
            return &logs->list.items[i];
    return NULL;
}

enum gathering rlog_gathers(const char *path)
{
    struct found_logs logs = {0};
    struct search search = {&logs};
    const enum gathering result = !search_path(&search, path) || logs.list.count == 0
                                      ? GATHERS_NOTHING
                                  : search.has_json || other_route(&logs, 0) ? GATHERS_AMONG_OTHERS
                                                                             : GATHERS_ALL;

    found_logs_free(&logs);
    return result;
}

static int by_segment(const struct found_log *a, const struct found_log *b)
{
    const int order = strcmp(a->route, b->route);

    if (a->named || b->named)
        return a->named != b->named ? a->named - b->named : strverscmp(a->path, b->path);
    return order != 0 ? order : a->segment - b->segment;
}

static int by_segment_and_kind(const void *left, const void *right)
{
    const struct found_log *a = left, *b = right;
    const int order = by_segment(a, b);

    return order != 0                 ? order
           : a->is_qlog != b->is_qlog ? a->is_qlog - b->is_qlog
                                      : strcmp(a->path, b->path);
}

static bool begins_segment(const struct found_log *list, size_t index)
{
    return index == 0 || list[index].named || by_segment(&list[index - 1], &list[index]) != 0;
}

/* rlogs if every segment has one. Otherwise qlogs, since the two kinds cannot be judged alike. */
static void keep_one_each(struct found_logs *logs)
{
    struct found_log *list = logs->list.items;
    bool wants_qlogs = false;
    size_t kept = 0;

    qsort(list, logs->list.count, sizeof *list, by_segment_and_kind);
    for (size_t i = 0; i < logs->list.count; i++)
        wants_qlogs |= begins_segment(list, i) && list[i].is_qlog;
    for (size_t i = 0; i < logs->list.count; i++) {
        if (begins_segment(list, i))
            list[kept++] = list[i];
        else if (wants_qlogs && !list[kept - 1].is_qlog && list[i].is_qlog)
            list[kept - 1] = list[i];
    }
    logs->list.count = kept;
}

static bool add_path(struct found_logs *logs, const char *path, struct error *error)
{
    const size_t first = logs->list.count;

    if (!search_path(&(struct search){logs}, path)) {
        struct found_log log = log_at(&logs->arena, path);

        log.named = true;
        *arena_push(&logs->arena, &logs->list) = log;
        return true;
    }
    if (logs->list.count == first)
        return failed(error, "cannot read %s: it holds no rlog or qlog", path);

    const struct found_log *one = &logs->list.items[first], *other = other_route(logs, first);
    return !other ||
           failed(error, "cannot read %s: it holds several routes; name one, such as %s%s%s", path,
                  path, text_ends_with(path, "/") ? "" : "/",
                  strcmp(one->route, other->route) > 0 ? one->route : other->route);
}

bool rlog_find(struct found_logs *logs, const char *const *paths, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!add_path(logs, paths[i], error))
            return false;
    if (logs->list.count > 0)
        keep_one_each(logs);
    return true;
}

void found_logs_free(struct found_logs *logs)
{
    arena_free(&logs->arena);
    *logs = (struct found_logs){0};
}
