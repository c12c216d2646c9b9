/*
 * The pipes and sockets that a process holds. None is ever opened or duplicated: that would make
 * pipetop one of its ends, and so hold back an EOF or a SIGPIPE, or release a FIFO's waiting
 * writer.
 */
#pragma once

#include "wire/proc/proc_files.h"

enum descriptor_type {
    DESCRIPTOR_PIPE,
    DESCRIPTOR_FIFO,
    DESCRIPTOR_SOCKET,
};

struct descriptor {
    int fd;
    enum descriptor_type type;
    uint64_t device, inode; /* the device is 0 unless it is a FIFO */
    bool reads, writes;
};

typedef ARRAY(struct descriptor) descriptor_list;

enum descriptor_choice {
    DESCRIPTORS_SOCKETS,
    DESCRIPTORS_ALL, /* this asks the filesystem which files are FIFOs, and so can block */
};

/*
 * Replaces the list, from at most `*allowance` of the process's descriptors, which it counts off.
 * False if they cannot be listed, and errno says why.
 */
bool proc_descriptors(struct proc_files *files, int pid, enum descriptor_choice choice,
                      size_t *allowance, descriptor_list *list);
/* The device that holds the file behind a descriptor, such as "sda1"; NULL if it is unknown. */
const char *proc_descriptor_disk(struct proc_files *files, int pid, int fd, char *out, size_t size);
