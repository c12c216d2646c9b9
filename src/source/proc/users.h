/* Users' names, from /etc/passwd alone: a lookup through the C library may ask the network. */
#pragma once

#include "wire/proc/proc_files.h"

struct users {
    struct map by_id;
};

/* The name, or else the number. It lasts as long as `users`. */
const char *users_name(struct users *users, struct proc_files *files, uid_t id);
void users_free(struct users *users);
