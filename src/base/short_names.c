#include "base/short_names.h"

#include <ctype.h>

#include "base/text.h"

enum {
    NAME_LIMIT = 256, /* bytes; a longer name is only cut */
    PEER_LIMIT = 256, /* names that each is compared with: the nearest in the list */
    GAP = '\1',       /* in a pattern, stands for what is left out */
};

struct word {
    size_t from, to; /* with the separator before it */
    size_t sharers, turn;
};

struct shortening {
    const char *name;
    size_t length, cells;
    const char *const *peers;
    size_t peer_count;
    struct gaps {
        bool at[NAME_LIMIT];
    } gaps;
    char pattern[NAME_LIMIT + 1];
};

static bool is_separator(char byte)
{
    return byte && strchr("/._-: {,", byte);
}

/* A number stays with the word before it, as in gpu_2, unless it is a port. */
static bool starts_word(const char *name, size_t at)
{
    if (is_separator(name[at]))
        return !is_separator(name[at - 1]) &&
               (name[at] == '/' || name[at] == ':' || !isdigit((unsigned char)name[at + 1]));
    return isupper((unsigned char)name[at]) && islower((unsigned char)name[at - 1]);
}

static size_t count_sharers(const struct shortening *job, struct word word)
{
    const size_t from = word.from + is_separator(job->name[word.from]);
    size_t sharers = 0;

    for (size_t i = 0; i < job->peer_count; i++)
        sharers += job->peers[i] && memmem(job->peers[i], strnlen(job->peers[i], NAME_LIMIT),
                                           job->name + from, word.to - from);
    return sharers;
}

static int by_dispensability(const void *left, const void *right)
{
    const struct word *a = left, *b = right;

    if (a->sharers != b->sharers)
        return a->sharers > b->sharers ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

/* Among equals the middle goes first, then the start, which says whose it is, and then the end. */
static size_t list_words(const struct shortening *job, struct word *words)
{
    size_t count = 0;

    for (size_t from = 0, to = 1; to <= job->length; to++) {
        if (to < job->length && !starts_word(job->name, to))
            continue;
        words[count] = (struct word){from, to,
                                     .turn = to == job->length ? to + 1
                                             : from == 0       ? job->length
                                                               : from};
        words[count].sharers = count_sharers(job, words[count]);
        count++;
        from = to;
    }
    qsort(words, count, sizeof *words, by_dispensability);
    return count;
}

static void make_pattern(struct shortening *job)
{
    size_t length = 0;

    for (size_t i = 0; i < job->length; i++) {
        const bool follows_gap = length > 0 && job->pattern[length - 1] == GAP;
        const char byte = job->name[i];

        if (!job->gaps.at[i] && byte != GAP && !(follows_gap && is_separator(byte) && byte != '/'))
            job->pattern[length++] = byte;
        else if (!follows_gap)
            job->pattern[length++] = GAP;
    }
    job->pattern[length] = '\0';
}

static bool matches(const char *pattern, const char *name)
{
    const char *after_gap = NULL, *resume = NULL;

    while (*name) {
        if (*pattern == GAP) {
            after_gap = ++pattern;
            resume = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_gap) {
            pattern = after_gap;
            name = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[*pattern == GAP];
}

static bool fits(const struct shortening *job)
{
    return text_width(job->pattern) <= job->cells;
}

static bool is_ambiguous(const struct shortening *job)
{
    for (size_t i = 0; i < job->peer_count; i++) {
        const char *peer = job->peers[i];

        if (peer && strnlen(peer, NAME_LIMIT + 1) <= NAME_LIMIT && matches(job->pattern, peer) &&
            strcmp(peer, job->name) != 0)
            return true;
    }
    return false;
}

/* Leaves those bytes out, unless the name could then be taken for another. */
static bool leave_out(struct shortening *job, size_t from, size_t to)
{
    const struct gaps before = job->gaps;

    memset(job->gaps.at + from, true, to - from);
    make_pattern(job);
    if (!is_ambiguous(job))
        return true;
    job->gaps = before;
    make_pattern(job);
    return false;
}

static bool starts_character(const struct shortening *job, size_t at)
{
    return ((unsigned char)job->name[at] & 0xc0) != 0x80;
}

/* From its end, and then from its start. */
static void trim_word(struct shortening *job, struct word word)
{
    for (size_t at = word.to; at-- > word.from && !fits(job);)
        if (starts_character(job, at) && !leave_out(job, at, word.to))
            break;
    for (size_t at = word.from + 1; at < word.to && !fits(job); at++)
        if (starts_character(job, at) && !leave_out(job, word.from, at))
            break;
}

/* The word that makes it fit is only trimmed, if enough of it would be left to read. */
static void drop_word(struct shortening *job, struct word word)
{
    const size_t least_stump = 6;
    const struct gaps before = job->gaps;

    if (leave_out(job, word.from, word.to) &&
        text_width(job->pattern) + least_stump <= job->cells) {
        job->gaps = before;
        make_pattern(job);
        trim_word(job, word);
    }
}

static const char *shorten(struct shortening *job, struct arena *arena)
{
    struct word words[NAME_LIMIT];
    struct strbuf marked = {0}, cut = {0};
    const size_t count = list_words(job, words);

    make_pattern(job);
    for (size_t i = 0; i + 1 < count && !fits(job); i++)
        drop_word(job, words[i]);
    for (size_t i = 0; i < count && !fits(job); i++)
        trim_word(job, words[i]);
    for (const char *byte = job->pattern; *byte; byte++) {
        if (*byte == GAP)
            strbuf_add_text(&marked, text_locale_is_utf8() ? "…" : "~");
        else
            strbuf_add_char(&marked, *byte);
    }
    text_add_cut(&cut, strbuf_text(&marked), job->cells);

    const char *name = arena_strdup(arena, strbuf_text(&cut));
    strbuf_free(&marked);
    strbuf_free(&cut);
    return name;
}

static const char *cut_front(const char *name, size_t cells, struct arena *arena)
{
    struct strbuf cut = {0};

    text_add_cut_front(&cut, name, cells);
    name = arena_strdup(arena, strbuf_text(&cut));
    strbuf_free(&cut);
    return name;
}

void names_shorten(const char **names, size_t count, size_t cells, struct arena *arena)
{
    const char **whole = xcalloc(count + 1, sizeof *whole);

    for (size_t i = 0; i < count; i++)
        whole[i] = names[i];
    for (size_t i = 0; i < count; i++) {
        const size_t length = names[i] ? strlen(names[i]) : 0;
        const size_t first = count > PEER_LIMIT && i > PEER_LIMIT / 2 ? i - PEER_LIMIT / 2 : 0;

        if (length <= cells || text_width(names[i]) <= cells)
            continue;
        names[i] = length > NAME_LIMIT
                       ? cut_front(names[i], cells, arena)
                       : shorten(&(struct shortening){names[i], length, cells, whole + first,
                                                      size_min(count - first, PEER_LIMIT)},
                                 arena);
    }
    free(whole);
}
