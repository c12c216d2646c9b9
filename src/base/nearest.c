#include "base/nearest.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"

size_t edit_distance(const char *word, const char *name, size_t bound)
{
    const size_t length = strlen(word);
    size_t rows[3][NEAREST_WORD_LIMIT + 1];
    size_t *older = rows[0], *old = rows[1], *row = rows[2];

    if (length > NEAREST_WORD_LIMIT)
        return NEAREST_FAR;
    row[0] = 0;
    for (size_t p = 1; p <= length; p++)
        row[p] = row[p - 1] + (word[p - 1] != '*');
    for (size_t n = 0; name[n]; n++) {
        size_t *spare = older, best = n + 1;

        older = old, old = row, row = spare;
        row[0] = n + 1;
        for (size_t p = 1; p <= length; p++) {
            const char letter = word[p - 1];

            row[p] = size_min(row[p - 1], old[p]) + (letter != '*');
            row[p] = size_min(row[p], old[p - 1] + (letter != name[n]));
            if (n > 0 && p > 1 && letter == name[n - 1] && word[p - 2] == name[n])
                row[p] = size_min(row[p], older[p - 2] + 1);
            best = size_min(best, row[p]);
        }
        if (best > bound)
            return NEAREST_FAR;
    }
    return row[length] <= bound ? row[length] : NEAREST_FAR;
}

/* Each takes an edit, and counting them is far quicker than finding the distance. */
static size_t letters_lacking(const char *word, const char *name)
{
    bool present[UCHAR_MAX + 1] = {['*'] = true};
    size_t lacking = 0;

    for (; *name; name++)
        present[(unsigned char)*name] = true;
    for (; *word; word++)
        lacking += !present[(unsigned char)*word];
    return lacking;
}

void nearest_consider(struct nearest *nearest, const char *name)
{
    if (letters_lacking(nearest->word, name) >= nearest->distance)
        return;

    const size_t distance = edit_distance(nearest->word, name, nearest->distance - 1);
    if (distance < nearest->distance)
        *nearest = (struct nearest){nearest->word, name, distance};
}

void nearest_consider_all(struct nearest *nearest, const char *const *names)
{
    for (; *names; names++)
        nearest_consider(nearest, *names);
}
