#include "analysis/capture/parts.h"

#include "model/snapshot.h"

/* Shorter parts would differ by where the polls happened to fall. */
#define SHORTEST_PART (SECOND / 2)

size_t parts_for(nanos length)
{
    const size_t count = size_min((size_t)(nanos_max(length, 0) / SHORTEST_PART), PART_LIMIT);

    return count < FEWEST_PARTS ? 0 : count;
}

static void add_figure(struct parts *parts, size_t index, const struct figure *figure)
{
    struct figure_parts *kept = map_get_text(&parts->by_name, figure->name);

    if (!kept) {
        kept = arena_alloc(&parts->arena, sizeof *kept);
        kept->name = arena_strdup(&parts->arena, figure->name);
        map_put_text(&parts->by_name, kept->name, kept);
    } else if ((figure->flags & FIGURE_LINGERS) && figure->value == kept->last_value) {
        return;
    }
    kept->last_value = figure->value;
    kept->sums[index] += figure->value;
    kept->counts[index]++;
}

void parts_add(struct parts *parts, size_t index, const struct model *model, struct period period)
{
    struct frame *frame = model_snapshot(model, period, period);
    struct capture_summary summary;
    struct figures figures;

    capture_summary_take(&summary, model, period, NULL);
    figures_gather_judged(&figures, &summary, frame);
    for (size_t i = 0; i < figures.by_name.count; i++) {
        const struct figure *figure = map_at(&figures.by_name, i);

        if (!isnan(figure->value))
            add_figure(parts, index, figure);
    }
    figures_free(&figures);
    capture_summary_free(&summary);
    frame_release(frame);
}

void parts_take(struct parts *parts, const struct model *model, struct period period)
{
    const nanos length = period.to - period.from;

    *parts = (struct parts){.count = parts_for(length)};
    for (nanos i = 0, count = (nanos)parts->count; i < count; i++)
        parts_add(parts, (size_t)i, model,
                  (struct period){period.from + length * i / count,
                                  period.from + length * (i + 1) / count});
}

void parts_free(struct parts *parts)
{
    map_free(&parts->by_name, NULL);
    arena_free(&parts->arena);
}

static void attach(struct figure *figure, const cJSON *list, struct arena *arena)
{
    double *values = arena_alloc(arena, PART_LIMIT * sizeof *values);
    size_t count = 0;

    for (const cJSON *item = list->child; item && count < PART_LIMIT; item = item->next)
        if (cJSON_IsNumber(item) && isfinite(item->valuedouble))
            values[count++] = item->valuedouble;
    figure->parts = values;
    figure->part_count = count;
}

void parts_attach(struct figures *figures, const cJSON *document)
{
    const cJSON *lists = json_member(document, "parts");

    for (const cJSON *list = cJSON_IsObject(lists) ? lists->child : NULL; list; list = list->next) {
        struct figure *figure = map_get_text(&figures->by_name, list->string);

        if (figure && !figure->parts && cJSON_IsArray(list))
            attach(figure, list, &figures->arena);
    }
}
