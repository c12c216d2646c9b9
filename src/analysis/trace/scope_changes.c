#include "analysis/trace/scope_changes.h"

#include <math.h>

#include "base/strbuf.h"

const char *const scope_fate_names[] = {"same", "slower", "faster", "new", "vanished", NULL};

/* The rows that share a key, and are not yet paired. */
struct bucket {
    size_t counts[2];
    size_t rows[2]; /* the last from each side */
};

struct matcher {
    const struct scopes *sides[2];
    bool *paired[2];
    scope_changes changes;
};

static double percent_of(double before, double after)
{
    return before > 0 ? (after - before) / before * 100 : NAN;
}

static double delta_of(double before, double after)
{
    return round((after - before) * 1e9) / 1e9;
}

static bool is_within_noise(const struct scope_row *before, const struct scope_row *after)
{
    const double error = sqrt(before->std_ms * before->std_ms / before->count +
                              after->std_ms * after->std_ms / after->count);

    return fabs(after->mean_ms - before->mean_ms) < 2 * error;
}

static struct scope_change change_of(const struct scope_row *before, const struct scope_row *after)
{
    static const struct scope_row absent = {
        .total_ms = NAN, .self_ms = NAN, .mean_ms = NAN, .p50_ms = NAN, .p95_ms = NAN};
    const struct scope_row *old = before ? before : &absent, *new = after ? after : &absent;
    const struct scope_row *known = after ? new : old;
    const double delta = delta_of(old->mean_ms, new->mean_ms);
    const enum scope_fate drift = delta > 0 ? SCOPE_SLOWER : delta < 0 ? SCOPE_FASTER : SCOPE_SAME;

    return (struct scope_change){
        .name = known->name,
        .async = known->async,
        .fate = before && after ? drift
                : after         ? SCOPE_NEW
                                : SCOPE_VANISHED,
        .within_noise = is_within_noise(old, new),
        .before = before,
        .after = after,
        .count_before = old->count,
        .count_after = new->count,
        .mean_before_ms = old->mean_ms,
        .mean_after_ms = new->mean_ms,
        .mean_delta_ms = delta,
        .mean_percent = percent_of(old->mean_ms, new->mean_ms),
        .p50_delta_ms = delta_of(old->p50_ms, new->p50_ms),
        .p50_percent = percent_of(old->p50_ms, new->p50_ms),
        .p95_delta_ms = delta_of(old->p95_ms, new->p95_ms),
        .p95_percent = percent_of(old->p95_ms, new->p95_ms),
        .total_delta_ms = delta_of(old->total_ms, new->total_ms),
        .total_percent = percent_of(old->total_ms, new->total_ms),
        .self_delta_ms = delta_of(old->self_ms, new->self_ms),
        .weight_ms = (before && after) ? fabs(delta) * new->count : known->total_ms,
    };
}

static void spell_key(struct strbuf *key, const struct scope_row *row, bool without_lines)
{
    strbuf_clear(key);
    strbuf_add_char(key, row->async ? 'a' : 't');
    for (const char *at = row->name; *at; at++) {
        const size_t digits = *at == ':' ? strspn(at + 1, "0123456789") : 0;

        strbuf_add_char(key, *at);
        if (without_lines && digits > 0 && at[1 + digits] == ')')
            at += digits;
    }
}

static void fill_buckets(const struct matcher *matcher, int side, bool without_lines,
                         struct map *buckets, struct arena *arena)
{
    struct strbuf key = {0};

    for (size_t i = 0; i < matcher->sides[side]->rows.count; i++) {
        if (matcher->paired[side][i])
            continue;
        spell_key(&key, &matcher->sides[side]->rows.items[i], without_lines);

        struct bucket *bucket = map_get_text(buckets, key.data);
        if (!bucket) {
            bucket = arena_alloc(arena, sizeof *bucket);
            map_put_text(buckets, arena_strdup(arena, key.data), bucket);
        }
        bucket->counts[side]++;
        bucket->rows[side] = i;
    }
    strbuf_free(&key);
}

static void pair_rows(struct matcher *matcher, bool without_lines)
{
    struct map buckets = {0};
    struct arena arena = {0};

    for (int side = 0; side < 2; side++)
        fill_buckets(matcher, side, without_lines, &buckets, &arena);
    for (size_t i = 0; i < buckets.count; i++) {
        const struct bucket *bucket = map_at(&buckets, i);

        if (bucket->counts[0] != 1 || bucket->counts[1] != 1)
            continue;
        matcher->paired[0][bucket->rows[0]] = matcher->paired[1][bucket->rows[1]] = true;
        *array_push(&matcher->changes) = change_of(&matcher->sides[0]->rows.items[bucket->rows[0]],
                                                   &matcher->sides[1]->rows.items[bucket->rows[1]]);
    }
    map_free(&buckets, NULL);
    arena_free(&arena);
}

scope_changes scopes_compare(const struct scopes *before, const struct scopes *after)
{
    struct matcher matcher = {
        .sides = {before, after},
        .paired = {xcalloc(before->rows.count, sizeof(bool)),
                   xcalloc(after->rows.count, sizeof(bool))},
    };

    pair_rows(&matcher, false);
    pair_rows(&matcher, true);
    for (size_t i = 0; i < before->rows.count; i++)
        if (!matcher.paired[0][i])
            *array_push(&matcher.changes) = change_of(&before->rows.items[i], NULL);
    for (size_t i = 0; i < after->rows.count; i++)
        if (!matcher.paired[1][i])
            *array_push(&matcher.changes) = change_of(NULL, &after->rows.items[i]);
    free(matcher.paired[0]);
    free(matcher.paired[1]);
    return matcher.changes;
}
