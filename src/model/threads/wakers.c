#include "model/threads/wakers.h"

#define WAKES_SPAN (2 * SECOND)

static void count_wake(struct wakers *wakers, const struct thread_log *log, nanos waited)
{
    size_t i = 0;

    while (i < wakers->count && wakers->items[i].log != log)
        i++;
    if (i == WAKER_LIMIT)
        return;
    wakers->count += i == wakers->count;
    wakers->items[i].log = log;
    wakers->items[i].wakes++;
    wakers->items[i].waited += waited;
}

struct wakers wakers_of(const struct thread_logs *threads, const struct thread_log *log)
{
    struct wakers wakers = {0};

    /* Who will end the newest spell is not known yet. */
    for (size_t i = ring_first_after(&log->spells, log->traced_until - WAKES_SPAN);
         log->vantage == VANTAGE_WAKES && i + 1 < log->spells.count; i++) {
        const struct spell *spell = spell_at(log, i);
        const struct thread_log *waker = spell->phase == PHASE_WAITING && spell->other > 0
                                             ? thread_log_find(threads, spell->other)
                                             : NULL;

        wakers.span += spell->phase == PHASE_UNSEEN ? 0 : spell_length(log, i);
        if (waker)
            count_wake(&wakers, waker, spell_length(log, i));
    }
    return wakers;
}

double wakers_share(const struct wakers *wakers, const struct thread_log *awaited)
{
    nanos waited = 0;

    for (size_t i = 0; i < wakers->count; i++)
        waited += !awaited || wakers->items[i].log == awaited ? wakers->items[i].waited : 0;
    return wakers->span > 0 ? (double)waited / (double)wakers->span : 0;
}
