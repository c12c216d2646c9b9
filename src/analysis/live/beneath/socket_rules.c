/* Processes whose sockets lose what they carry, or hold it back. */
#include "analysis/live/process_claims.h"
#include "analysis/live/rules.h"

/* Bulk transfers find their speed by losing a segment in some hundreds. */
static const double resent_percent[] = {1.5, 0.5};
static const double closed_percent[] = {50, 25};
static const double held_percent[] = {10, 4};

static void judge_datagrams(const struct process *process, struct findings *findings)
{
    const struct packet_loss *loss = &process->inspection->loss;
    struct claim claim = claim_on(process, FINDING_PACKET_DROPS, loss->since);

    claim.is_background = false; /* what is lost is harm enough, though nobody waits */
    if (loss->per_second > 0)
        findings_claim(findings, &claim,
                       "%s loses %.*f UDP datagrams a second at port %d (%.0f so far): it reads "
                       "too slowly, or its receive buffer is too small",
                       process->row.name, loss->per_second < 10, loss->per_second, loss->port,
                       process->inspection->detail.udp_drops);
}

static void judge_retransmissions(const struct process *process, struct findings *findings)
{
    const struct tcp_trouble *trouble = &process->inspection->around.tcp[TCP_RETRANSMITS];
    struct claim claim = claim_on(process, FINDING_PACKET_DROPS, trouble->since);

    if (!claim_reaches(findings, &claim, trouble->percent, resent_percent))
        return;
    claim.severity = trouble->percent;
    claim.advice = "check the path for loss (mtr, ethtool -S), and the peer's firewall";
    if (trouble->timeouts)
        findings_claim(findings, &claim,
                       "%s gets no answer from %s: TCP has retransmitted %u times in a row",
                       process->row.name, trouble->peer, trouble->timeouts);
    else
        findings_claim(findings, &claim,
                       "%s loses TCP segments on the way to %s: %.*f%% are retransmitted (%.1f a "
                       "second), and each holds up what follows it",
                       process->row.name, trouble->peer, trouble->percent < 10, trouble->percent,
                       trouble->per_second);
}

static void judge_nagle(const struct process *process, struct findings *findings)
{
    const struct tcp_trouble *trouble = &process->inspection->around.tcp[TCP_NAGLE];
    struct claim claim = claim_on(process, FINDING_BLOCKED, trouble->since);

    if (!claim_reaches(findings, &claim, trouble->percent, held_percent))
        return;
    claim.severity = trouble->percent;
    claim.share = trouble->percent / 100;
    claim.advice = "set TCP_NODELAY on that socket, or send each message with one write";
    findings_claim(findings, &claim,
                   "%s has small writes to %s held back by Nagle's rule %.0f%% of the time, until "
                   "the write before is acknowledged",
                   process->row.name, trouble->peer, trouble->percent);
}

/* Where the connection is a link of a pipeline, the walk goes on to the reader and names it. */
static void judge_peer(const struct process *process, struct findings *findings)
{
    const struct tcp_trouble *trouble = &process->inspection->around.tcp[TCP_SLOW_PEER];
    struct claim claim = claim_on(process, FINDING_BLOCKED, trouble->since);

    if (process->inspection->reasons & INSPECT_STAGE ||
        !claim_reaches(findings, &claim, trouble->percent, closed_percent))
        return;
    claim.severity = trouble->percent;
    claim.share = trouble->percent / 100;
    claim.confirm = 1500 * MILLISECOND;
    claim.advice = "run pipetop on that reader, or send it less";
    findings_claim(findings, &claim,
                   "%s is held up by a slow TCP reader at %s, whose window is closed %.0f%% of the "
                   "time",
                   process->row.name, trouble->peer, trouble->percent);
}

void socket_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->watchlist.inspected.count; i++) {
        const struct process *process = model->watchlist.inspected.items[i];

        if (!process_is_judged(process))
            continue;
        judge_datagrams(process, findings);
        judge_retransmissions(process, findings);
        /* A server's buffers tell whether a socket holds it up, and which of its stages. */
        if (watchlist_has_server(&model->watchlist, process->row.pid))
            continue;
        judge_nagle(process, findings);
        judge_peer(process, findings);
    }
}
