/* A map, and a reply after the first NUL if there is one, through the rules to a frame. */
/* Seeds: docs/examples/[a-z]*.map */
#include "analysis/live/analysis.h"
#include "source/prometheus/exporter.h"
#include "support/fuzz.h"

static void read_by(struct metric_map *map, const char *reply)
{
    struct manual_clock clock = manual_clock_at(SECOND, 1800000000 * SECOND);
    const struct atlas atlas = {{&map, 1, 1}, 1};
    struct model model;

    model_init(&model, &clock.clock, 10 * SECOND);
    struct source_state *state = source_state_add(&model, SOURCE_PROMETHEUS, "a");
    struct exporter exporter = {pipeline_add(&model, state), state, &atlas};

    for (int round = 0; round < 4; round++) {
        struct strbuf body = {0};

        strbuf_format(&body, "%s%s", reply, round % 2 ? "0" : "");
        model.now += SECOND;
        exporter_take(&exporter, body, "");
        exporter_digest(&exporter, model.now, model.wall_offset, 9);
        exporter_publish(&exporter);
        analysis_begin_round(&model);
        analysis_end_round(&model);
    }
    fuzz_show(&model);
    exporter_free(&exporter);
    model_free(&model);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(xcalloc(size + 2, 1), data, size);
    struct metric_map *map = metric_map_parse("m", text, &(struct error){0});

    if (map)
        read_by(map, strlen(text) < size ? text + strlen(text) + 1
                                         : "nv_inference_request_success{model=\"a\"} 1\n"
                                           "frigate_camera_fps{camera_name=\"a\"} 2");
    metric_map_free(map);
    free(text);
    return 0;
}
