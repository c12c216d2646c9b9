/* Whether the inputs that a late service waits for were late too. */
#include <stdarg.h>
#include <stdio.h>

#include "analysis/live/coverage/progress.h"
#include "analysis/live/service/service_check.h"

/* An input that lost less than this part of what its reader did has kept its pace. */
#define NEGLIGIBLE_PART 0.25

/* Of the messages that were due since that time; NaN if none has come to judge by. */
static double share_lost_since(const struct model *model, const struct service *input, nanos from)
{
    const struct ring *messages = &input->messages;
    const size_t after = ring_first_after(messages, from), first = after - (after > 0);
    const double hz = service_seen_hz(model, input);

    if (first + 1 >= messages->count)
        return NAN;

    const double span =
        to_seconds(message_spacing(ring_at(messages, first), ring_newest(messages)));
    const double overdue = fmax(to_seconds(service_quiet_time(model, input)) - 1 / hz, 0);
    return 1 - (double)(messages->count - 1 - first) / (hz * (span + overdue));
}

/* One of the inputs, if all that can be judged have kept their pace; otherwise NULL. */
static const struct service *steady_input(const struct check *check, const struct claim *claim)
{
    const nanos from = nanos_max(claim->since, check->model->now - LONG_MEAN);
    const struct service *steady = NULL;

    for (size_t i = 0; i < check->service->pacers.count; i++) {
        const struct service *input = check->service->pacers.items[i];

        if (!service_shows_progress(check->model, input))
            continue;
        if (!(share_lost_since(check->model, input, from) < NEGLIGIBLE_PART * claim->share))
            return NULL;
        steady = steady ? steady : input;
    }
    return steady;
}

void check_claim_lack(const struct check *check, struct claim claim, const char *format, ...)
{
    const struct service *input = steady_input(check, &claim);
    char text[FINDING_TEXT_LIMIT];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    claim.is_fed = input != NULL;
    if (input)
        check_claim(check, claim, "%s, though %s kept coming", text, input->name);
    else
        check_claim(check, claim, "%s", text);
}
