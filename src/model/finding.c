#include "model/finding.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "model/frame.h"

enum {
    KEY_LIMIT = 1400,
    MILDER_OUTLASTS = 3, /* times as long, and the graver kind no longer describes the finding */
};

static void free_finding(void *value)
{
    struct finding *finding = value;

    free(finding->key);
    free(finding->name);
    free(finding->at_name);
    free(finding);
}

static char *make_key(char key[KEY_LIMIT], enum finding_kind kind, const struct subject *subject)
{
    const int family = (int)kind + finding_types[kind].is_worse_next;

    if (subject->kind == SUBJECT_PROCESS)
        snprintf(key, KEY_LIMIT, "%d %d %d", family, subject->pid, subject->tid);
    else
        snprintf(key, KEY_LIMIT, "%d\n%d\n%s\n%s", family, (int)subject->kind,
                 subject->source ? subject->source->name : "", subject->name);
    return key;
}

void findings_init(struct findings *findings, nanos wall)
{
    *findings = (struct findings){.epoch = wall, .past = RING_OF(struct finding *, FINDING_LIMIT)};
}

void findings_begin_round(struct findings *findings, nanos now)
{
    findings->round_before = findings->now;
    findings->now = now;
}

static struct finding *open_finding(struct findings *findings, const char *key)
{
    struct finding *finding = xcalloc(1, sizeof *finding);

    snprintf(finding->id, sizeof finding->id, "%08" PRIx32 "-%06" PRIx64,
             (uint32_t)(findings->epoch / MILLISECOND), ++findings->opened);
    finding->key = xstrdup(key);
    finding->since = finding->first_claimed = findings->now;
    finding->last_claimed = LONG_AGO;
    map_put_text(&findings->open, finding->key, finding);
    return finding;
}

static bool is_weaker(const struct claim *claim, const struct claim *other)
{
    if (claim->kind != other->kind)
        return claim->kind > other->kind;
    if (claim->is_own != other->is_own)
        return other->is_own;
    return claim->severity < other->severity;
}

/* A stage that is merely very slow looks hung until it first moves. */
static bool has_outlived_its_worst(struct finding *finding, nanos elapsed)
{
    if (finding->latest.claim.kind == finding->worst.claim.kind) {
        finding->held_at_worst += elapsed;
        return false;
    }
    finding->held_milder += elapsed;
    return finding->held_milder > MILDER_OUTLASTS * finding->held_at_worst;
}

static void follow_worst(struct finding *finding, nanos elapsed, bool is_first)
{
    const struct claim *latest = &finding->latest.claim;

    if (!is_first && is_weaker(latest, &finding->worst.claim) &&
        !has_outlived_its_worst(finding, elapsed))
        return;
    if (latest->kind != finding->worst.claim.kind)
        finding->held_at_worst = finding->held_milder = 0;
    finding->held_at_worst += elapsed;
    finding->worst = finding->latest;
}

static void keep_names(struct finding *finding, const struct claim *claim)
{
    text_replace(&finding->name, claim->subject.name);
    text_replace(&finding->at_name, claim->at.name);
    finding->latest.claim.subject.name = finding->worst.claim.subject.name = finding->name;
    finding->latest.claim.at.name = finding->worst.claim.at.name = finding->at_name;
}

void findings_claim(struct findings *findings, const struct claim *claim, const char *format, ...)
{
    char key[KEY_LIMIT];
    struct finding *finding =
        map_get_text(&findings->open, make_key(key, claim->kind, &claim->subject));
    const bool is_first = !finding;
    va_list args;

    if (is_first && findings->open.count >= FINDING_LIMIT)
        return;
    if (is_first)
        finding = open_finding(findings, key);

    const bool is_repeat = finding->last_claimed == findings->now;
    if (is_repeat && is_weaker(claim, &finding->latest.claim))
        return;
    /* Onsets are estimates that wander, so only better evidence moves one. */
    if (claim->since && (is_first || claim->kind < finding->worst.claim.kind ||
                         claim->is_own > finding->worst.claim.is_own))
        finding->since = nanos_min(finding->since, claim->since);
    finding->last_claimed = findings->now;
    finding->is_unseen = false;
    finding->confirmed |= findings->now - finding->first_claimed >= claim->confirm;
    finding->latest.claim = *claim;
    va_start(args, format);
    vsnprintf(finding->latest.text, sizeof finding->latest.text, format, args);
    va_end(args);
    follow_worst(finding, is_first || is_repeat ? 0 : findings->now - findings->round_before,
                 is_first);
    keep_names(finding, claim);
}

static void mark_unseen(struct finding *finding)
{
    static const char mark[] = " (as last seen)";
    char *text = finding->latest.text;

    if (!finding->is_unseen)
        memcpy(text + size_min(strlen(text), FINDING_TEXT_LIMIT - sizeof mark), mark, sizeof mark);
    finding->is_unseen = true;
}

void findings_keep_unseen(struct findings *findings, const struct source_state *source)
{
    for (size_t i = 0; i < findings->open.count; i++) {
        struct finding *finding = map_at(&findings->open, i);
        const struct claim *claim = &finding->latest.claim;

        if (finding->confirmed && finding->last_claimed == findings->round_before &&
            claim->subject.source == source && claim->kind != FINDING_SOURCE_LOST) {
            finding->last_claimed = findings->now;
            mark_unseen(finding);
        }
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
                                    struct subject subject)
{
    char key[KEY_LIMIT];
    const struct finding *finding =
        findings->open.count ? map_get_text(&findings->open, make_key(key, kind, &subject)) : NULL;

    return finding && finding->latest.claim.kind == kind ? finding : NULL;
}

bool findings_hold(const struct findings *findings, enum finding_kind kind, struct subject subject)
{
    const struct finding *finding = findings_find(findings, kind, subject);

    return finding && finding->confirmed;
}

static struct finding_row row_of(const struct finding *finding, nanos now, nanos wall_offset)
{
    const bool holds = finding->last_claimed == now;
    const struct statement *told = holds ? &finding->latest : &finding->worst;
    const struct claim *claim = &told->claim, *worst = &finding->worst.claim;
    const struct finding_type *type = &finding_types[claim->kind];

    return (struct finding_row){
        .kind = claim->kind,
        .subject = finding->name,
        .source = claim->subject.source ? claim->subject.source->name : NULL,
        .pid = claim->subject.pid > 0 ? claim->subject.pid : -1,
        .tid = claim->subject.tid > 0 ? claim->subject.tid : -1,
        .since = finding->since + wall_offset,
        .until = holds ? 0 : finding->last_claimed + wall_offset,
        .text = told->text,
        .id = finding->id,
        .cause_id = finding->cause_id[0] ? finding->cause_id : NULL,
        .worst_text = strcmp(told->text, finding->worst.text) != 0 ? finding->worst.text : NULL,
        .advice = worst->advice ? worst->advice : type->advice,
        .share_percent = worst->share > 0 ? 100 * worst->share : NAN,
        .is_own = worst->is_own || (worst->is_fed && !finding->cause_id[0]),
        .is_background = worst->is_background || type->tier == TIER_BACKGROUND,
    };
}

void findings_snapshot(const struct findings *findings, struct period period, nanos wall_offset,
                       struct frame *frame)
{
    for (size_t i = 0; i < findings->past.count; i++) {
        const struct finding *finding = *(struct finding **)ring_at(&findings->past, i);

        if (finding->last_claimed > period.from && finding->since <= period.to)
            *frame_push(frame, findings) = row_of(finding, findings->now, wall_offset);
    }
    for (size_t i = 0; i < findings->open.count; i++) {
        const struct finding *finding = map_at(&findings->open, i);

        if (finding->confirmed && finding->since <= period.to)
            *frame_push(frame, findings) = row_of(finding, findings->now, wall_offset);
    }
}

void findings_free(struct findings *findings)
{
    map_free(&findings->open, free_finding);
    while (findings->past.count > 0)
        drop_oldest_past(findings);
    ring_free(&findings->past);
}
