/* Deals 80 mails a second in turn to four worker processes, each on its own pipe.
 * Faulty: one worker is stopped by a signal and never continued. */
#include "backend_common.h"
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    WORKERS = 4
};

struct mail {
    long number;
    double due;
    char body[496];
};

static int work(int number, int in)
{
    char name[16];
    struct mail mail;
    snprintf(name, sizeof name, "mailer-%d", number);
    prctl(PR_SET_NAME, name);
    while (read(in, &mail, sizeof mail) == sizeof mail) {
        usleep(8000 + mail.number % 5 * 2000);
        report(mail.number, mail.due);
    }
    return 0;
}

int main(int argc, char **argv)
{
    int faulty = argc > 1 && strcmp(argv[1], "faulty") == 0;
    int out[WORKERS];
    pid_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        int ends[2];
        if (pipe(ends) != 0 || (workers[i] = fork()) < 0)
            return 1;
        out[i] = ends[1];
        if (workers[i] == 0) {
            for (int j = 0; j <= i; j++)
                close(out[j]);
            return work(i, ends[0]);
        }
        close(ends[0]);
    }
    struct mail mail = {0, now_ms(), "Your parcel is on its way"};
    do {
        sleep_until(mail.due += 12.5);
        if (++mail.number == 280 && faulty)
            kill(workers[1], SIGSTOP);
    } while (write(out[mail.number % WORKERS], &mail, sizeof mail) > 0);
    return 1;
}
