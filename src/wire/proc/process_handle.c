#include "wire/proc/process_handle.h"

#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first version of the kernel's struct pidfd_info, which older headers lack. */
struct handle_info {
    uint64_t mask, cgroup_id;
    uint32_t ids[11];
    int32_t exit_status;
};

#define GET_INFO _IOWR(0xff, 11, struct handle_info)
#define INFO_EXIT (UINT64_C(1) << 3)

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

int process_handle_open(int pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool process_handle_status(int handle, int *status)
{
    struct handle_info info = {.mask = INFO_EXIT};

    if (ioctl(handle, GET_INFO, &info) != 0 || !(info.mask & INFO_EXIT))
        return false;
    *status = info.exit_status;
    return true;
}
