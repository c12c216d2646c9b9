#include "analysis/live/causes.h"

#include "analysis/live/walk.h"

/* How far apart two findings can lie and still be one story. */
#define SLACK (2 * SECOND)
/* Onsets are estimates: an input can seem to fail this long after the node that reads it. */
#define ONSET_ERROR (500 * MILLISECOND)
#define LEAST_PART_OF_DELAY 0.5
#define STOPPING_SHARE 0.9

/* Ways in which one finding can explain another, the most telling first. */
enum path {
    PATH_MACHINE,
    PATH_STOPPED_BENEATH, /* the victim's process hardly runs at all */
    PATH_SAME_PLACE,
    PATH_OWN_SIBLING, /* another output of the node shows that the node itself is at fault */
    PATH_LINKS,       /* plus the distance */
    PATH_BENEATH = PATH_LINKS + WALK_LIMIT + 1,
    PATH_SIBLING,
    PATH_NONE,
};

/* A finding, and where it stands in the topology. */
struct site {
    struct finding *finding;
    const struct claim *claim;
    const struct pipeline *pipeline;
    const struct link *link;
    const struct node *node; /* the subject, or the one writer of the link */
    nanos blur;              /* of its onset, in a thinned recording */
    const struct site *cause;
};

static struct site site_of(const struct model *model, struct finding *finding)
{
    const struct claim *claim = &finding->worst.claim;
    const struct subject *place = claim->at.name ? &claim->at : &claim->subject;
    struct site site = {finding, claim, place->source ? pipeline_of(model, place->source) : NULL};

    if (site.pipeline && place->kind == SUBJECT_NODE)
        site.node = map_get_text(&site.pipeline->nodes, place->name);
    if (site.pipeline && place->kind == SUBJECT_LINK)
        site.link = map_get_text(&site.pipeline->links, place->name);
    if (site.link && site.link->writers.count == 1)
        site.node = site.link->writers.items[0].node;
    if (site.link && site.link->stream)
        site.blur = service_blur(model, site.link->stream);
    return site;
}

static enum tier tier_of(const struct site *site)
{
    return finding_types[site->claim->kind].tier;
}

static bool overlap(const struct finding *a, const struct finding *b)
{
    return b->since <= a->last_claimed + SLACK && a->since <= b->last_claimed + SLACK;
}

/* A share that is unknown, on either side, rules nothing out. */
static bool is_big_enough(const struct claim *cause, const struct claim *victim)
{
    return !(cause->share > 0) || cause->share >= LEAST_PART_OF_DELAY * victim->share;
}

static bool stops_its_process(const struct claim *cause)
{
    return cause->share >= STOPPING_SHARE || finding_types[cause->kind].stops_output;
}

static bool runs_on_thread(const struct node *node, int tid)
{
    return tid == 0 || node->tids.count == 0 || node_has_thread(node, tid);
}

static bool has_process(const struct pipeline *pipeline, int pid)
{
    for (size_t i = 0; pid > 0 && i < pipeline->nodes.count; i++)
        if (((const struct node *)map_at(&pipeline->nodes, i))->pid == pid)
            return true;
    return false;
}

static bool is_of_process(const struct claim *cause, int pid, const struct node *node)
{
    return subject_is_process(&cause->subject) && pid > 0 && cause->subject.pid == pid &&
           (!node || runs_on_thread(node, cause->thread));
}

/* A stop that comes late in a trouble, as when the process is killed for it, is not its cause. */
static bool comes_too_late(const struct site *cause, const struct site *victim)
{
    const nanos lag = cause->finding->since - victim->finding->since;
    const bool is_death = cause->claim->kind == FINDING_PROCESS_DOWN;

    if (!stops_its_process(cause->claim))
        return tier_of(victim) == TIER_CAUSE && lag > SLACK;
    if (is_death && tier_of(victim) == TIER_CAUSE)
        return lag > ONSET_ERROR;
    return lag > SLACK && (victim->finding->is_unseen ||
                           victim->finding->last_claimed - cause->finding->since < lag);
}

static bool lies_beneath(const struct site *cause, const struct site *victim)
{
    const struct claim *deeper = cause->claim, *claim = victim->claim;
    const bool is_same_role = deeper->subject.kind == SUBJECT_ROLE &&
                              subject_is_process(&claim->subject) &&
                              strcmp(deeper->subject.name, claim->subject.name) == 0;
    const bool moved_the_culprit =
        deeper->kind == FINDING_PLACEMENT && is_of_process(deeper, claim->culprit_pid, NULL);

    if (deeper->kind >= claim->kind || !is_big_enough(deeper, claim) ||
        comes_too_late(cause, victim))
        return false;
    /* A pipeline that runs flat out competes with itself, which is not why one node is slowest. */
    if ((claim->kind == FINDING_BOTTLENECK || claim->kind == FINDING_CPU_BOUND) &&
        !deeper->is_own && victim->pipeline && has_process(victim->pipeline, deeper->culprit_pid))
        return false;
    return is_same_role || moved_the_culprit ||
           is_of_process(deeper, claim->subject.pid, victim->node);
}

/* A server is lost when its process stops or dies. */
static bool silences_server(const struct site *cause, const struct site *loss)
{
    const struct source_state *server = loss->claim->subject.source;

    return loss->claim->kind == FINDING_SOURCE_LOST && server && stops_its_process(cause->claim) &&
           cause->claim->thread == 0 && is_of_process(cause->claim, server->pid, NULL) &&
           cause->finding->since - loss->finding->since <= SLACK;
}

/* A server that its watchdog ends may also crash on the way out. */
static bool ends_server(const struct site *cause, const struct claim *end)
{
    const struct source_state *server = cause->claim->subject.source;

    return cause->finding->latest.claim.is_fatal &&
           (end->kind == FINDING_SOURCE_LOST
                ? end->subject.source == server
                : end->kind == FINDING_PROCESS_DOWN && is_of_process(end, server->pid, NULL));
}

/* Bad items can make others bad, and a lack of items can do that too; only a lack makes a lack. */
static bool can_spread(const struct claim *cause, const struct claim *victim)
{
    const bool is_lack = cause->kind <= FINDING_SLOW;

    if (victim->kind <= FINDING_SLOW)
        return is_lack && is_big_enough(cause, victim);
    return is_lack || cause->kind <= victim->kind;
}

/* Any input can make an output bad, but only one that it waits for can make it late. */
static bool depends_on(const struct site *victim, const struct link *input)
{
    const struct service *output = victim->link ? victim->link->stream : NULL;

    return !output || !input->stream || victim->claim->kind == FINDING_INVALID ||
           service_waits_for(output, input->stream);
}

static bool is_fed_by(const struct site *site, const struct site *other)
{
    return site->node && other->link && port_find(&other->link->readers, site->node) &&
           depends_on(site, other->link);
}

static bool began_in_time(const struct site *cause, const struct site *victim)
{
    const nanos lag =
        cause->finding->since - victim->finding->since - nanos_max(cause->blur, victim->blur);

    if (cause->claim->is_own)
        return lag <= SLACK || !cause->link;
    return !cause->link || lag <= (is_fed_by(cause, victim) ? 0 : ONSET_ERROR);
}

static bool stands_at(const struct site *cause, const struct step *step)
{
    if (cause->link)
        return cause->link == step->link;
    if (cause->node)
        return cause->node == step->node;
    return step->node && stops_its_process(cause->claim) &&
           is_of_process(cause->claim, step->node->pid, step->node);
}

static enum path path_by_links(const struct site *cause, const struct site *victim,
                               const struct walk *walk)
{
    if (!can_spread(cause->claim, victim->claim) || !began_in_time(cause, victim) ||
        (cause->link && !depends_on(victim, cause->link)))
        return PATH_NONE;
    for (size_t i = 1; i < walk->count; i++)
        if (stands_at(cause, &walk->steps[i]))
            return PATH_LINKS + walk->steps[i].distance;
    return PATH_NONE;
}

/* Two outputs of one node that fail together are one fault. */
static enum path path_by_sibling(const struct site *cause, const struct site *victim)
{
    const nanos lead = victim->finding->since - cause->finding->since;
    const nanos slack = SLACK + nanos_max(cause->blur, victim->blur);

    if (!cause->link || !victim->link || !cause->node || cause->node != victim->node ||
        !can_spread(cause->claim, victim->claim) || victim->claim->is_own > cause->claim->is_own)
        return PATH_NONE;
    if (cause->claim->is_own > victim->claim->is_own)
        return lead >= -slack ? PATH_OWN_SIBLING : PATH_NONE;
    /* Of two onsets that thinning has blurred together, the sharper one speaks. */
    if (cause->blur != victim->blur && llabs(lead) <= nanos_max(cause->blur, victim->blur) &&
        cause->claim->kind <= FINDING_SLOW && victim->claim->kind <= FINDING_SLOW)
        return cause->blur < victim->blur ? PATH_SIBLING : PATH_NONE;
    /* An alert is raised once the fault has lasted, however long that takes. */
    return lead >= 0 && (lead <= slack || victim->claim->kind == FINDING_ALERT) ? PATH_SIBLING
                                                                                : PATH_NONE;
}

static bool is_same_place(const struct site *a, const struct site *b)
{
    return a->link == b->link && a->node == b->node && (a->link || a->node);
}

/* A child that is killed takes its links with it, so the moment has to show the way. */
static bool strands_its_parent(const struct site *cause, const struct site *victim)
{
    return cause->claim->dependant_pid > 0 &&
           cause->claim->dependant_pid == victim->claim->subject.pid &&
           tier_of(victim) == TIER_SYMPTOM &&
           llabs(victim->finding->since - cause->finding->since) <= SLACK / 2;
}

static enum path path_between(const struct site *cause, const struct site *victim,
                              const struct walk *walk)
{
    const enum finding_kind kind = victim->claim->kind;

    if (tier_of(cause) == TIER_BACKGROUND || cause->claim->is_warning ||
        cause->claim->kind == FINDING_ALERT || !overlap(cause->finding, victim->finding))
        return PATH_NONE;
    if (tier_of(cause) == TIER_MACHINE)
        return victim->finding->since >= cause->finding->since - SLACK &&
                       (finding_is_symptom(kind) || kind == FINDING_BLOCKED || kind == FINDING_HUNG)
                   ? PATH_MACHINE
                   : PATH_NONE;
    /* An eviction is the doing of a queue's readers, and only they suffer from it. */
    if (cause->claim->kind == FINDING_SLOTS || kind == FINDING_SLOTS)
        return finding_is_symptom(kind) ? path_by_links(cause, victim, walk) : PATH_NONE;
    if (silences_server(cause, victim) || strands_its_parent(cause, victim))
        return PATH_STOPPED_BENEATH;
    if (ends_server(cause, victim->claim))
        return PATH_SAME_PLACE;
    if (lies_beneath(cause, victim))
        return stops_its_process(cause->claim) ? PATH_STOPPED_BENEATH : PATH_BENEATH;
    if (is_same_place(cause, victim))
        return cause->claim->kind < kind && cause->claim->is_own >= victim->claim->is_own
                   ? PATH_SAME_PLACE
                   : PATH_NONE;

    const enum path by_links = path_by_links(cause, victim, walk);
    const enum path by_sibling = path_by_sibling(cause, victim);
    return by_links < by_sibling ? by_links : by_sibling;
}

static bool descends_from(const struct site *site, const struct site *ancestor)
{
    while (site && site != ancestor)
        site = site->cause;
    return site != NULL;
}

static bool is_likelier(const struct site *a, const struct site *b)
{
    if (tier_of(a) == TIER_CAUSE && a->claim->kind != b->claim->kind)
        return a->claim->kind < b->claim->kind;
    if (a->claim->is_own != b->claim->is_own)
        return a->claim->is_own;
    if (tier_of(b) != TIER_CAUSE && a->claim->kind != b->claim->kind)
        return a->claim->kind < b->claim->kind;
    return tier_of(b) != TIER_CAUSE && a->finding->since < b->finding->since;
}

static const struct site *find_cause(const struct site *sites, size_t count,
                                     const struct site *victim)
{
    const bool overflows = !victim->link && victim->claim->kind == FINDING_DROPPING;
    const struct site *best = NULL;
    enum path shortest = PATH_NONE;
    struct walk walk;

    walk.count = 0;
    if (victim->node && !victim->claim->is_own)
        walk_from(&walk, victim->node, overflows ? WALK_TO_CAUSES_DOWNSTREAM : WALK_TO_CAUSES);
    for (const struct site *cause = sites; cause < sites + count; cause++) {
        const enum path path = path_between(cause, victim, &walk);

        if ((path < shortest || (best && path == shortest && is_likelier(cause, best))) &&
            !descends_from(cause, victim)) {
            best = cause;
            shortest = path;
        }
    }
    return best;
}

static int latest_first(const void *left, const void *right)
{
    const struct finding *a = ((const struct site *)left)->finding;
    const struct finding *b = ((const struct site *)right)->finding;

    return a->since != b->since ? (a->since < b->since) - (a->since > b->since)
                                : strcmp(b->id, a->id);
}

/* One that has found no cause this time must not point at its own victim. */
static void record_cause(const struct site *sites, size_t count, const struct site *site)
{
    struct finding *finding = site->finding;

    if (site->cause)
        memcpy(finding->cause_id, site->cause->finding->id, sizeof finding->cause_id);
    for (size_t i = 0; !site->cause && finding->cause_id[0] && i < count; i++)
        if (strcmp(sites[i].finding->id, finding->cause_id) == 0 && descends_from(&sites[i], site))
            finding->cause_id[0] = '\0';
}

void causes_find(const struct model *model, struct findings *findings)
{
    if (findings->open.count < 2)
        return;
    struct site *sites = xcalloc(findings->open.count, sizeof *sites);
    size_t count = 0;

    for (size_t i = 0; i < findings->open.count; i++)
        if (((struct finding *)map_at(&findings->open, i))->confirmed)
            sites[count++] = site_of(model, map_at(&findings->open, i));
    /* So where findings explain one another in a ring, the earliest is left as the cause. */
    qsort(sites, count, sizeof *sites, latest_first);
    for (size_t i = 0; i < count; i++)
        if (tier_of(&sites[i]) != TIER_BACKGROUND)
            sites[i].cause = find_cause(sites, count, &sites[i]);
    for (size_t i = 0; i < count; i++)
        record_cause(sites, count, &sites[i]);
    free(sites);
}
