/* What the rules about nodes share: the node under judgement, and the making of a claim on it. */
#pragma once

#include "analysis/live/flow/node_words.h"

struct node_check {
    const struct model *model;
    const struct pipeline *pipeline;
    const struct node *node;
    struct findings *findings;
};

static inline struct node_check check_of(const struct node_check *check, const struct node *node)
{
    return (struct node_check){check->model, check->pipeline, node, check->findings};
}

static inline bool holds(const struct node_check *check, enum finding_kind kind)
{
    return findings_hold(check->findings, kind, subject_of_node(check->pipeline, check->node));
}

static inline bool is_culprit(const struct node_check *check)
{
    return holds(check, FINDING_BOTTLENECK) || holds(check, FINDING_HUNG);
}

static inline struct claim claim_on(const struct node_check *check, enum finding_kind kind)
{
    return (struct claim){kind, subject_of_node(check->pipeline, check->node)};
}

/* The text begins with the node's name. */
static inline struct strbuf text_on(const struct node_check *check)
{
    struct strbuf text = {0};

    node_add_name(check->model, check->pipeline, check->node, &text);
    return text;
}

/* Frees the text. */
static inline void make_claim(const struct node_check *check, const struct claim *claim,
                              struct strbuf *text)
{
    findings_claim(check->findings, claim, "%s%s", strbuf_text(text),
                   check->pipeline->is_guess ? " (a guess from the names of its metrics)" : "");
    strbuf_free(text);
}
