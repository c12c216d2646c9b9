/* A capture, read and compared with itself. */
/* Seeds: tests/data/formats/capture-1.json ../shared/data/openpilot/captures/after.json */
#include "analysis/capture/parts.h"
#include "monitor/files/measurement.h"
#include "output/capture/capture_frame.h"
#include "output/capture/comparison.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct measurement measurement = {.path = "input"};
    struct strbuf text = {0};
    struct error error;

    strbuf_add(&text, data, size);
    if (capture_file_parse(&measurement.file, &text, &error)) {
        struct comparison comparison;

        measurement.frame = capture_saved_frame(&measurement.file);
        figures_gather(&measurement.figures, &measurement.file.summary, measurement.frame, NULL);
        parts_attach(&measurement.figures, measurement.file.document);

        const struct comparand side = measurement_comparand(&measurement);
        comparison_make(&comparison, &side, &side);
        comparison_write_json(&comparison, &text);
        comparison_write_report(&comparison, &(struct comparison_style){.all = true}, &text);
        comparison_free(&comparison);
        measurement_free(&measurement);
    }
    strbuf_free(&text);
    return 0;
}
