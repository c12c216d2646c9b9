/* Two scrapes, split at the first NUL, through to a frame. */
/* Seeds: tests/fuzz/seeds/metrics */
#include "model/model.h"
#include "source/prometheus/scrape.h"
#include "support/fuzz.h"

static void read_part(struct pipeline *pipeline, const struct model *model, const char *text,
                      size_t length)
{
    struct scrape_counts counts;
    struct error error;

    scrape_read(pipeline,
                &(struct scrape){text, length, "", model->now, model->wall_offset, NULL, 9},
                &counts, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct manual_clock clock = manual_clock_at(SECOND, 1800000000 * SECOND);
    char *text = memcpy(xcalloc(size + 2, 1), data, size);
    const size_t first = strlen(text);
    struct model model;

    model_init(&model, &clock.clock, 10 * SECOND);
    struct pipeline *pipeline =
        pipeline_add(&model, source_state_add(&model, SOURCE_PROMETHEUS, "a"));
    read_part(pipeline, &model, text, first);
    model.now += SECOND;
    read_part(pipeline, &model, first < size ? text + first + 1 : text,
              first < size ? size - first - 1 : size);
    fuzz_show(&model);
    model_free(&model);
    free(text);
    return 0;
}
