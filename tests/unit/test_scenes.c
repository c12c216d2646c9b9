/*
 * The first screen of each kind of system, healthy and in trouble, at three sizes: whether it says
 * at a glance if anything is wrong, and where.
 */
#include "../support/kotekan_playback.h"
#include "../support/metrics_rig.h"
#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>
#include <regex.h>
#include <stdio.h>

#include "base/text.h"
#include "output/frame/frame_json.h"
#include "ui/dashboard/player.h"

static const struct size {
    int width, height;
} sizes[] = {{80, 24}, {120, 40}, {200, 60}};

static struct screen_rig rig;
static struct strbuf shown; /* the text of the last picture */

static void draw(struct size size)
{
    const struct history *history = &rig.stack.views.items[0]->player->history;

    do {
        screen_wake(&rig);
        screen_draw(&rig, size.width, size.height);
    } while (history->incomplete);
    strbuf_clear(&shown);
    canvas_write_text(&rig.canvas, &shown);
}

static void press(const char *keys)
{
    for (; *keys; keys++)
        stack_press(&rig.stack, *keys == '\n' ? K_ENTER : *keys == '\033' ? K_ESCAPE : *keys);
}

/* The cell at which the pattern first matches, or NULL. A dot does not match the end of a line. */
static const struct cell *find(const char *pattern)
{
    const struct cell *line = rig.canvas.cells;
    regmatch_t match;
    regex_t regex;
    int x = 0;

    assert_int_equal(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE), 0);

    const bool is_found = regexec(&regex, shown.data, 1, &match, 0) == 0;
    regfree(&regex);
    for (const char *at = shown.data; is_found && at < shown.data + match.rm_so;) {
        const bool ends_line = text_decode(&at) == '\n';

        line += ends_line ? rig.canvas.width : 0;
        x = ends_line ? 0 : x + 1;
    }
    return is_found ? line + x : NULL;
}

static void check(bool holds, const char *claim, const char *pattern)
{
    if (holds)
        return;
    fputs(shown.data, stderr);
    fail_msg("the screen should %s %s", claim, pattern);
}

static void expect(const char *pattern)
{
    check(find(pattern), "have", pattern);
}

static void expect_no(const char *pattern)
{
    check(!find(pattern), "not have", pattern);
}

static void expect_styled(const char *pattern, unsigned style)
{
    check(find(pattern) && find(pattern)->style == style, "have, in its style,", pattern);
}

/* The header may warn of a busy machine, and the time line of other moments. */
static void expect_calm_panes(void)
{
    const struct cell *end = rig.canvas.cells + (rig.canvas.height - 2) * rig.canvas.width;

    for (const struct cell *cell = find("^─ [0-9] "); cell < end; cell++)
        check((cell->style & ~STYLE_REVERSED) != STYLE_BAD &&
                  (cell->style & ~STYLE_REVERSED) != STYLE_WARNING,
              "be", "calm");
}

/* Patterns, of which any but the verdict may be left out. */
struct glance {
    const char *verdict;
    const char *culprit; /* the start of the first row of the first pane; NULL if all is well */
    const char *node;    /* on which the graph opens */
    const char *has[5], *lacks[3];
};

static void look_at_panes(const struct glance *glance)
{
    if (glance->culprit) {
        const struct cell *row = find("^─ [0-9] ") + 2 * rig.canvas.width;

        expect_styled(glance->verdict, STYLE_BAD);
        check(find(glance->culprit) == row && (row[1].style & ~STYLE_REVERSED) == STYLE_BAD,
              "begin in red with", glance->culprit);
    } else {
        expect_styled(glance->verdict,
                      text_starts_with(glance->verdict, "All well") ? STYLE_GOOD : STYLE_PLAIN);
        expect_calm_panes();
    }
    for (size_t i = 0; i < COUNT_OF(glance->has) && glance->has[i]; i++)
        expect(glance->has[i]);
    for (size_t i = 0; i < COUNT_OF(glance->lacks) && glance->lacks[i]; i++)
        expect_no(glance->lacks[i]);
    expect("^ w why .* \\? help  q quit$");
    expect_no("[0-9]e-0[0-9]|=\"");
}

static void look(struct glance glance)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        draw(sizes[i]);
        look_at_panes(&glance);
        if (!glance.node)
            continue;
        press("g");
        draw(sizes[i]);

        bool is_selected = false;
        for (int at = 0; at < rig.canvas.width * rig.canvas.height; at++)
            is_selected |= rig.canvas.cells[at].style == (STYLE_BAD | STYLE_REVERSED);
        check(is_selected, "have a red selection on", glance.node);
        expect(glance.node);
        press("\033");
    }
}

static void open_at_end(const char *log)
{
    if (rig.stack.views.count > 0)
        screen_close(&rig);
    screen_open(&rig, store_text(scratch_path("scene.jsonl"), log));
    press("}");
}

static void open_fixture(const char *name)
{
    struct strbuf log = load_file(fixture_path("screen/%s.jsonl.gz", name));

    open_at_end(log.data);
    strbuf_free(&log);
}

static void add_frame(struct strbuf *log, const struct frame *frame)
{
    frame_write_json(frame, NULL, &(struct json_writer){log});
    strbuf_add_char(log, '\n');
}

static void a_plain_machine(void **state)
{
    (void)state;
    open_fixture("machine-twin");
    look((struct glance){"No findings, but nothing is watched",
                         .has = {"^ 0 .* mem .*G/", "1 Services: Units.*\n.*\n web.service",
                                 "2 Processes.*\n.*COMMAND", "3 Stages.*\n.*\n feed ",
                                 "4 Latency.*\n.*\n core wait: .* ~[0-9]"}});
    open_fixture("machine");
    look((struct glance){"ingest.service is throttled", "^ ingest.service +throttled +50.0 +■"});
}

static void a_shell_pipeline(void **state)
{
    (void)state;
    open_fixture("pipe-twin");
    look((struct glance){"All well", .has = {"^ feed .*\n cut .*\n enrich .*\n wc "}});
    open_fixture("pipe");
    look((struct glance){"enrich \\(pid 7\\) is the bottleneck",
                         "^ enrich .*bottleneck .* full +■{10}", "^ enrich  bottleneck",
                         .has = {"^ feed .*blocked .*\n cut .*blocked .*▹{10}"}});
    draw(sizes[0]);
    expect_styled("its input pipe", STYLE_PLAIN);
    expect_styled("feed +[0-9 ]*blocked", STYLE_WARNING);
}

static void a_gstreamer_pipeline(void **state)
{
    (void)state;
    open_fixture("gstreamer-twin");
    look((struct glance){"All well: nothing is late in gst-launch-1.0",
                         .has = {"^ videotestsrc0:s .* 30\\.0 ", "^ queue0:src.period "},
                         .lacks = {"TRACKER", "SOURCE.*TIME", "^ gst-launch-1.0 "}});
    open_fixture("gstreamer");
    look((struct glance){"queue0:src is the bottleneck", "^ queue0:src .*bottleneck .*■{10}",
                         "^ queue0:src  bottleneck", .has = {"waits for another thread"}});
}

static void a_stage_lists_its_worst_cycles_and_enter_shows_one_as_a_timeline(void **state)
{
    (void)state;
    open_fixture("lock");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        draw(sizes[i]);
        press("\n");
        draw(sizes[i]);
        expect("Worst cycles.*\n.*\n.* 121\\.4 .* waited for a lock that gui held while it slept");
        press("\n");
        draw(sizes[i]);
        expect("Late by +121ms +121ms waiting for a lock");
        expect("┬0─+┬[12]0.0ms");
        expect(
            "^ sequencer\\[main\\] ▒+ waiting for a lock held by gui ▒+█*\n +▔+\n gui +░+ asleep");
        expect("^ gui +119\\.46 +1\\.93 +core");
        press("\033\033");
    }
}

static void go_to(const char *time)
{
    press("@");
    press(time);
    press("\n");
}

static void a_drive_of_openpilot(void **state)
{
    (void)state;
    screen_open(&rig, shared_path("openpilot/drives/rig-model-lag.rlog.zst"));
    go_to("0:04");
    look((struct glance){"All well",
                         .has = {" engaged ", "^ roadCameraState +ok.*\n modelV2 +ok", "hop.total"},
                         .lacks = {"Alert", "\\.interval"}});
    go_to("14");
    look((struct glance){"modelV2 is slow", "^ modelV2 +slow", "^ from modeld  to plannerd",
                         .has = {" disengaged ", "^ Alert: TAKE CONTROL IMMEDIATELY",
                                 "modelV2.reportedModelExecution .* 7[0-9.]*ms"}});
    draw(sizes[0]);
    expect_styled("livePose +slow", STYLE_WARNING);
}

/* The rig's server has one name, and each of several needs its own. */
static struct frame *node_at(const char *recording, double seconds, char digit)
{
    struct kotekan_playback playback;
    struct kotekan_rig node;
    struct strbuf log = {0};
    struct error error;

    playback_open(&playback, &node, recording, 0);
    playback_run(&playback, seconds - 1);
    rig_frame(&node);
    playback_run(&playback, seconds);
    add_frame(&log, rig_frame(&node));
    for (char *name = log.data; (name = strstr(name, "node:1")); name++)
        name[strlen("node:")] = digit;

    struct frame *frame = frame_read_line(log.data, log.length, &error);
    playback_close(&playback);
    rig_close(&node);
    strbuf_free(&log);
    return frame;
}

#define APPEND(frame, other, list)                                                                 \
    for (size_t row = 0; row < (other)->list.count; row++)                                         \
    *frame_push(frame, list) = (other)->list.items[row]

/* Releases them. */
static void open_nodes(struct frame *const *nodes, size_t count)
{
    struct strbuf log = {0};

    for (size_t i = 1; i < count; i++) {
        APPEND(nodes[0], nodes[i], sources);
        APPEND(nodes[0], nodes[i], stages);
        APPEND(nodes[0], nodes[i], buffers);
        APPEND(nodes[0], nodes[i], latencies);
        APPEND(nodes[0], nodes[i], findings);
        APPEND(nodes[0], nodes[i], checked);
        APPEND(nodes[0], nodes[i], unchecked);
    }
    add_frame(&log, nodes[0]);
    open_at_end(log.data);
    for (size_t i = 0; i < count; i++)
        frame_release(nodes[i]);
    strbuf_free(&log);
}

static void the_chime_receiver(void **state)
{
    (void)state;
    open_nodes((struct frame *[]){node_at("chime_receiver", 9, '1')}, 1);
    look((struct glance){
        "/buffer_send/cal is dropping", "^ /buffer_send/cal +dropping",
        "^ /buffer_send/cal  dropping",
        .has = {"! .*/buffer_send/timing is dropping",
                "^ /buffer_send/timing +dropping.*\n /buffer_recv/n2 .*\n /receive_",
                "^ /archive.*/cal\\.writer_write_time .* [0-9.]+us",
                "^ /archive.*/n2_mf\\.writer_write_time"},
        .lacks = {"kotekan_"}});
}

static void three_nodes_at_once(void **state)
{
    (void)state;
    open_nodes((struct frame *[]){node_at("delay_line", 8, '1'), node_at("input_stops", 6, '2'),
                                  node_at("deep_hung", 4.5, '3')},
               3);
    look((struct glance){"All well: nothing is late in node:1, node:2 and node:3",
                         .has = {"^ /delay +node:1 .* 7/8 +█"}});
    open_nodes((struct frame *[]){node_at("deep_hung", 12, '1'), node_at("delay_line", 8, '2'),
                                  node_at("late_frames", 8, '3')},
               3);
    look((struct glance){"/write is hung", "^ /write +node:1 +hung", "^ /write  hung",
                         .has = {"! .*/writer is dropping", "hung.*\n /writer +node:3 +dropping"}});
}

static void open_endpoint(const char *utilization)
{
    struct strbuf sample = load_file(fixture_path("metrics/vector-components.prom"));
    const char *figure = strstr(sample.data, "0.99");
    char *text = xformat("%.*s%s%s", (int)(figure - sample.data), sample.data, utilization,
                         figure + strlen("0.99"));
    struct metrics_rig endpoint;
    struct strbuf log = {0};

    metrics_rig_open(&endpoint, NULL);
    add_frame(&log, metrics_rig_run(&endpoint, 8, text));
    open_at_end(log.data);
    metrics_rig_close(&endpoint);
    strbuf_free(&log);
    strbuf_free(&sample);
    free(text);
}

static void a_mapped_endpoint(void **state)
{
    (void)state;
    open_endpoint("0.3");
    look((struct glance){"All well", .has = {"^ parse .*■{3}.* 200.*\n store "},
                         .lacks = {" rate ", "vector_"}});
    open_endpoint("0.99");
    look((struct glance){"parse is the bottleneck", "^ parse +bottleneck"});
}

#define FRAME(keys)                                                                                \
    "{\"schemaVersion\":1,\"kind\":\"pipetop-frame\",\"time\":\"2026-01-31T14:02:11Z\"," keys "}"  \
    "\n"
#define ROW(list, keys) "\"" list "\":[{" keys "}]"
#define CHECKED ROW("checked", "\"subject\":\"a\",\"essential\":true,\"reason\":\"its flow\"")

static void green_needs_whole_coverage_and_an_old_figure_has_its_age(void **state)
{
    (void)state;
    open_at_end(FRAME(CHECKED));
    draw(sizes[0]);
    expect_styled("All well: nothing is late in a\\. Checked: its flow\\.", STYLE_GOOD);
    open_at_end(FRAME(
        CHECKED
        "," ROW("unchecked", "\"subject\":\"b\",\"essential\":true,\"reason\":\"refused\"") "," ROW(
            "stages", "\"name\":\"/gen\",\"state\":\"stale\",\"rateHz\":10,\"oldMs\":4100")));
    draw(sizes[0]);
    expect_styled("Cannot tell: b: refused", STYLE_WARNING);
    expect("OLD.*\n /gen +stale +10 +4\\.1 s");
    expect_no("All well");
}

static void a_pipeline_that_was_only_found_gives_way_to_a_server(void **state)
{
#define STAGES                                                                                     \
    "\"stages\":[{\"name\":\"gzip\",\"source\":\"proc\",\"pid\":7},"                               \
    "{\"name\":\"/gen\",\"source\":\"node\"}],"
    (void)state;
    open_at_end(FRAME(STAGES ROW("processes", "\"pid\":7")));
    draw(sizes[0]);
    expect("^ /gen\n─ 2 Processes");
    open_at_end(FRAME(STAGES ROW("processes", "\"pid\":7,\"watched\":true")));
    draw(sizes[0]);
    expect("^ /gen.*\n gzip");
}

static void a_note_is_no_alarm(void **state)
{
    (void)state;
    open_at_end(FRAME(CHECKED "," ROW(
        "findings",
        "\"kind\":\"leak\",\"subject\":\"c\",\"text\":\"c grows\",\"background\":true")));
    draw(sizes[0]);
    expect_styled("All well", STYLE_GOOD);
    expect_styled("c grows", STYLE_WARNING);
}

static int close_scene(void **state)
{
    (void)state;
    if (rig.stack.views.count > 0)
        screen_close(&rig);
    rig = (struct screen_rig){0};
    strbuf_free(&shown);
    return 0;
}

#define SCENE(test) cmocka_unit_test_teardown(test, close_scene)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE(a_plain_machine),
        SCENE(a_shell_pipeline),
        SCENE(a_gstreamer_pipeline),
        SCENE(a_stage_lists_its_worst_cycles_and_enter_shows_one_as_a_timeline),
        SCENE(a_drive_of_openpilot),
        SCENE(the_chime_receiver),
        SCENE(three_nodes_at_once),
        SCENE(a_mapped_endpoint),
        SCENE(green_needs_whole_coverage_and_an_old_figure_has_its_age),
        SCENE(a_pipeline_that_was_only_found_gives_way_to_a_server),
        SCENE(a_note_is_no_alarm),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
