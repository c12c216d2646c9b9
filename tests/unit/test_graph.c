#include "../support/screen.h"
#include "../support/support.h"

#include <locale.h>

#include "output/graph/graph_dot.h"
#include "ui/graph/graph_pane.h"

static void add_words(struct frame *frame, const char *words, struct buffer_row *buffer, bool in)
{
    for (size_t length; (length = strcspn(words, " ")) > 0; words += length + !!words[length]) {
        const char *word = arena_strndup(&frame->arena, words, length);

        if (in)
            *arena_push(&frame->arena, &buffer->producers) = word;
        else
            *arena_push(&frame->arena, &buffer->consumers) = word;
    }
}

/* The stages are separated by spaces. */
static void add_buffer(struct frame *frame, const char *producers, const char *name, double full,
                       const char *consumers)
{
    struct buffer_row buffer = {arena_strdup(&frame->arena, name), "node", "standard", full, 4, 12};

    add_words(frame, producers, &buffer, true);
    add_words(frame, consumers, &buffer, false);
    *frame_push(frame, buffers) = buffer;
}

static void add_stage(struct frame *frame, const char *name, double cpu, const char *state)
{
    static struct tracker_row trackers[] = {
        {"work", "ms", 60.25}, {"wait", "ms", 2}, {"third", "ms", 3}};

    *frame_push(frame, stages) =
        (struct stage_row){name, "node", state, cpu, 1, .trackers = {trackers, 3, 3}};
}

static struct frame *diamond(void)
{
    struct frame *frame = frame_create();

    add_stage(frame, "/gen", 4, "blocked");
    add_stage(frame, "/sci/beam", 95, "bottleneck");
    add_buffer(frame, "/gen", "raw", 4, "/sci/beam /sci/flag");
    add_buffer(frame, "/sci/beam", "beams", 0, "/out");
    add_buffer(frame, "/sci/flag", "flags", 3, "/out");
    return frame;
}

/* Takes over the frame. */
static void show(struct graph_pane *pane, struct frame *frame)
{
    graph_pane_show(pane, frame);
    frame_release(frame);
}

/* Good until the next call. */
static const char *render(struct graph_pane *pane, int width, int height)
{
    static struct strbuf text;
    struct canvas canvas = {0};

    graph_pane_draw(pane, canvas_reset(&canvas, width, height));
    strbuf_clear(&text);
    canvas_write_text(&canvas, &text);
    canvas_free(&canvas);
    return strbuf_text(&text);
}

static const char *selection(const struct graph_pane *pane)
{
    return graph_pane_selected(pane)->name;
}

static void fan_out_and_fan_in_are_drawn_at_each_level(void **state)
{
    struct graph_pane pane = {0};

    (void)state;
    show(&pane, diamond());
    const char *text = render(&pane, 100, 14);
    assert_contains(text, " ┌ /gen ────────────┐  raw        ┏ /sci/beam ━━━━━━━━━━┓  beams ");
    assert_contains(text, " │ cpu 5% blocked   │─▸████ 4/4─┬▸┃ cpu 96% bottleneck  ┃─▸···· 0/4");
    assert_contains(text, " │ work     60.3 ms │           │ ┃ work        60.3 ms ┃ ");
    assert_contains(text, " │ wait        2 ms │           │ ┃ wait           2 ms ┃ ");
    assert_null(strstr(text, "third"));
    graph_pane_zoom(&pane, -1);
    assert_contains(render(&pane, 100, 14), " gen─▸raw──────┬▸beam───────────▸beams────┬▸out\n"
                                            " 5%   ████ 4/4 │ 96% bottleneck  ···· 0/4 │ -\n"
                                            "               │                          │\n"
                                            "               └▸flag───────────▸flags────┘\n"
                                            "                 -               ███· 3/4\n");
    graph_pane_zoom(&pane, -1);
    assert_contains(render(&pane, 100, 14), " gen▸4/4─┬▸!beam▸0/4─┬▸out\n"
                                            "         └▸flag─▸3/4─┘\n");
    graph_pane_free(&pane);
}

static void a_cycle_ends_in_a_reference(void **state)
{
    struct graph_pane pane = {0};
    struct frame *frame = frame_create();

    (void)state;
    add_buffer(frame, "a", "forth", 1, "b");
    add_buffer(frame, "b", "back", 2, "a");
    show(&pane, frame);
    graph_pane_zoom(&pane, -2);
    assert_contains(render(&pane, 60, 12), " a▸1/4▸b▸2/4▸(← a)\n");
    graph_pane_free(&pane);
}

static void arrows_search_and_faults_move_the_selection(void **state)
{
    struct graph_pane pane = {0};

    (void)state;
    show(&pane, diamond());
    render(&pane, 40, 12);
    assert_string_equal(selection(&pane), "/sci/beam");
    graph_pane_step(&pane, 0, 1);
    assert_string_equal(selection(&pane), "/sci/flag");
    graph_pane_step(&pane, 1, 0);
    assert_string_equal(selection(&pane), "flags");
    graph_pane_step(&pane, 1, 0);
    graph_pane_step(&pane, 1, 0);
    assert_string_equal(selection(&pane), "/out");

    strcpy(pane.search, "FLAG");
    assert_true(graph_pane_find(&pane, 0));
    assert_string_equal(selection(&pane), "/sci/flag");
    assert_true(graph_pane_find(&pane, 1));
    assert_string_equal(selection(&pane), "flags");
    assert_true(graph_pane_find(&pane, -1));
    assert_string_equal(selection(&pane), "/sci/flag");
    strcpy(pane.search, "nothing");
    assert_false(graph_pane_find(&pane, 1));
    assert_true(graph_pane_find_fault(&pane));
    assert_string_equal(selection(&pane), "/sci/beam");
    graph_pane_free(&pane);
}

static void the_selection_stays_with_its_node_when_the_topology_changes(void **state)
{
    struct graph_pane pane = {0};
    struct frame *grown = diamond(), *shrunk = frame_create();

    (void)state;
    show(&pane, diamond());
    graph_pane_step(&pane, 0, 1);
    add_stage(grown, "/a", 1, NULL);
    add_buffer(grown, "/a", "added", 0, "/gen");
    show(&pane, grown);
    assert_string_equal(selection(&pane), "/sci/flag");
    assert_contains(render(&pane, 140, 14), "added");

    add_buffer(shrunk, "/gen", "raw", 4, "/sci/beam");
    show(&pane, shrunk);
    assert_string_equal(selection(&pane), "raw");
    show(&pane, frame_create());
    assert_contains(render(&pane, 80, 14), "No stages or queues");
    graph_pane_free(&pane);
}

static void the_bus_runs_from_publisher_through_queue_to_subscribers(void **state)
{
    struct subscriber_row readers[] = {{12, "plannerd", 50}, {12, "plannerd", 0}, {13, NULL, NAN}};
    struct graph_pane pane = {0};
    struct frame *frame = frame_create();

    (void)state;
    *frame_push(frame, services) = (struct service_row){
        "modelV2",           SERVICE_SLOW,          16.8,
        .publisher_pid = 11, .publisher = "modeld", .subscribers = {readers, 3, 3}};
    *frame_push(frame, processes) = (struct process_row){11, .cpu_percent = 58, .rss_mib = 412};
    show(&pane, frame);
    assert_int_equal(pane.graph.edge_count, 3);
    const char *text = render(&pane, 80, 14);
    assert_contains(text, " ┌ modeld ──────────┐  modelV2         ┌ plannerd ");
    assert_contains(text, " │ cpu 58%          │─▸16.8 Hz slow ─┬▸│ cpu - ");
    assert_contains(text, " │ rss 412M         │  ██████▌······ │ │ rss - ");
    assert_contains(text, "from modeld  to plannerd, pid 13");
    graph_pane_free(&pane);
}

static struct frame *random_frame(uint64_t *seed, size_t stages, size_t buffers)
{
    struct frame *frame = frame_create();

    for (size_t i = 0; i < buffers; i++) {
        struct strbuf ends[2] = {0};

        for (size_t end = 0; end < 2; end++)
            for (size_t n = random_below(seed, 3 + end); n > 0; n--)
                strbuf_format(&ends[end], "/p/漢%zu ", random_below(seed, stages));
        add_buffer(frame, strbuf_text(&ends[0]), arena_format(&frame->arena, "b%zu", i),
                   (double)random_below(seed, 5), strbuf_text(&ends[1]));
        strbuf_free(&ends[0]);
        strbuf_free(&ends[1]);
    }
    return frame;
}

static bool covers(const struct graph_box *box, int x0, int y0, int x1, int y1)
{
    return x0 < box->x + box->extent.width && x1 >= box->x && y0 < box->y + box->extent.height &&
           y1 >= box->y;
}

static void check_nothing_overlaps(const struct graph_layout *layout)
{
    for (size_t i = 0; i < layout->boxes.count; i++) {
        const struct graph_box *box = &layout->boxes.items[i];

        for (const struct graph_box *other = layout->boxes.items; other < box; other++)
            assert_false(covers(other, box->x, box->y, box->x + box->extent.width - 1,
                                box->y + box->extent.height - 1));
        for (size_t j = 0; j < layout->wires.count; j++) {
            const struct graph_wire *wire = &layout->wires.items[j];

            assert_false(covers(box, wire->x0, wire->y0, wire->trunk_x, wire->y0));
            assert_false(covers(box, wire->trunk_x, int_min(wire->y0, wire->y1), wire->x1,
                                int_max(wire->y0, wire->y1)));
        }
    }
}

static void in_any_graph_each_edge_has_an_arrow_and_nothing_overlaps(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 150; round++) {
        struct graph_pane pane = {0};
        const struct graph_layout *layout = &pane.picture.layout;
        size_t arrows = 0;

        show(&pane, random_frame(&seed, 1 + round / 6, 1 + random_below(&seed, 25)));
        graph_pane_zoom(&pane, (int)(round % LEVEL_COUNT) - (int)pane.picture.level);
        check_nothing_overlaps(layout);
        for (size_t i = 0; i < layout->wires.count; i++) {
            assert_true(layout->wires.items[i].x0 <= layout->wires.items[i].x1);
            arrows += layout->wires.items[i].to != GRAPH_NONE;
        }
        assert_int_equal(arrows, pane.graph.edge_count);
        graph_pane_pan(&pane, (int)random_below(&seed, 50), (int)random_below(&seed, 9));
        render(&pane, (int)random_below(&seed, 50), (int)random_below(&seed, 20));
        graph_pane_free(&pane);
    }
}

static void a_chain_beyond_the_limit_is_cut_short_and_says_so(void **state)
{
    struct graph_pane pane = {0};
    struct frame *frame = frame_create();

    (void)state;
    for (int i = 0; i < GRAPH_NODE_LIMIT / 2 + 10; i++)
        add_buffer(frame, arena_format(&frame->arena, "s%d", i),
                   arena_format(&frame->arena, "b%d", i), 1,
                   arena_format(&frame->arena, "s%d", i + 1));
    show(&pane, frame);
    assert_int_equal(pane.graph.nodes.count, GRAPH_NODE_LIMIT);
    assert_contains(render(&pane, 100, 12), "cut short");
    graph_pane_free(&pane);
}

static void names_stay_text_in_graphviz(void **state)
{
    struct frame *frame = frame_create();
    struct strbuf out = {0};

    (void)state;
    add_stage(frame, "a\"];\\N&lt;\033[2J\n", 9, "hung");
    add_buffer(frame, "b", "ring", NAN, "");
    graph_write_dot(frame, &out);
    assert_contains(out.data, "label=\"a\\\"];\\\\N&amp;lt;?[2J?\\ncpu 10");
    assert_contains(out.data, "label=\"ring\\n-/4\"");
    assert_contains(out.data, "n2 -> n1;");
    assert_null(strstr(out.data, "third"));
    strbuf_free(&out);
    frame_release(frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fan_out_and_fan_in_are_drawn_at_each_level),
        cmocka_unit_test(a_cycle_ends_in_a_reference),
        cmocka_unit_test(arrows_search_and_faults_move_the_selection),
        cmocka_unit_test(the_selection_stays_with_its_node_when_the_topology_changes),
        cmocka_unit_test(the_bus_runs_from_publisher_through_queue_to_subscribers),
        cmocka_unit_test(in_any_graph_each_edge_has_an_arrow_and_nothing_overlaps),
        cmocka_unit_test(a_chain_beyond_the_limit_is_cut_short_and_says_so),
        cmocka_unit_test(names_stay_text_in_graphviz),
    };

    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
