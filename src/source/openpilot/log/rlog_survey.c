#include "source/openpilot/log/rlog_survey.h"

#include "source/openpilot/catalog.h"
#include "source/openpilot/log/rlog_file.h"

/* Byte offsets of the wall clock's reading: in nanoseconds, and in the last case microseconds. */
enum {
    INIT_DATA_WALL = 8,
    CLOCKS_WALL = 24,
    SYSTEM_LOG_WALL = 8,
};

/* The rest of initData: a byte offset, and the indices of pointers. */
enum {
    INIT_DATA_FLAGS = 2, /* bit 0: dirty */
    INIT_DATA_VERSION_POINTER = 3,
    INIT_DATA_COMMIT_POINTER = 8,
    INIT_DATA_BRANCH_POINTER = 9,
};

enum {
    LABEL_SIZE = 128,
    CLUSTER_LIMIT = 32,
    STRAY_COUNT = 8, /* a cluster smaller than this may be nothing but strays */
    FAST_HZ = 100,
};

#define CLUSTER_GAP (10 * SECOND)
#define HOLE_LIMIT (600 * SECOND) /* between segments that were put into one file */
#define EARLIEST_WALL (INT64_C(1451606400) * SECOND) /* 2016, before openpilot */

/* A qlog keeps one in ten of the fastest messages, or fewer. No system drives that slowly. */
#define THINNED_SHARE 0.15

/*
 * Stamps that lie together. A damaged one, or one from another clock, starts a cluster of its own,
 * and so cannot stretch a minute's log over years.
 */
struct cluster {
    nanos first, last, disorder;
    uint64_t count;
};

struct survey {
    struct cluster clusters[CLUSTER_LIMIT];
    struct cluster by_tag[TAG_LIMIT];
    nanos wall_offset;
    bool has_clocks;
    char version[LABEL_SIZE], commit[LABEL_SIZE], branch[LABEL_SIZE];
    bool dirty;
};

static void add_stamp(struct cluster *cluster, nanos stamp)
{
    if (cluster->count++ == 0)
        cluster->first = cluster->last = stamp;
    cluster->first = nanos_min(cluster->first, stamp);
    cluster->last = nanos_max(cluster->last, stamp);
    cluster->disorder = nanos_max(cluster->disorder, cluster->last - stamp);
}

static bool is_near(const struct cluster *cluster, nanos first, nanos last, nanos reach)
{
    return cluster->count > 0 && last >= cluster->first - reach && first <= cluster->last + reach;
}

static struct cluster *cluster_for(struct survey *survey, nanos stamp)
{
    struct cluster *smallest = survey->clusters;

    for (struct cluster *each = survey->clusters; each < survey->clusters + CLUSTER_LIMIT; each++) {
        if (is_near(each, stamp, stamp, CLUSTER_GAP))
            return each;
        if (each->count < smallest->count)
            smallest = each;
    }
    *smallest = (struct cluster){0};
    return smallest;
}

static bool belongs_with(const struct cluster *part, const struct cluster *whole)
{
    const bool has_weight = part->count >= STRAY_COUNT || whole->count < STRAY_COUNT;

    return is_near(part, whole->first, whole->last, has_weight ? HOLE_LIMIT : CLUSTER_GAP);
}

/* The largest, with all that belong with it. Empties the clusters that it takes. */
static struct cluster main_cluster(struct cluster clusters[CLUSTER_LIMIT])
{
    struct cluster *largest = clusters;

    for (size_t i = 0; i < CLUSTER_LIMIT; i++)
        if (clusters[i].count > largest->count)
            largest = &clusters[i];
    for (size_t round = 0; round < CLUSTER_LIMIT; round++) {
        for (struct cluster *part = clusters; part < clusters + CLUSTER_LIMIT; part++) {
            if (part != largest && belongs_with(part, largest)) {
                largest->first = nanos_min(largest->first, part->first);
                largest->last = nanos_max(largest->last, part->last);
                /* Which of the two was written first is no longer known. */
                largest->disorder = largest->last - largest->first;
                part->count = 0;
            }
        }
    }
    return *largest;
}

/* A device sets its clock some time after it boots, so the last word on it is the best. */
static void note_wall_time(struct survey *survey, const struct envelope *envelope)
{
    const struct capnp_struct body = capnp_struct_at(&envelope->event, 0);
    nanos wall = 0;

    if (envelope->tag == TAG_CLOCKS)
        wall = stamp_at(&body, CLOCKS_WALL);
    else if (envelope->tag == TAG_INIT_DATA && !survey->has_clocks)
        wall = stamp_at(&body, INIT_DATA_WALL);
    else if (envelope->tag == TAG_SYSTEM_LOG && !survey->wall_offset)
        wall = stamp_from(capnp_u64(&body, SYSTEM_LOG_WALL) * MICROSECOND);
    if (wall >= EARLIEST_WALL && wall > envelope->stamp) {
        survey->wall_offset = wall - envelope->stamp;
        survey->has_clocks |= envelope->tag == TAG_CLOCKS;
    }
}

static void note_software(struct survey *survey, const struct envelope *envelope)
{
    const struct capnp_struct body = capnp_struct_at(&envelope->event, 0);

    capnp_text_copy(survey->version, LABEL_SIZE, capnp_text_at(&body, INIT_DATA_VERSION_POINTER));
    capnp_text_copy(survey->commit, LABEL_SIZE, capnp_text_at(&body, INIT_DATA_COMMIT_POINTER));
    capnp_text_copy(survey->branch, LABEL_SIZE, capnp_text_at(&body, INIT_DATA_BRANCH_POINTER));
    survey->dirty = capnp_bit(&body, INIT_DATA_FLAGS, 0);
}

static void note_message(struct survey *survey, const struct envelope *envelope)
{
    if (envelope->tag == TAG_INIT_DATA)
        note_software(survey, envelope);
    if (envelope->stamp == 0)
        return;
    note_wall_time(survey, envelope);
    /* Every segment repeats the route's initData, with the stamp that it had then. */
    if (envelope->tag != TAG_INIT_DATA)
        add_stamp(cluster_for(survey, envelope->stamp), envelope->stamp);
    if (envelope->tag < TAG_LIMIT)
        add_stamp(&survey->by_tag[envelope->tag], envelope->stamp);
}

static bool looks_thinned(const struct survey *survey, const struct segment *segment)
{
    size_t thin = 0;

    for (size_t i = 0; i < catalog_size; i++) {
        const struct cluster *seen = &survey->by_tag[catalog[i].tag];
        const nanos first = nanos_max(seen->first, segment->start);
        const nanos last = nanos_min(seen->last, segment->end);

        if (catalog[i].hz < FAST_HZ || seen->count < 2)
            continue;
        if ((double)(seen->count - 1) > THINNED_SHARE * catalog[i].hz * to_seconds(last - first))
            return false;
        thin++;
    }
    return thin > 0;
}

static char *copy_unless_empty(const char *text)
{
    return *text ? xstrdup(text) : NULL;
}

static bool conclude(struct segment *segment, struct survey *survey, const char *path,
                     const char *flaw, struct error *error)
{
    const struct cluster bulk = main_cluster(survey->clusters);

    if (bulk.count == 0)
        return failed(error, "cannot read %s: %s", path,
                      *flaw ? flaw : "it holds no message with a time");
    *segment = (struct segment){
        .path = xstrdup(path),
        .flaw = copy_unless_empty(flaw),
        .start = bulk.first,
        .end = bulk.last,
        .disorder = bulk.disorder,
        .wall_offset = survey->wall_offset,
        .number = -1,
        .version = copy_unless_empty(survey->version),
        .commit = copy_unless_empty(survey->commit),
        .branch = copy_unless_empty(survey->branch),
        .dirty = survey->dirty,
    };
    segment->thinned = strstr(basename(path), "qlog") || looks_thinned(survey, segment);
    return true;
}

bool segment_survey(struct segment *segment, const char *path, struct error *error)
{
    struct survey survey = {0};
    struct rlog_message message;
    struct rlog_file file;

    if (!rlog_file_open(&file, path, error))
        return false;
    while (rlog_file_next(&file, &message))
        note_message(&survey, &message.envelope);
    rlog_file_close(&file);
    return conclude(segment, &survey, path, file.flaw.text, error);
}

void segment_free(struct segment *segment)
{
    free(segment->path);
    free(segment->flaw);
    free(segment->version);
    free(segment->commit);
    free(segment->branch);
}
