/* Replies separated by NULs. Each begins with a line that names its endpoint: "buffers.json". */
/* Seeds: ../shared/data/kotekan/[a-fh-z]*_!(*.*)/0[01] ../shared/data/kotekan/[ch]_!(*.*) */
#include "analysis/live/analysis.h"
#include "source/kotekan/kotekan.h"
#include "source/kotekan/server.h"
#include "support/fuzz.h"

static void answer(struct server *server, struct model *model, const char *reply)
{
    const size_t name_length = strcspn(reply, ".");
    const char *body = strchrnul(reply, '\n');

    model->now += SECOND / 4;
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        if (strlen(endpoints[i].path + 1) == name_length &&
            memcmp(endpoints[i].path + 1, reply, name_length) == 0)
            server_receive(
                server, model, i,
                &(struct http_reply){.status = 200, .body = body, .length = strlen(body)});
    analysis_begin_round(model);
    analysis_end_round(model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct expectation expectation = {"/gen", 47};
    struct manual_clock clock = manual_clock_at(SECOND, 1800000000 * SECOND);
    char *text = memcpy(xcalloc(size + 1, 1), data, size);
    struct model model;
    struct server server;

    model_init(&model, &clock.clock, 10 * SECOND);
    model.expectations = &expectation;
    model.expectation_count = 1;
    server_init(&server, &model, source_state_add(&model, SOURCE_KOTEKAN, "a"), SECOND, 1);
    answer(&server, &model, "status.json\n{\"running\": true}");
    for (const char *reply = text; reply < text + size; reply += strlen(reply) + 1)
        answer(&server, &model, reply);
    fuzz_show(&model);
    server_free(&server);
    model_free(&model);
    free(text);
    return 0;
}
