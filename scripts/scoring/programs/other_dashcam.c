/* A camera chain with one-frame mailboxes. In the fault each key frame takes six periods. */
#include "other_cycle.h"

enum {
    KEY_INTERVAL = 20
};

struct mailbox {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    bool full;
};

#define MAILBOX                                                                                    \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false                                 \
    }

static struct mailbox raw = MAILBOX, developed = MAILBOX, coded = MAILBOX;

/* The newest frame replaces one that was not taken. */
static void post(struct mailbox *box)
{
    pthread_mutex_lock(&box->lock);
    cycles_missed += box->full;
    box->full = true;
    pthread_mutex_unlock(&box->lock);
    pthread_cond_signal(&box->filled);
}

static void take(struct mailbox *box)
{
    pthread_mutex_lock(&box->lock);
    while (!box->full)
        pthread_cond_wait(&box->filled, &box->lock);
    box->full = false;
    pthread_mutex_unlock(&box->lock);
}

static void *capture(void *unused)
{
    for (struct pace pace = pace_at(30);; await_tick(&pace))
        post(&raw);
    return unused;
}

static void *develop(void *unused)
{
    for (;;) {
        take(&raw);
        compute_ms(2.5);
        post(&developed);
    }
    return unused;
}

static void *encode(void *unused)
{
    for (int frame = 1;; frame++) {
        take(&developed);
        compute_ms(frame % KEY_INTERVAL ? 5 : faulty ? 190 : 11);
        post(&coded);
    }
    return unused;
}

static void *mux(void *unused)
{
    for (;;) {
        take(&coded);
        dprintf(STDOUT_FILENO, "frame %ld\n", (long)++cycles_done);
    }
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    spawn("mux", mux);
    spawn("venc", encode);
    spawn("isp", develop);
    spawn("sensor", capture);
    return report_at_end();
}
