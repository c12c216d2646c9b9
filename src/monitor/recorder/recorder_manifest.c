#include "monitor/recorder/recorder_manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#define LOCK_PAUSE (20 * MILLISECOND)

enum {
    LOCK_ATTEMPTS = 100,
    FILE_LIMIT = 100000,
    MANIFEST_BYTE_LIMIT = 32 << 20
};

struct entry {
    uint64_t size;
    nanos modified;
    char name[128];
};

typedef ARRAY(struct entry) entry_list;

static bool describe(int folder, const char *name, struct entry *entry)
{
    struct stat status;

    if (!text_starts_with(name, "pipetop-") || strchr(name, '/') ||
        fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != geteuid())
        return false;
    entry->size = (uint64_t)status.st_size;
    entry->modified = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
    text_copy(entry->name, sizeof entry->name, name);
    return true;
}

static void keep_unchanged(int folder, char *text, entry_list *entries)
{
    for (char *rest, *line = strtok_r(text, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest)) {
        struct entry entry;
        char *field;
        const uint64_t size = strtoull(line, &field, 10);
        const nanos modified = strtoll(field, &field, 10);

        if (*field == ' ' && describe(folder, field + 1, &entry) && entry.size == size &&
            entry.modified == modified)
            *array_push(entries) = entry;
    }
}

/* How many of the oldest must go, which is at most `removable`. */
static size_t count_surplus(const entry_list *entries, size_t removable, uint64_t limit)
{
    uint64_t total = 0;
    size_t surplus = 0;

    for (size_t i = 0; i < entries->count; i++)
        total += entries->items[i].size;
    while (surplus < removable && (total > limit || entries->count - surplus > FILE_LIMIT))
        total -= entries->items[surplus++].size;
    return surplus;
}

/* Lists the files that stay. One that cannot be removed stays too, to be tried again. */
static bool prune(int folder, const entry_list *entries, size_t surplus, struct strbuf *list,
                  struct error *error)
{
    bool pruned = true;

    for (size_t i = 0; i < entries->count; i++) {
        const struct entry *entry = &entries->items[i];

        if (i < surplus && (unlinkat(folder, entry->name, 0) == 0 || errno == ENOENT))
            continue;
        if (i < surplus)
            pruned = failed_errno(error, "cannot remove the old recording %s", entry->name);
        strbuf_format(list, "%" PRIu64 " %" PRId64 " %s\n", entry->size, entry->modified,
                      entry->name);
    }
    return pruned;
}

/* The usual name may have been taken by another user. Returns the path, or NULL if both are. */
static char *load(const char *dir, struct strbuf *text)
{
    char *usual = xformat("%s/.pipetop-recorded", dir),
         *own = xformat("%s-%u", usual, (unsigned)geteuid());
    const bool has_own = file_read_own(own, MANIFEST_BYTE_LIMIT, text),
               is_own_free = !has_own && errno == ENOENT;
    const bool takes_usual =
        !has_own && (file_read_own(usual, MANIFEST_BYTE_LIMIT, text) || errno == ENOENT);
    char *chosen = takes_usual ? xstrdup(usual) : has_own || is_own_free ? xstrdup(own) : NULL;

    if (!takes_usual && !has_own)
        strbuf_clear(text);
    free(usual);
    free(own);
    return chosen;
}

static bool update(int folder, const char *dir, const char *const *paths, size_t count,
                   uint64_t limit, struct error *error)
{
    struct strbuf text = {0};
    entry_list entries = {0};
    char *manifest = load(dir, &text);

    if (!manifest) {
        strbuf_free(&text);
        return failed(error, "cannot tidy %s: its .pipetop-recorded files are not this user's own",
                      dir);
    }
    if (text.data)
        keep_unchanged(folder, text.data, &entries);

    const size_t older = entries.count;
    for (size_t i = 0; i < count; i++) {
        struct entry entry;

        if (describe(folder, basename(paths[i]), &entry))
            *array_push(&entries) = entry;
    }
    strbuf_clear(&text);

    const bool pruned =
        prune(folder, &entries, count_surplus(&entries, older, limit), &text, error);
    const bool saved = file_save(manifest, &text, DRAFT_REPLACE, error);
    strbuf_free(&text);
    array_free(&entries);
    free(manifest);
    return pruned && saved;
}

bool recorder_manifest_update(const char *dir, const char *const *paths, size_t count,
                              uint64_t limit, struct error *error)
{
    const int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder < 0)
        return failed_errno(error, "cannot tidy %s", dir);
    /* Two recorders may share a folder, but so may someone who never lets go of it. */
    for (int attempt = 0;
         attempt < LOCK_ATTEMPTS && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         attempt++)
        usleep(LOCK_PAUSE / MICROSECOND);

    const bool updated = update(folder, dir, paths, count, limit, error);
    close(folder);
    return updated;
}
