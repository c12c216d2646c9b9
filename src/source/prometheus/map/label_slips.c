#include "source/prometheus/map/label_slips.h"

#include "base/nearest.h"

enum {
    SLIP_EDITS = 2
};

/* False if the kind's series have that label, or none that is so near. */
static bool add_label_slip(const struct kind_tally *own, struct slice label, size_t within,
                           struct strbuf *out)
{
    char *word = xstrndup(label.start, label.length);
    struct nearest nearest = nearest_to(word, within);

    for (size_t i = 0; i < own->labels.count; i++)
        nearest_consider(&nearest, own->labels.items[i]);
    const bool is_slip = nearest.name && nearest.distance > 0;

    if (is_slip)
        strbuf_format(out, "there is no label %s; the nearest is %s", word, nearest.name);
    free(word);
    return is_slip;
}

/* A label may come only with later series, so it is a mistake only beside one like it. */
static bool add_condition_slip(const struct kind_tally *own, const condition_list *conditions,
                               struct strbuf *out)
{
    for (size_t i = 0; own->labels.count < TALLY_LABEL_LIMIT && i < conditions->count; i++) {
        const char *label = conditions->items[i].label;

        if (add_label_slip(own, slice_of(label), size_min(SLIP_EDITS, strlen(label) / 2), out))
            return true;
    }
    return false;
}

static bool add_template_slip(const struct kind_tally *own, struct strbuf *out)
{
    for (const char *at = own->common.kind->templates.items[0]; (at = strchr(at, '{')); at++)
        if (add_label_slip(own, (struct slice){at + 1, strcspn(at + 1, "}")}, NEAREST_FAR, out))
            return true;
    return false;
}

/* Whether the selector's series name no stage, and yet are not of those that all may share. */
static bool is_stray(const struct kind_tally *own, size_t selector)
{
    const enum map_figure figure = formula_of(own->common.kind, selector)->figure;

    return own->common.values[selector] > 0 && figure != MAP_CAPACITY &&
           !(figure <= MAP_OUT && own->stages.count > 0);
}

/* Returns the line of the slip, or 0 if there is none. */
static int find_kind_slip(const struct kind_tally *own, struct strbuf *out)
{
    const struct stage_kind *kind = own->common.kind;

    if (add_condition_slip(own, &kind->conditions, out))
        return kind->line;
    for (size_t i = 0; i < kind->selectors.count; i++) {
        const struct selector *selector = &kind->selectors.items[i];
        const int line = kind->formulas.items[selector->formula].line;

        if (add_condition_slip(own, &selector->conditions, out))
            return line;
        if (!is_stray(own, i))
            continue;
        if (add_template_slip(own, out))
            return kind->line;
        strbuf_format(out, "%s lacks a label for the name %s", selector->pattern,
                      kind->templates.items[0]);
        return line;
    }
    return 0;
}

bool label_slips_find(const struct stage_tally *tally, struct strbuf *out)
{
    struct strbuf slip = {0};
    int line = 0;

    for (size_t i = 0; line == 0 && i < tally->map->kinds.count; i++)
        line = find_kind_slip(&tally->kinds[i], &slip);
    if (line > 0)
        strbuf_format(out, "line %d of %s: %s", line, tally->map->name, slip.data);
    strbuf_free(&slip);
    return line > 0;
}
