#include "model/finding.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "model/model.h"

enum {
    KEY_LIMIT = 640
};

const char *const finding_kind_names[] = {
    [FINDING_BOTTLENECK] = "bottleneck",
    [FINDING_HUNG] = "hung",
    [FINDING_STARVED] = "starved",
    [FINDING_DROPPING] = "dropping",
    [FINDING_SILENT] = "silent",
    [FINDING_SLOW] = "slow",
    [FINDING_INVALID] = "invalid",
    [FINDING_PROCESS_DOWN] = "process-down",
    [FINDING_RESTARTED] = "restarted",
    [FINDING_CPU_CONTENTION] = "cpu-contention",
    [FINDING_BLOCKED] = "blocked",
    [FINDING_SYSTEM_STALL] = "system-stall",
    [FINDING_PLACEMENT] = "placement",
    [FINDING_PACKET_DROPS] = "packet-drops",
    [FINDING_LEAK] = "leak",
    [FINDING_SLOTS] = "slots",
    [FINDING_THERMAL] = "thermal",
    [FINDING_MEMORY] = "memory",
    [FINDING_HIGH_LATENCY] = "high-latency",
    [FINDING_BUDGET] = "budget",
    [FINDING_KIND_COUNT] = NULL,
};

static void free_finding(void *value)
{
    struct finding *finding = value;

    free(finding->key);
    free(finding->subject);
    free(finding->source);
    free(finding->cause);
    free(finding);
}

static char *make_key(char key[KEY_LIMIT], enum finding_kind kind, const char *source,
                      const char *subject)
{
    snprintf(key, KEY_LIMIT, "%d\n%s\n%s", (int)kind, source ? source : "", subject);
    return key;
}

void findings_init(struct findings *findings)
{
    *findings = (struct findings){.past = RING_OF(struct finding *, FINDING_LIMIT)};
}

void findings_begin_round(struct findings *findings, nanos now)
{
    findings->now = now;
}

static struct finding *open_finding(struct findings *findings, const struct claim *claim,
                                    const char *key)
{
    struct finding *finding = xcalloc(1, sizeof *finding);

    finding->key = xstrdup(key);
    finding->kind = claim->kind;
    finding->subject = xstrdup(claim->subject);
    text_replace(&finding->source, claim->source);
    finding->first_claimed = findings->now;
    finding->since = claim->since && claim->since < findings->now ? claim->since : findings->now;
    map_put_text(&findings->open, finding->key, finding);
    return finding;
}

void findings_claim(struct findings *findings, const struct claim *claim, const char *format, ...)
{
    char key[KEY_LIMIT];
    struct finding *finding =
        map_get_text(&findings->open, make_key(key, claim->kind, claim->source, claim->subject));
    va_list args;

    if (!finding && findings->open.count >= FINDING_LIMIT)
        return;
    if (!finding)
        finding = open_finding(findings, claim, key);
    finding->last_claimed = findings->now;
    finding->confirmed |= findings->now - finding->first_claimed >= claim->confirm;
    finding->pid = claim->pid;
    text_replace(&finding->cause, claim->cause);
    va_start(args, format);
    vsnprintf(finding->text, sizeof finding->text, format, args);
    va_end(args);
    if (!(claim->severity < finding->worst)) {
        finding->worst = claim->severity;
        memcpy(finding->worst_text, finding->text, sizeof finding->text);
    }
}

static void drop_oldest_past(struct findings *findings)
{
    free_finding(*(struct finding **)ring_at(&findings->past, 0));
    ring_drop_oldest(&findings->past, 1);
}

static bool retire_if_over(void *value, void *context)
{
    struct finding *finding = value;
    struct findings *findings = context;
    const nanos unclaimed = findings->now - finding->last_claimed;

    if (unclaimed <= (finding->confirmed ? FINDING_LINGER : 0))
        return false;
    if (!finding->confirmed) {
        free_finding(finding);
        return true;
    }
    if (findings->past.count == FINDING_LIMIT)
        drop_oldest_past(findings);
    *(struct finding **)ring_push(&findings->past) = finding;
    return true;
}

void findings_end_round(struct findings *findings)
{
    map_remove_if(&findings->open, retire_if_over, findings);
}

const struct finding *findings_find(const struct findings *findings, enum finding_kind kind,
                                    const char *source, const char *subject)
{
    char key[KEY_LIMIT];

    if (findings->open.count == 0)
        return NULL;
    return map_get_text(&findings->open, make_key(key, kind, source, subject));
}

bool findings_hold(const struct findings *findings, enum finding_kind kind, const char *source,
                   const char *subject)
{
    const struct finding *finding = findings_find(findings, kind, source, subject);

    return finding && finding->confirmed;
}

static void add_row(const struct model *model, const struct finding *finding, struct frame *frame)
{
    const bool holds = finding->last_claimed == model->findings.now;

    *frame_push(frame, findings) = (struct finding_row){
        .kind = finding->kind,
        .subject = finding->subject,
        .source = finding->source,
        .pid = finding->pid > 0 ? finding->pid : -1,
        .since = model_wall_time(model, finding->since),
        .until = holds ? 0 : model_wall_time(model, finding->last_claimed),
        .text = holds ? finding->text : finding->worst_text,
        .cause = finding->cause,
    };
}

void findings_snapshot(const struct model *model, struct period period, struct frame *frame)
{
    const struct findings *findings = &model->findings;

    for (size_t i = 0; i < findings->past.count; i++) {
        const struct finding *finding = *(struct finding **)ring_at(&findings->past, i);

        if (finding->last_claimed > period.from && finding->since <= period.to)
            add_row(model, finding, frame);
    }
    for (size_t i = 0; i < findings->open.count; i++) {
        const struct finding *finding = map_at(&findings->open, i);

        if (finding->confirmed && finding->since <= period.to)
            add_row(model, finding, frame);
    }
}

void findings_free(struct findings *findings)
{
    map_free(&findings->open, free_finding);
    while (findings->past.count > 0)
        drop_oldest_past(findings);
    ring_free(&findings->past);
}
