/* audit-tap sends 50 records a second over loopback TCP; audit-store commits them one by one.
 * Faulty: a commit takes a little longer than the time between two records. */
#include "backend_common.h"
#include <arpa/inet.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

struct record {
    long number;
    double due;
    char text[80];
};

static int store(int in, int commit_us)
{
    struct record record;
    prctl(PR_SET_NAME, "audit-store");
    while (recv(in, &record, sizeof record, MSG_WAITALL) == sizeof record) {
        usleep(commit_us);
        report(record.number, record.due);
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (argc < 2 || bind(listener, name, size) || listen(listener, 1) ||
        getsockname(listener, name, &size))
        return 1;
    if (fork() == 0)
        return store(accept(listener, NULL, NULL), strcmp(argv[1], "faulty") ? 9000 : 21500);
    close(listener);
    int out = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(out, name, size))
        return 1;
    struct record record = {0, now_ms(), "user signed in"};
    do {
        record.number++;
        sleep_until(record.due += 20);
    } while (write(out, &record, sizeof record) > 0);
    return 1;
}
