#include "source/proc/users.h"

#include <stdio.h>

#include "wire/proc/proc_scan.h"

enum {
    USER_LIMIT = 65536
};

struct user {
    uid_t id;
    char name[36];
};

static void find_name(const char *passwd, struct user *user)
{
    for (const char *line = passwd; line; line = scan_next_line(line)) {
        const size_t length = strcspn(line, ":\n");
        const char *cursor = line + length;
        uint64_t id;

        if (*cursor != ':')
            continue;
        cursor += 1 + strcspn(cursor + 1, ":\n");
        if (*cursor++ == ':' && scan_count(&cursor, &id) && id == user->id) {
            snprintf(user->name, sizeof user->name, "%.*s", (int)length, line);
            return;
        }
    }
    snprintf(user->name, sizeof user->name, "%u", (unsigned)user->id);
}

const char *users_name(struct users *users, struct proc_files *files, uid_t id)
{
    struct user *user = map_get(&users->by_id, &id, sizeof id);

    if (!user && users->by_id.count < USER_LIMIT) {
        user = xmalloc(sizeof *user);
        user->id = id;
        find_name(proc_read(files, "/etc/passwd"), user);
        map_put(&users->by_id, &user->id, sizeof id, user);
    }
    return user ? user->name : NULL;
}

void users_free(struct users *users)
{
    map_free(&users->by_id, free);
}
