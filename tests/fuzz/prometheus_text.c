/* Two replies, split at the first NUL, through the built-in maps or a guess to a frame. */
/* Seeds: tests/fuzz/seeds/metrics tests/data/metrics/[a-z]* */
#include "source/prometheus/exporter.h"
#include "support/fuzz.h"

static void read_part(struct exporter *exporter, struct model *model, const char *text,
                      size_t length)
{
    struct strbuf body = {0};

    strbuf_add(&body, text, length);
    model->now += SECOND;
    exporter_take(exporter, body, "");
    exporter_digest(exporter, model->now, model->wall_offset, 9);
    exporter_publish(exporter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct atlas atlas;
    struct manual_clock clock = manual_clock_at(SECOND, 1800000000 * SECOND);
    char *text = memcpy(xcalloc(size + 2, 1), data, size);
    const size_t first = strlen(text);
    struct model model;

    if (atlas.maps.count == 0 && !atlas_open(&atlas, NULL, 0, &(struct error){0}))
        abort();
    model_init(&model, &clock.clock, 10 * SECOND);
    struct source_state *state = source_state_add(&model, SOURCE_PROMETHEUS, "a");
    struct exporter exporter = {pipeline_add(&model, state), state, &atlas, NULL, 2};

    read_part(&exporter, &model, text, first);
    if (size % 4 == 0)
        exporter.shelf = shelf_create(&clock.clock, state, model.window);
    read_part(&exporter, &model, first < size ? text + first + 1 : text,
              first < size ? size - first - 1 : size);
    fuzz_show(&model);
    exporter_free(&exporter);
    model_free(&model);
    free(text);
    return 0;
}
