/* Replies separated by NULs, each of them given as the answer of every endpoint. */
#include "analysis/causes.h"
#include "analysis/rules.h"
#include "source/kotekan/node.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void answer(struct node *node, struct model *model, const char *body)
{
    model->now += SECOND;
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        node_receive(node, model, i,
                     &(struct http_reply){.status = 200, .body = body, .length = strlen(body)});
    findings_begin_round(&model->findings, model->now);
    pipeline_rules(model, &model->findings);
    findings_end_round(&model->findings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct expectation expectation = {"/gen", 47};
    struct manual_clock clock = manual_clock_at(SECOND, 1800000000 * SECOND);
    char *text = memcpy(xcalloc(size + 1, 1), data, size);
    struct model model;
    struct node node;

    model_init(&model, &clock.clock, 10 * SECOND);
    model.expectations = &expectation;
    model.expectation_count = 1;
    node_init(&node, &model, source_state_add(&model, SOURCE_KOTEKAN, "a"), SECOND, 1);
    for (const char *body = text; body < text + size; body += strlen(body) + 1)
        answer(&node, &model, body);
    frame_release(model_snapshot(&model, model_window(&model), model_window(&model), causes_rank));
    node_free(&node);
    model_free(&model);
    free(text);
    return 0;
}
