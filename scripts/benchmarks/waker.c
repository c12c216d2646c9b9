/* usage: waker THREADS HZ. Each thread wakes at that rate, at a phase of its own, and does nothing.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long period_ns;

static void nap(long nanoseconds)
{
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static void *wake(void *unused)
{
    for (nap(syscall(SYS_gettid) * 618033989 % period_ns);;)
        nap(period_ns);
    return unused;
}

int main(int count, char **arguments)
{
    pthread_t thread;

    if (count != 3)
        return 1;
    period_ns = (long)(1e9 / strtod(arguments[2], NULL));
    for (long i = strtol(arguments[1], NULL, 10); i > 1; i--)
        if (pthread_create(&thread, NULL, wake, NULL) != 0)
            return 1;
    wake(NULL);
}
