/* Messages through the Cap'n Proto reader, every body's decoder, the rules and a frame. */
/* Seeds: ../shared/data/openpilot/messages/[a-z]*.bin */
/* Seeds: ../shared/data/openpilot/streams/proclog.rlog tests/fuzz/seeds/comm-issue.bin */
#include "analysis/live/rules.h"
#include "source/openpilot/decoder.h"
#include "support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct manual_clock clock = manual_clock_at(1000 * SECOND, 1700000000 * SECOND);
    struct model model;

    model_init(&model, &clock.clock, 10 * SECOND);

    struct decoder *decoder = decoder_create(&model, source_state_add(&model, SOURCE_FILE, "log"));
    decoder->reports_processes = true;
    /* What follows one message is the next, so that they can refer to each other. */
    for (size_t used = 0; used < size;) {
        const uint64_t stated = capnp_message_size(data + used, size - used);
        const size_t length = stated > 0 && stated < size - used ? stated : size - used;
        struct envelope envelope;

        model.now += 50 * MILLISECOND;
        if (envelope_open(data + used, length, &envelope))
            decoder_receive_by_tag(decoder, &envelope, (uint32_t)length);
        decoder_settle(decoder);
        findings_begin_round(&model.findings, model.now);
        service_rules(&model, &model.findings);
        findings_end_round(&model.findings);
        used += length;
    }
    fuzz_show(&model);
    decoder_free(decoder);
    model_free(&model);
    return 0;
}
