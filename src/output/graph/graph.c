#include "output/graph/graph.h"

#include "base/text.h"
#include "output/columns/columns.h"
#include "output/frame/relevance.h"
#include "output/graph/graph_groups.h"

enum {
    IMPLYING_SERVICES = 512 /* the first this many are searched for each queue */
};

struct builder {
    struct graph *graph;
    const struct frame *frame;
    enum graph_scope scope;
    bool omits_machine;
    struct map workers; /* of node indices, by identity */
    struct strbuf key;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static uint32_t add_node(struct graph *graph, enum graph_kind kind, const char *source,
                         const char *name)
{
    if (graph->nodes.count == GRAPH_NODE_LIMIT) {
        graph->truncated = true;
        return GRAPH_NONE;
    }

    const uint32_t index = (uint32_t)graph->nodes.count;
    *array_push(&graph->nodes) = (struct graph_node){.kind = kind,
                                                     .source = or_empty(source),
                                                     .name = or_empty(name),
                                                     .pid = -1,
                                                     .origin = index};
    return index;
}

static bool ends_with(const graph_indices *list, uint32_t index)
{
    return list->count > 0 && list->items[list->count - 1] == index;
}

/* A store's edges are all added together, so a repeat can only be its worker's newest edge. */
static void add_edge(struct graph *graph, uint32_t from, uint32_t to)
{
    if (from == GRAPH_NONE || to == GRAPH_NONE)
        return;
    graph_indices *outputs = &graph->nodes.items[from].outputs;
    graph_indices *inputs = &graph->nodes.items[to].inputs;

    if (ends_with(outputs, to) || ends_with(inputs, from))
        return;
    if (graph->edge_count == GRAPH_EDGE_LIMIT) {
        graph->truncated = true;
        return;
    }
    *arena_push(&graph->arena, outputs) = to;
    *arena_push(&graph->arena, inputs) = from;
    graph->edge_count++;
}

/* A stage is known by its source and name, and a process by its pid. */
static uint32_t find_worker(struct builder *builder, const char *source, const char *name, int pid)
{
    strbuf_clear(&builder->key);
    strbuf_add(&builder->key, &pid, sizeof pid);
    if (pid <= 0) {
        strbuf_add(&builder->key, or_empty(source), strlen(or_empty(source)) + 1);
        strbuf_add_text(&builder->key, or_empty(name));
    }
    const uint32_t *index = map_get(&builder->workers, builder->key.data, builder->key.length);
    return index ? *index : GRAPH_NONE;
}

static uint32_t need_worker(struct builder *builder, enum graph_kind kind, const char *source,
                            const char *name, int pid)
{
    struct graph *graph = builder->graph;
    uint32_t index = find_worker(builder, source, name, pid);

    if (index != GRAPH_NONE || (index = add_node(graph, kind, source, name)) == GRAPH_NONE)
        return index;
    uint32_t *entry = arena_alloc(&graph->arena, sizeof *entry + builder->key.length);
    *entry = index;
    memcpy(entry + 1, builder->key.data, builder->key.length);
    map_put(&builder->workers, entry + 1, builder->key.length, entry);
    graph->nodes.items[index].pid = pid;
    if (!name && pid > 0)
        graph->nodes.items[index].name = arena_format(&graph->arena, "pid %d", pid);
    return index;
}

static uint32_t need_stage(struct builder *builder, const char *source, const char *name)
{
    return need_worker(builder, GRAPH_STAGE, source, name, -1);
}

static uint32_t need_process(struct builder *builder, const char *name, int pid)
{
    if (pid <= 0 && !name)
        return GRAPH_NONE;
    return need_worker(builder, GRAPH_PROCESS, SOURCE_BUS, name, pid > 0 ? pid : -1);
}

static bool is_omitted(const struct builder *builder, const char *source)
{
    return builder->omits_machine && source_is_machine(source);
}

static enum graph_alarm alarm_of(const struct builder *builder, const char *name,
                                 const char *source)
{
    return frame_blame_of(builder->frame, name, source) == BLAME_VICTIM ? GRAPH_AFFECTED
                                                                        : GRAPH_AT_FAULT;
}

static void add_stage(struct builder *builder, const void *row)
{
    const struct stage_row *stage = row;

    if (is_omitted(builder, stage->source) ||
        (builder->scope != GRAPH_EVERYTHING && stage_repeats_its_threads(builder->frame, stage)))
        return;

    const uint32_t index = need_stage(builder, stage->source, stage->name);
    if (index == GRAPH_NONE)
        return;
    struct graph_node *node = &builder->graph->nodes.items[index];
    node->stage = stage;
    node->state = stage->state;
    if (stage->state)
        node->alarm = stage_table.trouble(stage) > 1 ? alarm_of(builder, stage->name, stage->source)
                                                     : GRAPH_AFFECTED;
}

static void add_buffer(struct builder *builder, const void *row)
{
    const struct buffer_row *buffer = row;
    struct graph *graph = builder->graph;
    const uint32_t index = is_omitted(builder, buffer->source)
                               ? GRAPH_NONE
                               : add_node(graph, GRAPH_BUFFER, buffer->source, buffer->name);

    if (index == GRAPH_NONE)
        return;
    graph->nodes.items[index].buffer = buffer;
    for (size_t i = 0; i < buffer->producers.count; i++)
        add_edge(graph, need_stage(builder, buffer->source, buffer->producers.items[i]), index);
    for (size_t i = 0; i < buffer->consumers.count; i++)
        add_edge(graph, index, need_stage(builder, buffer->source, buffer->consumers.items[i]));
}

/* A recording does not say who read a queue, but whoever publishes what it paces must have. */
static void add_implied_readers(struct builder *builder, const char *name, uint32_t queue)
{
    const struct frame *frame = builder->frame;

    for (size_t i = 0; i < frame->services.count && i < IMPLYING_SERVICES; i++) {
        const struct service_row *paced = &frame->services.items[i];

        for (size_t p = 0; p < paced->pacers.count; p++)
            if (text_equal(paced->pacers.items[p], name))
                add_edge(builder->graph, queue,
                         need_process(builder, paced->publisher, paced->publisher_pid));
    }
}

static void add_queue(struct builder *builder, const void *row)
{
    const struct service_row *service = row;
    struct graph *graph = builder->graph;
    const uint32_t index = add_node(graph, GRAPH_QUEUE, SOURCE_BUS, service->name);

    if (index == GRAPH_NONE)
        return;
    struct graph_node *node = &graph->nodes.items[index];
    node->service = service;
    if (service_table.trouble(service) > 0) {
        node->alarm = alarm_of(builder, service->name, NULL);
        node->state = service_status_names[service->status];
    }
    add_edge(graph, need_process(builder, service->publisher, service->publisher_pid), index);
    for (size_t i = 0; i < service->subscribers.count; i++) {
        const struct subscriber_row *subscriber = &service->subscribers.items[i];

        add_edge(graph, index, need_process(builder, subscriber->name, subscriber->pid));
    }
    if (service->subscribers.count == 0)
        add_implied_readers(builder, service->name, index);
}

struct sorted_row {
    const char *source, *name;
    const void *row;
};

/* Digits count as numbers, so that link_10 follows link_9. */
static int compare_rows(const void *left, const void *right)
{
    const struct sorted_row *a = left, *b = right;
    const int order = strverscmp(a->source, b->source);

    return order ? order : strverscmp(a->name, b->name);
}

static void add_rows(struct builder *builder, const struct frame *frame, const struct table *table,
                     void (*add)(struct builder *builder, const void *row))
{
    const struct rows rows = frame_rows(frame, table);
    const struct column *name = table_column(table, "name"),
                        *source = table_column(table, "source");
    struct sorted_row *sorted = xcalloc(rows.count, sizeof *sorted);

    for (size_t i = 0; i < rows.count; i++) {
        const void *row = table_row(table, rows, i);

        sorted[i] = (struct sorted_row){or_empty(source ? column_text(source, row) : NULL),
                                        or_empty(column_text(name, row)), row};
    }
    qsort(sorted, rows.count, sizeof *sorted, compare_rows);
    for (size_t i = 0; i < rows.count; i++)
        add(builder, sorted[i].row);
    free(sorted);
}

static struct graph_node *find_process(struct builder *builder, int pid)
{
    const uint32_t index = pid > 0 ? find_worker(builder, NULL, NULL, pid) : GRAPH_NONE;

    return index == GRAPH_NONE ? NULL : &builder->graph->nodes.items[index];
}

static void describe_processes(struct builder *builder, const struct frame *frame)
{
    for (size_t i = 0; i < frame->processes.count; i++) {
        struct graph_node *node = find_process(builder, frame->processes.items[i].pid);

        if (node)
            node->process = &frame->processes.items[i];
    }
    for (size_t i = 0; i < frame->findings.count; i++) {
        const struct finding_row *finding = &frame->findings.items[i];
        struct graph_node *node = find_process(builder, finding->pid);

        if (node && !node->state && !finding->until && text_equal(finding->subject, node->name)) {
            node->alarm = finding->cause ? GRAPH_AFFECTED : GRAPH_AT_FAULT;
            node->state = finding_kind_name(finding->kind);
        }
    }
}

void graph_build(struct graph *graph, const struct frame *frame, enum graph_scope scope)
{
    struct builder builder = {graph, frame, scope,
                              scope != GRAPH_EVERYTHING && frame_sets_machine_aside(frame)};

    *graph = (struct graph){0};
    add_rows(&builder, frame, &stage_table, add_stage);
    add_rows(&builder, frame, &buffer_table, add_buffer);
    if (frame->services.count > 0 && scope != GRAPH_RELEVANT_STAGES) {
        add_rows(&builder, frame, &service_table, add_queue);
        describe_processes(&builder, frame);
    }
    graph_form_groups(graph);
    map_free(&builder.workers, NULL);
    strbuf_free(&builder.key);
}

void graph_free(struct graph *graph)
{
    array_free(&graph->nodes);
    array_free(&graph->groups);
    arena_free(&graph->arena);
}

double graph_cpu_percent(const struct graph_node *node)
{
    if (node->kind == GRAPH_STAGE && node->stage)
        return node->stage->cpu_user_percent + node->stage->cpu_system_percent;
    return node->kind == GRAPH_PROCESS && node->process ? node->process->cpu_percent : NAN;
}

double graph_fill(const struct graph_node *node)
{
    double fill = NAN;

    if (node->kind == GRAPH_BUFFER && node->buffer->frames > 0)
        return node->buffer->full_frames / node->buffer->frames;
    for (size_t i = 0; node->kind == GRAPH_QUEUE && i < node->service->subscribers.count; i++)
        fill = fmax(fill, node->service->subscribers.items[i].backlog_percent / 100);
    return fill;
}

bool graph_node_matches(const struct graph_node *node, const char *text)
{
    for (size_t i = 0; node->kind == GRAPH_STAGE && node->stage && i < node->stage->trackers.count;
         i++)
        if (text_contains(node->stage->trackers.items[i].name, text))
            return true;
    return text_contains(node->name, text) || text_contains(node->state, text);
}
