/* Publishes each frame as a shared memory segment. The fault never unlinks the old ones. */
#include "other_cycle.h"

#include <fcntl.h>
#include <sys/mman.h>

enum {
    FRAME_BYTES = 640 * 480 * 2,
    FRAMES_KEPT = 4
};

static const char *segment(long frame)
{
    static char name[32];

    snprintf(name, sizeof name, "/frame-%ld", frame);
    return name;
}

static void *publish(void *unused)
{
    for (struct pace pace = pace_at(25);; finish_cycle(&pace)) {
        int fd = shm_open(segment(cycles_done), O_CREAT | O_RDWR, 0600);

        if (fd < 0 || ftruncate(fd, FRAME_BYTES) != 0)
            exit(1);
        void *pixels = mmap(NULL, FRAME_BYTES, PROT_WRITE, MAP_SHARED, fd, 0);
        if (pixels == MAP_FAILED)
            exit(1);
        memset(pixels, 0x80, FRAME_BYTES);
        compute_ms(2);
        munmap(pixels, FRAME_BYTES);
        close(fd);
        if (!faulty && cycles_done >= FRAMES_KEPT)
            shm_unlink(segment(cycles_done - FRAMES_KEPT));
    }
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("publisher", publish);
    return report_at_end();
}
