/*
 * usage: waker THREADS HZ [WAKES]. Each thread wakes at that rate, at a phase of its own, and does
 * nothing. After that many wakes, each but the first makes way for a new one.
 */
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long period_ns, lifetime_wakes = -1;

static void nap(long nanoseconds)
{
    nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
}

static void *wake(void *unused);

static void start_thread(void)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, wake, NULL) != 0 || pthread_detach(thread) != 0)
        abort();
}

static void *wake(void *unused)
{
    const long tid = syscall(SYS_gettid);

    nap(tid * 618033989 % period_ns);
    for (long wakes = 0; tid == getpid() || wakes != lifetime_wakes; wakes++)
        nap(period_ns);
    start_thread();
    return unused;
}

int main(int count, char **arguments)
{
    if (count != 3 && count != 4)
        return 1;
    if (count == 4)
        lifetime_wakes = strtol(arguments[3], NULL, 10);
    period_ns = (long)(1e9 / strtod(arguments[2], NULL));
    for (long i = strtol(arguments[1], NULL, 10); i > 1; i--)
        start_thread();
    wake(NULL);
}
