#include "source/kotekan/losses.h"

#include "base/text.h"

#define FIND_THE_DELAY "find what delays these frames on their way"
#define READ_FASTER "give the capture cores of its own, or enlarge its rings"

struct counter_kind {
    const char *metric;
    struct loss loss;
};

/* Those with no reason drop because a later stage, or a peer, does not keep up. */
// clang-format off
static const struct counter_kind known[] = {
    {"kotekan_valve_dropped_frames_total", {"frames"}},
    {"kotekan_buffer_recv_dropped_frame_total", {"frames"}},
    {"kotekan_buffer_send_dropped_frame_count", {"frames"}},
    {"kotekan_baseband_readout_dropped_frames_total", {"frames"}},
    {"kotekan_vdif_lost_frames_total", {"frames"}},
    {"kotekan_writer_late_frame_total",
        {"frames", "they come too late for its window", FIND_THE_DELAY ", or widen `window`"}},
    {"kotekan_writer_bad_dataset_frame_total",
        {"frames", "their dataset is not one that it can write", "see its log for the dataset"}},
    {"kotekan_hdf5N2Write_add_frame_errors_total",
        {"frames", "it cannot add them to its file", "see that counter's reason, and its log"}},
    {"kotekan_vissharedmemwriter_dropped_frame_total",
        {"frames", "they come too late or out of order", FIND_THE_DELAY}},
    {"kotekan_applygains_late_frame_count",
        {"frames", "they are older than any gains that it has", FIND_THE_DELAY}},
    {"kotekan_receiveflags_late_frame_count",
        {"frames", "they are older than any flags that it has", FIND_THE_DELAY}},
    {"kotekan_visaccumulate_skipped_frame_total",
        {"frames", "they are too old, or follow one that was skipped", FIND_THE_DELAY}},
    {"kotekan_N2accumulate_skipped_frame_total",
        {"frames", "they are too old, or follow one that was skipped", FIND_THE_DELAY}},
    {"kotekan_timedownsample_skipped_frame_total", {"frames", "they are too old", FIND_THE_DELAY}},
    {"kotekan_dpdk_rx_lost_packets_total", {"packets"}},
    {"kotekan_dpdk_lost_samples_total", {"samples"}},
    {"kotekan_dpdk_nic_rx_missed_total", {"packets", NULL, READ_FASTER}},
    {"kotekan_dpdk_nic_rx_nombuf_total", {"packets", NULL, READ_FASTER}},
    {"kotekan_dpdk_distributor_ring_full_dropped_packets_total", {"packets", NULL, READ_FASTER}},
    {"kotekan_dpdk_distributor_invalid_stream_id_packets_total",
        {"packets", "their stream id is out of range", "check the boards' stream ids"}},
    {"kotekan_dpdk_crs16_out_of_window_packets_total",
        {"packets", "they belong to no frame that is being filled", "check the boards' clocks"}},
    {"kotekan_dpdk_nic_rx_errors_total", {"packets", "they arrive damaged", "check the link"}},
    {"kotekan_dpdk_rx_errors_total", {"packets", "they arrive damaged", "check the link"}},
    {"kotekan_rfiframedrop_dropped_frame_total",
        {"frames", "it finds interference in them, as it is meant to", "see its thresholds", true}},
    {"kotekan_rfibroadcast_dropped_sample_total",
        {"samples", "it finds interference in them, as it is meant to", "see its thresholds", true}},
};
// clang-format on

static const struct loss unknown_losses[] = {{"frames"}, {"packets"}, {"samples"}, {"items"}};
static const struct loss skipped_on_purpose = {
    "frames", "they are flagged, or lie before its first window", "see what flags them", true};

struct tally_of_loss {
    const struct loss *loss;
    struct counter counter;
    double sum; /* of the reading in progress; NaN while it has no sample */
    char key[]; /* the stage, a NUL, the metric, and whether it is intended */
};

/* kotekan declares some of its counters as gauges, so the name must tell a count from a level. */
static bool names_a_loss(const struct metrics_sample *sample)
{
    static const char *const words[] = {"_dropped",   "_drops",         "_lost",      "_missed",
                                        "_discarded", "_skipped_frame", "_late_frame"};
    static const char *const levels[] = {"_seconds", "_ratio", "_fraction",
                                         "_percent", "_rate",  "_timestamp"};
    bool is_loss = false;

    for (size_t i = 0; i < COUNT_OF(words); i++)
        is_loss |= slice_has(sample->name, words[i]);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        is_loss &= !slice_ends_with(sample->name, levels[i]);
    return is_loss && (sample->role == METRICS_COUNTER || sample->role == METRICS_GAUGE);
}

static const struct loss *loss_in(const struct metrics_sample *sample)
{
    const struct metrics_label *reason = metrics_label(sample, "reason");
    const struct loss *loss = unknown_losses;

    if (reason && slice_ends_with(sample->name, "_skipped_frame_total") &&
        !slice_is(reason->value, "age") && !slice_is(reason->value, "blocked"))
        return &skipped_on_purpose;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (slice_is(sample->name, known[i].metric))
            return &known[i].loss;
    /* The name may have the unit in the singular. */
    while (loss < &unknown_losses[COUNT_OF(unknown_losses) - 1] &&
           !memmem(sample->name.start, sample->name.length, loss->unit, strlen(loss->unit) - 1))
        loss++;
    return names_a_loss(sample) ? loss : NULL;
}

bool losses_count(const struct metrics_sample *sample)
{
    return loss_in(sample) != NULL;
}

void losses_add(struct losses *losses, const struct node *stage,
                const struct metrics_sample *sample)
{
    const struct loss *loss = loss_in(sample);
    const size_t stage_length = strlen(stage->name);
    const size_t length = stage_length + 1 + sample->name.length + 1;
    struct tally_of_loss *fresh = xmalloc(sizeof *fresh + length);

    /* A labelled counter appears with its first loss, so one that is new has risen from zero. */
    *fresh = (struct tally_of_loss){loss, {losses->read_at != 0, losses->read_at, 0}, NAN};
    memcpy(fresh->key, stage->name, stage_length + 1);
    memcpy(fresh->key + stage_length + 1, sample->name.start, sample->name.length);
    fresh->key[length - 1] = (char)loss->is_intended;

    struct tally_of_loss *tally = map_get(&losses->tallies, fresh->key, length);
    if (tally)
        free(fresh);
    else
        map_put(&losses->tallies, fresh->key, length, tally = fresh);
    tally->sum = fmax(tally->sum, 0) + sample->value;
}

/*
 * Which of a stage's counters speaks for it: one that rises, unintended before intended; then one
 * with a known rate; and samples last, since they are counted again in the packets that held them.
 */
static int weight_of(const struct loss *loss, double rate)
{
    return 8 * (rate > 0 && !loss->is_intended) + 4 * (rate > 0) + 2 * !isnan(rate) +
           !text_equal(loss->unit, "samples");
}

/* A frame is dropped for one reason, so those add up. A packet is missed at every layer. */
static void add_to_stage(struct node *stage, const struct tally_of_loss *tally, double rate)
{
    const struct loss *loss = tally->loss;
    const int lead =
        stage->loss.unit ? weight_of(loss, rate) - weight_of(&stage->loss, stage->drop_rate) : 1;
    const bool adds =
        lead == 0 && text_equal(loss->unit, "frames") && text_equal(stage->loss.unit, "frames");
    const bool leads = lead > 0 || (lead == 0 && rate > stage->drop_rate);

    if (leads)
        stage->loss = *loss;
    if (adds || leads) {
        stage->drop_rate = rate + (adds ? stage->drop_rate : 0);
        stage->drops.total = tally->sum + (adds ? stage->drops.total : 0);
    }
}

struct settling {
    struct pipeline *pipeline;
    nanos now;
};

static bool settle(void *value, void *context)
{
    struct tally_of_loss *tally = value;
    const struct settling *settling = context;
    struct node *stage = map_get_text(&settling->pipeline->nodes, tally->key);

    if (!stage || isnan(tally->sum)) {
        free(tally);
        return true;
    }
    add_to_stage(stage, tally, counter_advance(&tally->counter, settling->now, tally->sum));
    tally->sum = NAN;
    return false;
}

void losses_settle(struct losses *losses, struct pipeline *pipeline, nanos now)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *stage = map_at(&pipeline->nodes, i);

        stage->loss = (struct loss){0};
        stage->drop_rate = NAN;
    }
    map_remove_if(&losses->tallies, settle, &(struct settling){pipeline, now});
    losses->read_at = now;
}

void losses_free(struct losses *losses)
{
    map_free(&losses->tallies, free);
    *losses = (struct losses){0};
}
