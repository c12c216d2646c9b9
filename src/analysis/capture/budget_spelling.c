/*
 * Tells a mistyped name from the name of something that was not there. The first is the user's to
 * fix; the second is a result, and breaks the budget.
 */
#include "analysis/capture/budget.h"

#include <ctype.h>

#include "analysis/capture/figure_sieve.h"
#include "base/nearest.h"
#include "base/text.h"

enum {
    LONG_WORD = 8, /* two slips in a shorter word make another word */
};

/* The names that a rule can mean. */
struct vocabulary {
    struct figure_sieve known, baseline;
    bool complete; /* see budget_proofread */
};

static void consider_figures(struct nearest *guess, struct figure_sieve *sieve)
{
    figure_sieve_begin(sieve, guess->word);
    for (const struct figure *figure; (figure = figure_sieve_next(sieve, guess->distance - 1));)
        nearest_consider(guess, figure->name);
}

static bool matches_any(const char *pattern, struct figure_sieve *sieve)
{
    if (!strchr(pattern, '*'))
        return sieve->figures && figures_find(sieve->figures, pattern);
    figure_sieve_begin(sieve, pattern);
    for (const struct figure *figure; (figure = figure_sieve_next(sieve, 0));)
        if (budget_pattern_matches(pattern, figure->name))
            return true;
    return false;
}

/* Replaces the word from `start` to `end` with the nearest, unless it is one of the words. */
static bool mend_word(struct strbuf *name, size_t start, size_t end, const char *const *words,
                      const char *const *more_words)
{
    char *word = xstrndup(name->data + start, end - start), *tail = xstrdup(name->data + end);
    struct nearest guess = {word, word, strchr(word, '*') ? 0 : NEAREST_FAR};

    nearest_consider_all(&guess, words);
    nearest_consider_all(&guess, more_words);
    strbuf_truncate(name, start);
    strbuf_format(name, "%s%s", guess.name, tail);
    free(word);
    free(tail);
    return guess.distance > 0;
}

static size_t start_of_word(const char *name, size_t end)
{
    while (end > 0 && name[end - 1] != '.')
        end--;
    return end;
}

/* Whatever was measured, names end in a few known ways. Returns whether it changed the name. */
static bool mend_ending(struct strbuf *name)
{
    static const char *const no_words[] = {NULL};
    const size_t last = start_of_word(name->data, name->length);
    const bool mended = mend_word(name, last, name->length, statistic_names, figure_plain_endings);

    if (!text_starts_with(name->data, PROCESS_SUBJECT ".") || last <= sizeof PROCESS_SUBJECT ||
        text_index(statistic_names, name->data + last) < 0)
        return mended;

    const size_t measure = start_of_word(name->data, last - 1);
    return mend_word(name, measure, last - 1, usage_names, no_words) || mended;
}

/* worker1 and worker2 are two things, not one thing and a slip. */
static bool differ_in_digits_only(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (isdigit((unsigned char)*a))
            a++;
        while (isdigit((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* Take a letter from beside a star, and what is left matches much that was never meant. */
static bool stars_stand_alone(const char *pattern)
{
    for (const char *star = pattern; (star = strchr(star, '*')); star++)
        if ((star > pattern && star[-1] != '.') || (star[1] && star[1] != '.'))
            return false;
    return true;
}

static bool is_a_slip(const char *pattern, struct nearest guess, bool complete)
{
    size_t same = 0;

    if (!guess.name || differ_in_digits_only(pattern, guess.name))
        return false;
    if (strchr(pattern, '*'))
        return true;
    while (pattern[same] == guess.name[same])
        same++;

    const char *word = pattern + start_of_word(pattern, same);
    /* Forks name a service of their own by adding a letter or two to a known one. */
    const bool may_be_a_service = word == pattern && !complete;
    return guess.distance == 1 || (strcspn(word, ".") >= LONG_WORD && !may_be_a_service);
}

static struct nearest nearest_figure(const char *pattern, struct vocabulary *vocabulary,
                                     size_t within)
{
    struct nearest guess = nearest_to(pattern, within);

    consider_figures(&guess, &vocabulary->known);
    consider_figures(&guess, &vocabulary->baseline);
    return guess;
}

static bool is_known(const char *pattern, struct vocabulary *vocabulary)
{
    return matches_any(pattern, &vocabulary->known) || matches_any(pattern, &vocabulary->baseline);
}

static bool has_its_statistic(const char *pattern, struct vocabulary *vocabulary,
                              struct error *error)
{
    char *longer = xformat("%s.%s", pattern, statistic_names[STATISTIC_P95]);
    const bool lacking = is_known(longer, vocabulary);

    if (lacking)
        error_set(error, "the name needs a statistic at its end, as in %.320s", longer);
    free(longer);
    return !lacking;
}

/* For a name that is not known. */
static bool is_plausible(const char *pattern, struct vocabulary *vocabulary, struct error *error)
{
    const bool of_service = figures_have_service(vocabulary->known.figures, pattern);
    struct strbuf mended = {0};

    strbuf_add_text(&mended, pattern);

    const bool malformed = mend_ending(&mended);
    const bool impossible = malformed || (vocabulary->complete && of_service);
    const size_t slips = !strchr(pattern, '*') ? 2 : stars_stand_alone(pattern);
    const struct nearest guess =
        nearest_figure(pattern, vocabulary, impossible ? NEAREST_FAR : slips);
    const bool mistyped = impossible || is_a_slip(pattern, guess, vocabulary->complete);

    if (mistyped) {
        /* A known figure is the better guess, unless it takes more edits to get there. */
        const bool use_mended = malformed && !of_service &&
                                edit_distance(pattern, mended.data, NEAREST_FAR) <= guess.distance;

        error_set(error, "unknown name %.160s; the nearest is %.160s", pattern,
                  use_mended || !guess.name ? mended.data : guess.name);
    }
    strbuf_free(&mended);
    return !mistyped;
}

static bool proofread_rule(const struct budget_rule *rule, struct vocabulary *vocabulary,
                           struct error *error)
{
    if (!is_known(rule->pattern, vocabulary) &&
        !(has_its_statistic(rule->pattern, vocabulary, error) &&
          is_plausible(rule->pattern, vocabulary, error)))
        return false;
    if (rule->relative && !vocabulary->baseline.figures)
        return failed(error, "a limit of %+g%% needs --baseline", rule->limit);
    return true;
}

bool budget_proofread(const struct budget *budget, const struct figures *known, bool complete,
                      struct error *error)
{
    struct vocabulary vocabulary = {{known}, {budget->baseline}, complete};
    bool sound = true;

    for (size_t i = 0; sound && i < budget->rules.count; i++) {
        const struct budget_rule *rule = &budget->rules.items[i];

        sound = proofread_rule(rule, &vocabulary, error) ||
                failed_within(error, "line %zu", rule->line);
    }
    figure_sieve_free(&vocabulary.known);
    figure_sieve_free(&vocabulary.baseline);
    return sound;
}

const char *budget_nearest_name(const char *pattern, const struct figures *known)
{
    struct figure_sieve sieve = {known};
    struct nearest guess = nearest_to(pattern, nearest_reach(pattern));

    consider_figures(&guess, &sieve);
    figure_sieve_free(&sieve);
    return guess.name;
}
