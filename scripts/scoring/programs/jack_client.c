/* usage: jack_client SERVER EVERY MICROSECONDS. Every so many periods, it computes that long. */
#include <jack/jack.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int every, burst;

static long cpu_microseconds(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static int process(jack_nframes_t frames, void *unused)
{
    static int count;
    const long until = cpu_microseconds() + (++count % every ? 500 : burst);

    (void)frames;
    (void)unused;
    if (count == 1)
        pthread_setname_np(pthread_self(), "dsp");
    while (cpu_microseconds() < until)
        continue;
    return 0;
}

int main(int count, char **arguments)
{
    jack_client_t *client = NULL;

    if (count != 4)
        return 2;
    every = atoi(arguments[2]);
    burst = atoi(arguments[3]);
    while (!(client =
                 jack_client_open("synth", JackNoStartServer | JackServerName, NULL, arguments[1])))
        usleep(100000);
    jack_set_process_callback(client, process, NULL);
    jack_activate(client);
    pause();
}
