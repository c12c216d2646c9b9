#include "analysis/capture/budget.h"

#include "analysis/capture/figure_sieve.h"

bool budget_pattern_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;

    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static bool wants_subject(const void *context, const char *subject)
{
    const struct budget *budget = context;

    for (size_t i = 0; i < budget->rules.count; i++) {
        const char *pattern = budget->rules.items[i].pattern, *rest = subject;

        while (*rest && *pattern == *rest && *pattern != '*')
            pattern++, rest++;
        if (*pattern == '*' || (!*rest && *pattern == '.'))
            return true;
    }
    return false;
}

struct summary_filter budget_filter(const struct budget *budget)
{
    return (struct summary_filter){wants_subject, budget};
}

static bool is_within(const struct budget_rule *rule, double value, double limit)
{
    /* 10% on top of 3 is not quite 3.3 in binary, and should be. */
    const double slack = rule->relative ? fabs(limit) * 1e-12 : 0;

    if (fabs(value - limit) <= slack)
        return rule->inclusive;
    return rule->upper ? value < limit : value > limit;
}

/* Returns whether there was data to judge. */
static bool judge(const struct budget *budget, const struct budget_rule *rule,
                  const struct figures *figures, const struct figure *figure, breach_list *out)
{
    struct breach breach = {rule, figure, rule->limit, NAN, figure->value};

    if (rule->relative) {
        const struct figure *old =
            budget->baseline ? figures_find(budget->baseline, figure->name) : NULL;

        breach.baseline = old ? figure_value_beside(old, figures) : NAN;
        breach.value = old ? figure_value_beside(figure, budget->baseline) : NAN;
        breach.limit = breach.baseline + fabs(breach.baseline) * rule->limit / 100;
    }
    if (isnan(breach.value) || isnan(breach.limit))
        return false;
    if (!is_within(rule, breach.value, breach.limit))
        *array_push(out) = breach;
    return true;
}

/* One number under two names breaks a rule once. */
static bool is_judged_as_another(const struct budget *budget, const struct budget_rule *rule,
                                 const struct figure *figure)
{
    if (!(figure->flags & FIGURE_ALIAS) ||
        !budget_pattern_matches(rule->pattern, figure->preferred))
        return false;
    return !rule->relative ||
           (budget->baseline && !isnan(figures_value(budget->baseline, figure->preferred)));
}

static bool check_rule(const struct budget *budget, const struct budget_rule *rule,
                       struct figure_sieve *sieve, breach_list *out)
{
    bool has_data = false;

    if (!strchr(rule->pattern, '*')) {
        const struct figure *figure = figures_find(sieve->figures, rule->pattern);

        return figure && judge(budget, rule, sieve->figures, figure, out);
    }
    figure_sieve_begin(sieve, rule->pattern);
    for (const struct figure *figure; (figure = figure_sieve_next(sieve, 0));)
        if (budget_pattern_matches(rule->pattern, figure->name) &&
            !is_judged_as_another(budget, rule, figure))
            has_data |= judge(budget, rule, sieve->figures, figure, out);
    return has_data;
}

void budget_check(const struct budget *budget, const struct figures *figures, breach_list *out)
{
    struct figure_sieve sieve = {figures};

    for (size_t i = 0; i < budget->rules.count; i++) {
        const struct budget_rule *rule = &budget->rules.items[i];

        if (!check_rule(budget, rule, &sieve, out))
            *array_push(out) = (struct breach){rule, NULL, rule->limit, NAN};
    }
    figure_sieve_free(&sieve);
}

/* Enough that a value just past its limit does not read the same as it. */
static int digits_to_tell_apart(double value, double limit)
{
    int digits = 4;

    while (digits < 17 && fabs(value) >= pow(10, digits))
        digits++;
    while (digits < 17 && value != limit && fabs(value - limit) < fabs(value) * pow(10, 1 - digits))
        digits++;
    return digits;
}

static void add_value(struct strbuf *out, double value, int digits, const char *unit)
{
    strbuf_format(out, "%.*g%s%s", digits, value, *unit && *unit != '%' ? " " : "", unit);
}

void breach_describe(const struct breach *breach, struct strbuf *out)
{
    const struct budget_rule *rule = breach->rule;
    const struct figure *figure = breach->figure;
    const char *sign =
        rule->upper ? (rule->inclusive ? "<=" : "<") : (rule->inclusive ? ">=" : ">");

    if (!figure) {
        strbuf_format(out,
                      rule->relative ? "%s has no data, here or in the baseline; budget %s %+.15g%%"
                                     : "%s has no data; budget %s %.15g",
                      rule->pattern, sign, rule->limit);
        return;
    }

    const int digits = digits_to_tell_apart(breach->value, breach->limit);
    strbuf_format(out, "%s is ", figure->name);
    add_value(out, breach->value, digits, figure->unit);
    strbuf_format(out, "; budget %s ", sign);
    add_value(out, breach->limit, rule->relative ? digits : 15, figure->unit);
    if (rule->relative) {
        strbuf_format(out, " (%+.15g%% from ", rule->limit);
        add_value(out, breach->baseline, digits, figure->unit);
        strbuf_add_char(out, ')');
    }
}
