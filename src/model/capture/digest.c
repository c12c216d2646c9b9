#include "model/capture/digest.h"

static void digest_polls(struct digest *digest, const struct ring *polls, struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);
    const struct poll_record *previous = NULL;
    struct tally intervals = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const struct poll_record *poll = ring_at(polls, i);

        if (previous)
            tally_add(&intervals, to_ms(poll->time - previous->time));
        digest->missed_polls += poll->missed;
        previous = poll;
    }
    digest->polls = range.end - range.first;
    digest->poll_interval_ms = tally_finish(&intervals);
}

void digest_take(struct digest *digest, const struct model *model, struct period period,
                 const struct digest_filter *filter)
{
    *digest = (struct digest){.poll_interval_ms = no_samples()};
    digest_services(digest, model, period, filter);
    if (!model)
        return;
    digest_polls(digest, &model->polls, period);
    if (digest_wants(filter, PROCESS_SUBJECT))
        digest_instances(digest, model, period);
}

void digest_free(struct digest *digest)
{
    arena_free(&digest->arena);
    *digest = (struct digest){0};
}
