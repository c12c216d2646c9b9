#include "analysis/capture/figure_sieve.h"

enum {
    PAIRS_PER_EDIT = 3 /* a swap breaks the most */
};

/* One of 64 bits, by a multiplicative hash, for each two neighbours of which neither is a star. */
static uint64_t pairs_of(const char *text)
{
    uint64_t pairs = 0;

    for (const unsigned char *at = (const unsigned char *)text; at[0] && at[1]; at++)
        if (at[0] != '*' && at[1] != '*')
            pairs |= UINT64_C(1) << ((at[0] * 256U + at[1]) * 0x9e3779b1U >> 26);
    return pairs;
}

static size_t figure_count(const struct figure_sieve *sieve)
{
    return sieve->figures ? sieve->figures->by_name.count : 0;
}

static const struct figure *figure_at(const struct figure_sieve *sieve, size_t index)
{
    return map_at(&sieve->figures->by_name, index);
}

void figure_sieve_begin(struct figure_sieve *sieve, const char *pattern)
{
    if (!sieve->pairs) {
        sieve->pairs = xcalloc(figure_count(sieve), sizeof *sieve->pairs);
        for (size_t i = 0; i < figure_count(sieve); i++)
            sieve->pairs[i] = pairs_of(figure_at(sieve, i)->name);
    }
    sieve->wanted = pairs_of(pattern);
    sieve->next = 0;
}

static bool has_at_most(uint64_t set, size_t members)
{
    for (; set && members > 0; members--)
        set &= set - 1;
    return set == 0;
}

const struct figure *figure_sieve_next(struct figure_sieve *sieve, size_t edits)
{
    const size_t count = figure_count(sieve);

    for (size_t i = sieve->next; i < count; i++) {
        if (has_at_most(sieve->wanted & ~sieve->pairs[i], PAIRS_PER_EDIT * edits)) {
            sieve->next = i + 1;
            return figure_at(sieve, i);
        }
    }
    return NULL;
}

void figure_sieve_free(struct figure_sieve *sieve)
{
    free(sieve->pairs);
    sieve->pairs = NULL;
}
