#include "source/prometheus/map/choice.h"

#include "base/text.h"
#include "source/prometheus/map/guess.h"

/* A guess that comes out as before stays the same map, so that its stages keep their history. */
static void settle(struct map_choice *choice, const struct metric_map *fitting, const char *guessed)
{
    if (choice->guess ? text_equal(choice->guess->text, guessed)
                      : !guessed && choice->map == fitting)
        return;
    metric_map_free(choice->last_guess);
    choice->last_guess = choice->guess;
    choice->guess = guessed ? metric_map_parse("the guess", guessed, &(struct error){0}) : NULL;
    choice->map = guessed ? choice->guess : fitting;
    choice->changes++;
}

void map_choose(struct map_choice *choice, const struct atlas *atlas, const struct survey *survey,
                const char *stage_label)
{
    struct strbuf guessed = {0};
    size_t index = 0;

    while (index < atlas->maps.count && !survey_fits(survey, atlas->maps.items[index]))
        index++;
    const bool fits = index < atlas->maps.count;
    const struct metric_map *fitting = fits ? atlas->maps.items[index] : NULL;

    if (!fits)
        guess_map(survey, stage_label, &guessed);
    settle(choice, fitting, guessed.length > 0 ? guessed.data : NULL);
    strbuf_free(&guessed);

    choice->is_users = index < atlas->named;
    strbuf_clear(&choice->slip);
    strbuf_clear(&choice->draft);
    choice->slip_weight = SLIP_NONE;
    if (choice->is_users) {
        choice->slip_weight = name_slips_find(survey, atlas, fitting, &choice->slip);
    } else if (!fits && atlas->named > 0) {
        choice->slip_weight = SLIP_PLAIN;
        name_slips_explain_misfit(survey, atlas->maps.items[0], &choice->slip);
    }
    if (fits)
        strbuf_add_text(&choice->draft, fitting->text);
    else
        guess_draft(survey, choice->guess, &choice->draft);
}

void map_choice_free(struct map_choice *choice)
{
    metric_map_free(choice->guess);
    metric_map_free(choice->last_guess);
    strbuf_free(&choice->slip);
    strbuf_free(&choice->draft);
}
