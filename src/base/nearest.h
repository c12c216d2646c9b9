/* The known name that a mistyped word most likely meant. */
#pragma once

#include <string.h>

enum {
    NEAREST_FAR = 1 << 20,     /* further than any two words are apart */
    NEAREST_WORD_LIMIT = 1024, /* bytes; a longer word is near to nothing */
};

/* A search in progress. In the word, `*` matches any run of characters. */
struct nearest {
    const char *word;
    const char *name; /* borrowed; NULL until one is near enough. Of equals, the first stays */
    size_t distance;  /* to that name; until there is one, the least that is too far */
};

/* Starts a search for a name at most `within` edits away, which may be NEAREST_FAR. */
static inline struct nearest nearest_to(const char *word, size_t within)
{
    return (struct nearest){word, NULL, within < NEAREST_FAR ? within + 1 : NEAREST_FAR};
}

/* As many edits as leave a word recognisable. */
static inline size_t nearest_reach(const char *word)
{
    return 1 + strlen(word) / 3;
}

void nearest_consider(struct nearest *nearest, const char *name);
/* The list ends with NULL. */
void nearest_consider_all(struct nearest *nearest, const char *const *names);

/* Edits and swaps of neighbours that make the word match the name; NEAREST_FAR if over `bound`. */
size_t edit_distance(const char *word, const char *name, size_t bound);
