/* A budget: parsed, proofread and checked. */
/* Seeds: docs/examples/openpilot.budget tests/data/formats/budget-1.budget */
#include "analysis/capture/budget.h"
#include "support/fuzz.h"

enum {
    RULES_TRIED = 4
};

/* Each rule is held against every figure, so trying them all would leave few runs to the parser. */
static struct budget some_rules_of(struct budget budget, size_t choice)
{
    if (budget.rules.count > RULES_TRIED) {
        budget.rules.items += choice % (budget.rules.count - RULES_TRIED + 1);
        budget.rules.count = RULES_TRIED;
    }
    return budget;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct figures figures;
    static struct capture_summary summary;
    breach_list breaches = {0};
    struct strbuf text = {0};
    struct budget budget;
    struct error error;

    if (figures.by_name.count == 0) {
        capture_summary_take(&summary, NULL, (struct period){0}, NULL);
        figures_gather(&figures, &summary, NULL, NULL);
    }
    strbuf_add(&text, data, size);
    if (budget_parse(&budget, &text, &error)) {
        struct budget some = some_rules_of(budget, size / 2);

        some.baseline = &figures;
        budget_proofread(&some, &figures, size % 2, &error);
        budget_check(&some, &figures, &breaches);
        for (size_t i = 0; i < breaches.count; i++)
            breach_describe(&breaches.items[i], &text);
    }
    array_free(&breaches);
    budget_free(&budget);
    strbuf_free(&text);
    return 0;
}
