#include "monitor/live_budget.h"

#include "analysis/capture/budget.h"

/* One broad rule must not take the room of every other finding. */
enum {
    CLAIM_LIMIT = 128
};

struct budget_claim {
    const char *subject, *text;
    int pid;
};

struct live_budget {
    const struct budget *budget;
    ARRAY(struct budget_claim) claims;
    struct arena arena;
};

struct live_budget *live_budget_create(const struct budget *budget)
{
    struct live_budget *live = xcalloc(1, sizeof *live);

    live->budget = budget;
    return live;
}

/* A count or a rate over part of the window says nothing yet about a floor set for all of it. */
static bool is_premature(const struct breach *breach, const struct model *model)
{
    return !breach->rule->upper && model->now - model->started < model->window &&
           (breach->figure->direction != LOWER_IS_BETTER || !*breach->figure->unit);
}

static void keep_claims(struct live_budget *live, const breach_list *breaches,
                        const struct model *model)
{
    struct strbuf text = {0};

    arena_free(&live->arena);
    live->claims.count = 0;
    for (size_t i = 0; i < breaches->count && live->claims.count < CLAIM_LIMIT; i++) {
        const struct breach *breach = &breaches->items[i];

        if (!breach->figure || is_premature(breach, model))
            continue;
        strbuf_clear(&text);
        breach_describe(breach, &text);
        *array_push(&live->claims) =
            (struct budget_claim){arena_strdup(&live->arena, breach->figure->name),
                                  arena_strdup(&live->arena, text.data), breach->figure->pid};
    }
    strbuf_free(&text);
}

void live_budget_measure(struct live_budget *live, const struct model *model,
                         const struct frame *frame)
{
    const struct summary_filter filter = budget_filter(live->budget);
    struct period window = model_window(model);
    breach_list breaches = {0};
    struct figures figures;
    struct capture_summary summary;

    if (window.from < model->started)
        window.from = model->started - 1;
    capture_summary_take(&summary, model, window, &filter);
    figures_gather(&figures, &summary, frame, &filter);
    budget_check(live->budget, &figures, &breaches);
    keep_claims(live, &breaches, model);
    array_free(&breaches);
    figures_free(&figures);
    capture_summary_free(&summary);
}

void live_budget_claim(const struct live_budget *live, struct findings *findings)
{
    for (size_t i = 0; i < live->claims.count; i++) {
        const struct budget_claim *kept = &live->claims.items[i];
        const struct claim claim = {FINDING_BUDGET,
                                    {SUBJECT_OTHER, kept->subject, .pid = kept->pid}};

        findings_claim(findings, &claim, "%s", kept->text);
    }
}

void live_budget_free(struct live_budget *live)
{
    array_free(&live->claims);
    arena_free(&live->arena);
    free(live);
}
