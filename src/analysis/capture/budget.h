/* Limits on figures: the rules of a budget file, and which of them a set of figures breaks. */
#pragma once

#include "analysis/capture/figures.h"
#include "base/error.h"
#include "base/strbuf.h"

enum {
    BUDGET_BYTE_LIMIT = 1 << 20,
    BUDGET_RULE_LIMIT = 1000,
    BUDGET_NAME_LIMIT = 512,
};

struct budget_rule {
    size_t line;
    const char *pattern; /* a name, in which * matches any run of characters */
    bool upper;          /* the limit is one that values must stay below */
    bool inclusive;
    bool relative; /* `limit` is a change from the baseline, in percent */
    double limit;
};

/* All zero is an empty budget. */
struct budget {
    ARRAY(struct budget_rule) rules;
    const struct figures *baseline; /* borrowed; NULL for none */
    struct arena arena;
};

struct breach {
    const struct budget_rule *rule;
    const struct figure *figure; /* NULL if the rule matched no data */
    double limit, baseline, value;
};

typedef ARRAY(struct breach) breach_list;

/* May change the text. The error begins with the line. Free the budget even if this fails. */
bool budget_parse(struct budget *budget, struct strbuf *text, struct error *error);
void budget_free(struct budget *budget);

/*
 * Fails at the first rule that cannot be meant as it stands: a relative one without a baseline, or
 * one whose name is in neither `known` nor the baseline and looks mistyped. With `complete`, what
 * `known` has for a service is all that this service can have.
 */
bool budget_proofread(const struct budget *budget, const struct figures *known, bool complete,
                      struct error *error);

/* The figure whose name a rule's pattern most likely meant; NULL if none is near. */
const char *budget_nearest_name(const char *pattern, const struct figures *known);

/* Appends the breaches in the order of the rules. They borrow from the budget and the figures. */
void budget_check(const struct budget *budget, const struct figures *figures, breach_list *out);
/* A sentence that names the figure, its value and its limit. */
void breach_describe(const struct breach *breach, struct strbuf *out);

/* Passes the subjects that some rule could match. It borrows the budget. */
struct summary_filter budget_filter(const struct budget *budget);
bool budget_pattern_matches(const char *pattern, const char *name);
