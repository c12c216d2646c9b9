/* The system's own word that it is in trouble, placed where the search for its cause begins. */
#include "analysis/live/rules.h"

static bool holds(const struct model *model, const struct bus *bus, const struct bus_alert *alert)
{
    if (bus->parked)
        return false;
    return alert->held.to == NEVER ? model->now - alert->stated_at < WORD_GOOD_FOR
                                   : alert->closed == model->now;
}

static int pid_that_is_down(const struct watchlist *list)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].origin == WATCH_MANAGER && list->watches.items[i].down_since)
            return list->watches.items[i].pid;
    return 0;
}

static void place(const struct model *model, const struct bus_alert *alert, struct claim *claim)
{
    const struct service *service = alert->service;

    if (alert->concern == ALERT_ABOUT_PROCESSES) {
        claim->subject.pid = pid_that_is_down(&model->watchlist);
    } else if (service && alert->concern == ALERT_ABOUT_OUTPUT) {
        claim->at = subject_of_service(service);
        claim->subject.pid = claim->at.pid;
    } else if (service && service->link->writers.count > 0) {
        claim->at = subject_of_node(service->bus->pipeline, service->link->writers.items[0].node);
    }
}

static void claim_alert(const struct model *model, const struct bus *bus,
                        const struct bus_alert *alert, struct findings *findings)
{
    struct claim claim = {FINDING_ALERT,
                          {SUBJECT_OTHER, alert->name, bus->pipeline->source},
                          .since = alert->held.from,
                          .share = alert->gave_up != LONG_AGO};
    struct strbuf text = {0};
    char span[TIME_TEXT_SIZE];

    place(model, alert, &claim);
    strbuf_format(&text, "%s raised %s", alert->issuer, alert->name);
    if (alert->grounds)
        strbuf_format(&text, " (%s)", alert->grounds);
    if (alert->gave_up != LONG_AGO)
        strbuf_format(&text, " and disengaged %s later",
                      time_format_span(span, alert->gave_up - alert->held.from));
    if (alert->shown)
        strbuf_format(&text, ": \"%s\"", alert->shown);
    findings_claim(findings, &claim, "%s", strbuf_text(&text));
    strbuf_free(&text);
}

void alert_rule(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->buses.count; i++) {
        const struct bus *bus = model->buses.items[i];

        for (size_t j = 0; j < bus->alerts.count; j++)
            if (holds(model, bus, &bus->alerts.items[j]))
                claim_alert(model, bus, &bus->alerts.items[j], findings);
    }
}
