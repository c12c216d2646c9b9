#include "analysis/trace/scopes.h"

#include <math.h>

#include "base/strbuf.h"

enum {
    FEW_DURATIONS = 64,
    DIGIT_BITS = 8,
    DIGIT_VALUES = 1 << DIGIT_BITS,
};

struct group {
    const char *name;
    ARRAY(nanos) durations;
    double inside; /* the time that its spans spent in their children */
    nanos longest;
};

/* The way from a path to a longer one. */
struct step {
    uint32_t from, name; /* together, the key */
    uint32_t to;
};

/* The nearest finished span around a level, from whose self time children are taken. */
struct payer {
    size_t level;  /* SIZE_MAX for none */
    nanos covered; /* up to when this level's children have been taken already */
};

struct grouper {
    const struct trace *trace;
    struct scope_request request;
    ARRAY(struct group) groups; /* by name, in the order of the trace's names */
    struct map steps;
    struct trace paths; /* serves as a table of names, with the same limits */
    struct strbuf scratch;
    struct arena arena;
};

static const struct trace *namer(const struct grouper *grouper)
{
    return grouper->request.grouping == SCOPES_BY_PATH ? &grouper->paths : grouper->trace;
}

static struct group *group_at(struct grouper *grouper, uint32_t index)
{
    while (grouper->groups.count <= index) {
        const char *name = trace_name_at(namer(grouper), (uint32_t)grouper->groups.count);

        *array_push(&grouper->groups) = (struct group){.name = name};
    }
    return &grouper->groups.items[index];
}

static uint32_t path_of(struct grouper *grouper, const struct nesting_level *parent,
                        const struct span *span)
{
    const struct step wanted = {parent ? parent->mark : UINT32_MAX, span->name};
    struct step *step = map_get(&grouper->steps, &wanted, offsetof(struct step, to));
    struct strbuf *path = &grouper->scratch;

    if (step)
        return step->to;
    strbuf_clear(path);
    if (parent)
        strbuf_format(path, "%s/", trace_name_at(&grouper->paths, parent->mark));
    strbuf_add_text(path, trace_name_at(grouper->trace, span->name));
    step = arena_alloc(&grouper->arena, sizeof *step);
    *step = wanted;
    step->to = trace_name(&grouper->paths, (struct trace_text){path->data, path->length});
    map_put(&grouper->steps, step, offsetof(struct step, to), step);
    return step->to;
}

static uint32_t group_of(struct grouper *grouper, const struct nesting_level *parent,
                         const struct span *span)
{
    if (grouper->request.grouping == SCOPES_BY_NAME)
        return span->name;

    const char *given = trace_note_of(grouper->trace, span)->category;
    if (grouper->trace->category_is_path && *given)
        return trace_name(&grouper->paths, trace_text_of(given));
    return path_of(grouper, parent, span);
}

static bool counts(const struct grouper *grouper, const struct span *span)
{
    return scope_request_takes(&grouper->request, grouper->trace, span);
}

static void add_call(struct group *group, const struct span *span)
{
    *array_push(&group->durations) = span->duration;
    group->longest = nanos_max(group->longest, span->duration);
}

/* Children that partly overlap each other are not taken from their parent twice. */
static void take_from_parent(struct grouper *grouper, const struct nesting_level *parent,
                             nanos *covered, const struct span *child)
{
    const nanos from = nanos_max(child->start, *covered);

    if (span_end(child) <= from)
        return;
    *covered = span_end(child);
    if (counts(grouper, parent->span))
        group_at(grouper, parent->mark)->inside += (double)(*covered - from);
}

static void group_track(struct grouper *grouper, const struct track *track, uint32_t *labels)
{
    struct nesting nesting = {0};
    ARRAY(struct payer) payers = {0}; /* one for each level */

    for (size_t i = 0; i < track->spans.count && !grouper->paths.over_limit; i++) {
        const struct span *span = &track->spans.items[i];
        struct nesting_level *level = nesting_enter(&nesting, span);
        const size_t depth = nesting.levels.count - 1;

        array_reserve(&payers, depth + 1);
        const size_t payer = depth > 0 ? payers.items[depth - 1].level : SIZE_MAX;
        payers.items[depth] = (struct payer){span->kind == SPAN_WHOLE ? depth : payer, span->start};
        level->mark = group_of(grouper, nesting_parent(&nesting), span);
        if (span->kind == SPAN_WHOLE && payer != SIZE_MAX)
            take_from_parent(grouper, &nesting.levels.items[payer], &payers.items[payer].covered,
                             span);
        if (counts(grouper, span))
            add_call(group_at(grouper, level->mark), span);
        if (labels)
            labels[i] = level->mark;
    }
    array_free(&payers);
    array_free(&nesting.levels);
}

static void group_async(struct grouper *grouper, uint32_t *labels)
{
    const span_list *spans = &grouper->trace->async_spans;

    for (size_t i = 0; i < spans->count && !grouper->paths.over_limit; i++) {
        const uint32_t group = group_of(grouper, NULL, &spans->items[i]);

        if (counts(grouper, &spans->items[i]))
            add_call(group_at(grouper, group), &spans->items[i]);
        if (labels)
            labels[i] = group;
    }
}

static void spread_by_digit(const nanos *from, nanos *to, size_t count, int shift)
{
    size_t next[DIGIT_VALUES + 1] = {0};

    for (size_t i = 0; i < count; i++)
        next[(from[i] >> shift & (DIGIT_VALUES - 1)) + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[from[i] >> shift & (DIGIT_VALUES - 1)]++] = from[i];
}

/* A radix sort: for millions of calls, qsort would take as long as reading them did. */
static void sort_durations(struct group *group)
{
    const size_t count = group->durations.count;

    if (count < FEW_DURATIONS) {
        qsort(group->durations.items, count, sizeof(nanos), nanos_compare);
        return;
    }
    nanos *spare = xreallocarray(NULL, count, sizeof *spare);
    for (int shift = 0; shift < 64 && group->longest >> shift; shift += DIGIT_BITS) {
        nanos *sorted = spare;

        spread_by_digit(group->durations.items, sorted, count, shift);
        spare = group->durations.items;
        group->durations.items = sorted;
    }
    free(spare);
}

/* To a thousandth of a nanosecond, which drops the noise of the arithmetic. */
static double in_ms(double time)
{
    return time < 1e12 ? round(time * 1e3) / 1e9 : time / 1e6;
}

static double percentile(const nanos *sorted, size_t count, double quantile)
{
    const double position = (double)(count - 1) * quantile;
    const size_t rank = (size_t)position;
    const nanos rise = rank + 1 < count ? sorted[rank + 1] - sorted[rank] : 0;

    return (double)sorted[rank] + (double)rise * (position - (double)rank);
}

static double sum_of(const nanos *durations, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += (double)durations[i];
    return sum;
}

static double deviation(const nanos *durations, size_t count, double mean)
{
    double squares = 0;

    for (size_t i = 0; i < count; i++)
        squares += ((double)durations[i] - mean) * ((double)durations[i] - mean);
    return count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
}

static struct scope_row row_of(const struct group *group, bool async, struct arena *arena)
{
    const nanos *sorted = group->durations.items;
    const size_t count = group->durations.count, tail = (count + 19) / 20;
    const double total = sum_of(sorted, count), mean = total / (double)count;
    const double p25 = percentile(sorted, count, 0.25), p75 = percentile(sorted, count, 0.75);

    return (struct scope_row){
        .name = arena_strdup(arena, group->name),
        .async = async,
        .count = (double)count,
        .total_ms = in_ms(total),
        .self_ms = async ? NAN : in_ms(fmax(0, total - group->inside)),
        .min_ms = to_ms(sorted[0]),
        .max_ms = to_ms(sorted[count - 1]),
        .mean_ms = in_ms(mean),
        .std_ms = in_ms(deviation(sorted, count, mean)),
        .p5_ms = in_ms(percentile(sorted, count, 0.05)),
        .p25_ms = in_ms(p25),
        .p50_ms = in_ms(percentile(sorted, count, 0.50)),
        .p75_ms = in_ms(p75),
        .p95_ms = in_ms(percentile(sorted, count, 0.95)),
        .p99_ms = in_ms(percentile(sorted, count, 0.99)),
        .iqr_ms = in_ms(p75 - p25),
        .best_mean_ms = in_ms(sum_of(sorted, tail) / (double)tail),
        .worst_mean_ms = in_ms(sum_of(sorted + count - tail, tail) / (double)tail),
    };
}

/* Leaves the grouper without groups. */
static void add_rows(struct grouper *grouper, bool async, struct scopes *scopes)
{
    for (size_t i = 0; i < grouper->groups.count; i++) {
        struct group *group = &grouper->groups.items[i];

        if (group->durations.count > 0 && !grouper->paths.over_limit) {
            sort_durations(group);
            *array_push(&scopes->rows) = row_of(group, async, &scopes->arena);
            scopes->rows.items[scopes->rows.count - 1].label = (uint32_t)i;
        }
        array_free(&group->durations);
    }
    array_free(&grouper->groups);
}

static uint32_t *make_labels(struct scopes *scopes, size_t index, const span_list *spans)
{
    if (!scopes->labels)
        return NULL;
    return scopes->labels[index] = arena_alloc(&scopes->arena, spans->count * sizeof(uint32_t));
}

bool scopes_measure(const struct trace *trace, struct scope_request request, struct scopes *scopes,
                    struct error *error)
{
    struct grouper grouper = {trace, request};
    const size_t tracks = trace->tracks.count;

    *scopes = (struct scopes){request.grouping};
    if (request.labelled)
        scopes->labels = arena_alloc(&scopes->arena, (tracks + 1) * sizeof *scopes->labels);
    trace_init(&grouper.paths, 0);
    for (size_t i = 0; i < tracks; i++)
        group_track(&grouper, trace->tracks.items[i],
                    make_labels(scopes, i, &trace->tracks.items[i]->spans));
    add_rows(&grouper, false, scopes);
    group_async(&grouper, make_labels(scopes, tracks, &trace->async_spans));
    add_rows(&grouper, true, scopes);

    const char *limit = grouper.paths.over_limit;
    map_free(&grouper.steps, NULL);
    trace_free(&grouper.paths);
    strbuf_free(&grouper.scratch);
    arena_free(&grouper.arena);
    return !limit || failed(error, "its paths are over the limit of %s; use --by name", limit);
}

void scopes_free(struct scopes *scopes)
{
    array_free(&scopes->rows);
    arena_free(&scopes->arena);
    scopes->labels = NULL;
}
