#include "monitor/live_budget.h"

#include "analysis/capture/budget.h"
#include "base/text.h"

/* The nearest name needs every figure, which costs far more than the budget's own. */
#define GUESS_PERIOD (10 * SECOND)

/* One broad rule must not take the room of every other finding. */
enum {
    CLAIM_LIMIT = 128
};

struct budget_claim {
    const char *subject, *text;
    int pid;
};

/* What one measuring found. The arena owns the text. */
struct outcome {
    ARRAY(struct budget_claim) claims;
    ARRAY(const struct budget_rule *) unmatched;
    struct arena arena;
};

struct live_budget {
    const struct budget *budget;
    struct outcome outcome;
    char **nearest; /* for each rule, the name that it may have meant; or NULL */
    nanos next_guess;
};

struct live_budget *live_budget_create(const struct budget *budget)
{
    struct live_budget *live = xcalloc(1, sizeof *live);

    live->budget = budget;
    live->nearest = xcalloc(budget->rules.count + 1, sizeof *live->nearest);
    return live;
}

/* A count or a rate over part of the window says nothing yet about a floor set for all of it. */
static bool is_premature(const struct breach *breach, const struct model *model)
{
    return !breach->rule->upper && model->now - model->started < model->window &&
           (breach->figure->direction != LOWER_IS_BETTER || !*breach->figure->unit);
}

static void add_claim(struct outcome *outcome, struct budget_claim claim)
{
    claim.subject = arena_strdup(&outcome->arena, claim.subject);
    claim.text = arena_strdup(&outcome->arena, claim.text);
    if (outcome->claims.count < CLAIM_LIMIT)
        *arena_push(&outcome->arena, &outcome->claims) = claim;
}

static void add_breach(struct outcome *outcome, const struct breach *breach,
                       const struct model *model)
{
    struct strbuf text = {0};

    if (!breach->figure) {
        *arena_push(&outcome->arena, &outcome->unmatched) = breach->rule;
    } else if (!is_premature(breach, model) && outcome->claims.count < CLAIM_LIMIT) {
        breach_describe(breach, &text);
        add_claim(outcome,
                  (struct budget_claim){breach->figure->name, text.data, breach->figure->pid});
    }
    strbuf_free(&text);
}

static bool has_lost_a_source(const struct model *model)
{
    for (size_t i = 0; i < model->sources.count; i++)
        if (source_is_lost(model->sources.items[i]))
            return true;
    return false;
}

static void judge(struct live_budget *live, const struct model *model,
                  const struct figures *figures)
{
    const struct outcome *last = &live->outcome;
    struct outcome outcome = {0};
    breach_list breaches = {0};

    budget_check(live->budget, figures, &breaches);
    for (size_t i = 0; i < breaches.count; i++)
        add_breach(&outcome, &breaches.items[i], model);
    /* A figure that went with its source is not known to have come back within its limit. */
    for (size_t i = 0; i < last->claims.count && has_lost_a_source(model); i++)
        if (isnan(figures_value(figures, last->claims.items[i].subject)))
            add_claim(&outcome, last->claims.items[i]);
    array_free(&breaches);
    arena_free(&live->outcome.arena);
    live->outcome = outcome;
}

static void guess_names(struct live_budget *live, const struct model *model,
                        const struct figures *figures)
{
    for (size_t i = 0; i < live->outcome.unmatched.count && i < CLAIM_LIMIT; i++) {
        const struct budget_rule *rule = live->outcome.unmatched.items[i];

        text_replace(&live->nearest[rule - live->budget->rules.items],
                     budget_nearest_name(rule->pattern, figures));
    }
    live->next_guess = model->now + nanos_min(model->now - model->started, GUESS_PERIOD);
}

typedef void figures_user(struct live_budget *live, const struct model *model,
                          const struct figures *figures);

static void with_figures(struct live_budget *live, const struct model *model,
                         const struct frame *frame, const struct summary_filter *filter,
                         figures_user *use)
{
    struct period window = model_window(model);
    struct figures figures;
    struct capture_summary summary;

    if (window.from < model->started)
        window.from = model->started - 1;
    capture_summary_take(&summary, model, window, filter);
    figures_gather(&figures, &summary, frame, filter);
    use(live, model, &figures);
    figures_free(&figures);
    capture_summary_free(&summary);
}

void live_budget_measure(struct live_budget *live, const struct model *model,
                         const struct frame *frame)
{
    const struct summary_filter filter = budget_filter(live->budget);

    with_figures(live, model, frame, &filter, judge);
    if (live->outcome.unmatched.count > 0 && model->now >= live->next_guess)
        with_figures(live, model, frame, NULL, guess_names);
}

void live_budget_claim(const struct live_budget *live, struct findings *findings)
{
    for (size_t i = 0; i < live->outcome.claims.count; i++) {
        const struct budget_claim *kept = &live->outcome.claims.items[i];
        const struct claim claim = {FINDING_BUDGET,
                                    {SUBJECT_OTHER, kept->subject, .pid = kept->pid}};

        findings_claim(findings, &claim, "%s", kept->text);
    }
}

void live_budget_cover(const struct live_budget *live, struct frame *frame)
{
    const size_t rules = live->budget->rules.count, unmatched = live->outcome.unmatched.count;

    for (size_t i = 0; i < unmatched; i++) {
        const struct budget_rule *rule = live->outcome.unmatched.items[i];
        const char *nearest = live->nearest[rule - live->budget->rules.items];
        const bool is_other = nearest && strcmp(nearest, rule->pattern) != 0;

        coverage_unchecked(frame,
                           (struct coverage_row){rule->pattern, "its budget", .is_essential = true},
                           "line %zu of the budget matches no data%s%s", rule->line,
                           is_other ? "; the nearest name is " : "", is_other ? nearest : "");
    }
    if (rules > unmatched)
        coverage_checked(frame, (struct coverage_row){"the budget", "its rules"}, "%zu rule%s",
                         rules - unmatched, plural(rules - unmatched));
}

void live_budget_free(struct live_budget *live)
{
    for (size_t i = 0; i < live->budget->rules.count; i++)
        free(live->nearest[i]);
    free(live->nearest);
    arena_free(&live->outcome.arena);
    free(live);
}
