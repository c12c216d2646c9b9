/* Recordings of a live kotekan, asked at pipetop's own pace over links of several delays. */
#include "../support/kotekan_playback.h"
#include "../support/support.h"

#include "base/text.h"

static const int delays_ms[] = {0, 100, 500};

static struct kotekan_rig rig;
static struct kotekan_playback playback;

static double seconds_in(nanos wall)
{
    return to_seconds(wall) - playback.first_ms / 1000;
}

/* Returns a frame that has every finding of the recording. */
static const struct frame *play(const char *name, int delay_ms)
{
    playback_open(&playback, &rig, name, delay_ms * MILLISECOND);
    playback_run(&playback, INFINITY);
    playback_close(&playback);
    return rig_frame(&rig);
}

static const struct finding_row *sole_finding(enum finding_kind kind, const char *subject)
{
    const struct finding_row *finding = rig.frame->findings.items;

    for (size_t i = 0; i < rig.frame->findings.count; i++)
        print_message("%.0f ms: %s\n", to_ms(playback.link_delay), finding[i].text);
    assert_int_equal(rig.frame->findings.count, 1);
    assert_string_equal(finding_kind_name(finding->kind), finding_kind_name(kind));
    assert_string_equal(finding->subject, subject);
    assert_true(finding->is_own);
    assert_int_equal(rig.model.findings.open.count, 1);
    return finding;
}

static double first_claimed_at(void)
{
    const struct finding *finding = map_at(&rig.model.findings.open, 0);

    return to_seconds(finding->first_claimed - rig.model.started);
}

static void a_dead_input_of_a_merge_is_the_cause(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        play("join_dead_input", delays_ms[i]);
        const char *text = sole_finding(FINDING_STARVED, "/node_b")->text;

        assert_contains(text, "/merge waits for b_buf");
        assert_contains(text, "holds up /node_a");
        rig_close(&rig);
    }
}

static void an_input_that_stops_is_found_from_its_usual_rate(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        play("input_stops", delays_ms[i]);
        const struct finding_row *finding = sole_finding(FINDING_STARVED, "/gen");

        assert_close(seconds_in(finding->since), 7, 0.1);
        assert_contains(finding->text, "the watchdog fires in 1");
        assert_close(buffer_named(rig.frame, "network_buffer")->rate_hz, 0, 0);
        if (delays_ms[i] <= 100) {
            assert_contains(finding->text, "20 frames a second");
            assert_true(first_claimed_at() < 10);
        }
        rig_close(&rig);
    }
}

static void a_hang_behind_a_deep_buffer_is_found_long_before_the_watchdog(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        const struct buffer_row *buffer =
            buffer_named(play("deep_hung", delays_ms[i]), "network_buffer");
        const struct finding_row *finding = sole_finding(FINDING_HUNG, "/write");

        assert_close(seconds_in(finding->since), 5, 0.3 + 3e-3 * delays_ms[i]);
        assert_true(first_claimed_at() < 8.5 + 4e-3 * delays_ms[i]);
        assert_contains(finding->text, "the watchdog fires in 1");
        assert_contains(finding->text, "rawFileWrite");
        assert_contains(finding->advice, "disk");
        assert_close(buffer->rate_hz, 10, 0.2);
        assert_close(buffer->bytes_per_second, 655360, 14000);
        assert_close(buffer->out_hz, 0, 0);
        assert_close(buffer->full_in_ms, 16400, 1200);
        assert_close(buffer->fill_max, buffer->full_frames, 0);
        assert_close(buffer->fill_mean, 55, 8);
        assert_false(buffer->is_lower_bound);
        rig_close(&rig);
    }
}

static void a_hang_before_we_came_is_dated_by_the_last_arrival(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        play("hung_before_attach", delays_ms[i]);
        assert_close(seconds_in(sole_finding(FINDING_HUNG, "/write")->since), -24.72, 0.1);
        rig_close(&rig);
    }
}

static void a_writer_that_discards_late_frames_is_dropping(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        play("late_frames", delays_ms[i]);
        assert_contains(sole_finding(FINDING_DROPPING, "/writer")->text, "too late");
        assert_string_equal(stage_named(rig.frame, "/writer")->class_name, "VisWriter");
        assert_string_equal(stage_named(rig.frame, "/writer")->cores, "1");
        rig_close(&rig);
    }
}

static void a_delay_line_is_healthy(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        const struct buffer_row *buffer = buffer_named(play("delay_line", delays_ms[i]), "a_buf");

        assert_int_equal(rig.frame->findings.count, 0);
        assert_null(stage_named(rig.frame, "/gen")->state);
        assert_close(buffer->backlogs.items[0].frames, 7, 0);
        assert_close(buffer->backlogs.items[0].held_frames, 6, 0);
        if (buffer->is_lower_bound)
            assert_true(buffer->rate_hz < 10.2 && delays_ms[i] > 100);
        else
            assert_close(buffer->rate_hz, 10, 0.2);
        rig_close(&rig);
    }
}

static void of_41_stages_only_the_senders_with_no_peer_are_at_fault(void **state)
{
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const struct frame *frame = play("chime_receiver", delays_ms[i]);

        assert_int_equal(frame->stages.count, 41);
        assert_int_equal(frame->findings.count, 2);
        for (size_t j = 0; j < frame->findings.count; j++) {
            assert_contains(frame->findings.items[j].subject, "/buffer_send/");
            assert_contains(frame->findings.items[j].text,
                            "bufferSend, so its peer 127.0.0.1:2348");
            assert_true(frame->findings.items[j].is_own);
        }
        assert_close(buffer_named(frame, "visbuf_10s_flags")->rate_hz, 32, 1);
        rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_input_of_a_merge_is_the_cause),
        cmocka_unit_test(an_input_that_stops_is_found_from_its_usual_rate),
        cmocka_unit_test(a_hang_behind_a_deep_buffer_is_found_long_before_the_watchdog),
        cmocka_unit_test(a_hang_before_we_came_is_dated_by_the_last_arrival),
        cmocka_unit_test(a_writer_that_discards_late_frames_is_dropping),
        cmocka_unit_test(a_delay_line_is_healthy),
        cmocka_unit_test(of_41_stages_only_the_senders_with_no_peer_are_at_fault),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
