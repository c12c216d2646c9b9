#include "source/prometheus/map/guess.h"

#include <ctype.h>

#include "base/text.h"
#include "source/prometheus/map/pattern.h"
#include "source/prometheus/scrape.h"

enum {
    LINE_LIMIT = 128, /* so that the map is within its own limits */
    LISTED_LIMIT = 500,
};

// clang-format off
static const struct convention {
    enum map_figure figure;
    const char *unit;
    const char *endings[10];
} conventions[] = {
    {MAP_CAPACITY, "", {"queue_capacity", "queue_max_size", "max_queue_size", "queue_max_length",
                        "max_queue_length", "queue_limit", "queue_max", "queue_size_limit"}},
    {MAP_QUEUE, "", {"queue_size", "queue_length", "queue_depth", "queue_len", "backlog", "queued",
                     "pending", "waiting"}},
    {MAP_DROPS, "", {"dropped", "drops", "discarded", "lost"}},
    {MAP_IN, "", {"received", "accepted", "enqueued", "in"}},
    {MAP_OUT, "", {"processed", "sent", "completed", "dequeued", "out"}},
    {MAP_BUSY, "", {"busy_ratio"}},
    {MAP_BUSY, " percent", {"busy_percent"}},
    {MAP_BUSY, " s", {"busy_seconds"}},
    {MAP_WAIT, " s", {"queue_duration_seconds_sum", "queue_time_seconds_sum",
                      "queue_wait_seconds_sum"}},
    {MAP_TIME, " s", {"processing_duration_seconds_sum", "processing_time_seconds_sum",
                      "processing_seconds_sum", "duration_seconds_sum", "latency_seconds_sum"}},
};
// clang-format on

static const struct convention bare_count = {MAP_OUT, ""};

static const char *const nouns[] = {"frames",  "samples", "packets", "messages", "items", "events",
                                    "records", "batches", "jobs",    "requests", "tasks", NULL};

enum {
    STEADY_NOUNS = 2 /* the first of those come at a rate of their own, not on demand */
};

/* A metric whose name has a plain meaning. */
struct clue {
    const struct surveyed *metric;
    const struct convention *convention;
    char stem[2 * PATTERN_NAME_LIMIT + 2]; /* what is left of its name */
    const char *noun, *label;
    bool names_a_stage; /* the label is one of the usual ones, or the user's */
    bool is_written;
};

typedef ARRAY(struct clue) clue_list;

static bool can_be_written(const char *name)
{
    const char *end = name;

    while (isalnum((unsigned char)*end) || (*end && strchr("_:.-", *end)))
        end++;
    return !*end && (isalpha((unsigned char)*name) || *name == '_');
}

/* In lower case, with _ where camel case begins a word. */
static void spell_plainly(const char *name, char *out)
{
    for (const char *at = name; *at; at++) {
        if (at > name && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            *out++ = '_';
        *out++ = (char)tolower((unsigned char)*at);
    }
    *out = '\0';
}

static bool strip(char *name, const char *ending)
{
    if (!text_ends_with(name, ending))
        return false;
    const size_t left = strlen(name) - strlen(ending);

    if (left > 0 && isalnum((unsigned char)name[left - 1]))
        return false;
    name[left - (left > 0)] = '\0';
    return true;
}

static void strip_noun(struct clue *clue)
{
    for (size_t i = 0; !clue->noun && nouns[i]; i++)
        if (strip(clue->stem, nouns[i]))
            clue->noun = nouns[i];
}

static const struct convention *strip_convention(char *stem)
{
    for (size_t i = 0; i < COUNT_OF(conventions); i++)
        for (const char *const *ending = conventions[i].endings; *ending; ending++)
            if (strip(stem, *ending))
                return &conventions[i];
    return NULL;
}

static bool has_its_type(const struct clue *clue)
{
    const enum map_figure figure = clue->convention->figure;
    const enum metrics_role role = clue->metric->role;

    if (figure > MAP_BUSY)
        return role == METRICS_SUM;
    if (figure == MAP_QUEUE || figure == MAP_CAPACITY ||
        (figure == MAP_BUSY && !text_equal(clue->convention->unit, " s")))
        return role == METRICS_GAUGE;
    return role == METRICS_COUNTER || (clue->metric->is_untyped && clue->convention != &bare_count);
}

static const char *first_label(const struct surveyed *metric, const char *const *wanted)
{
    for (; *wanted; wanted++)
        for (size_t i = 0; i < metric->labels.count; i++)
            if (text_equal(metric->labels.items[i], *wanted))
                return *wanted;
    return NULL;
}

static bool read_clue(struct clue *clue, const char *stage_label)
{
    static const char *const others[] = {"name",   "queue",  "queue_name", "topic", "worker",
                                         "camera", "stream", "id",         "index", NULL};

    if (!can_be_written(clue->metric->name))
        return false;
    spell_plainly(clue->metric->name, clue->stem);
    strip(clue->stem, "total");
    strip_noun(clue);
    clue->convention = strip_convention(clue->stem);
    if (!clue->convention && clue->noun)
        clue->convention = &bare_count;
    strip_noun(clue);
    clue->label = first_label(clue->metric, stage_label ? (const char *const[]){stage_label, NULL}
                                                        : scrape_stage_labels);
    clue->names_a_stage = clue->label != NULL;
    if (!clue->label)
        clue->label = first_label(clue->metric, others);
    return clue->convention && has_its_type(clue);
}

static bool is_of_same_stage(const struct clue *a, const struct clue *b)
{
    return text_equal(a->label, b->label) && (a->names_a_stage || text_equal(a->stem, b->stem));
}

/* A queue or a loss shows a stage. A mere count does so only if its label says as much. */
static bool shows_a_stage(const struct clue *clue)
{
    const enum map_figure figure = clue->convention->figure;

    return figure == MAP_QUEUE || figure == MAP_DROPS || (figure <= MAP_OUT && clue->names_a_stage);
}

static void write_formula(const struct clue *clue, struct strbuf *out)
{
    const enum map_figure figure = clue->convention->figure;
    const char *name = clue->metric->name;

    strbuf_format(out, "    %-8s %s", map_figure_names[figure], name);
    if (figure > MAP_BUSY)
        strbuf_format(out, " / %.*s_count", (int)(strlen(name) - strlen("_sum")), name);
    if (figure == MAP_DROPS && clue->noun)
        strbuf_format(out, " %s", clue->noun);
    strbuf_format(out, "%s\n", clue->convention->unit);
}

static void write_stage(clue_list *clues, const struct clue *head, struct strbuf *out)
{
    const char *noun = NULL;
    bool is_steady = false;

    strbuf_format(out, "\nstage %s", head->stem[0] ? head->stem : "service");
    if (text_equal(head->label, "index"))
        strbuf_format(out, " %s[{index}]", head->stem);
    else if (head->label)
        strbuf_format(out, " {%s}", head->label);
    strbuf_add_char(out, '\n');
    for (struct clue *clue = clues->items; clue < clues->items + clues->count; clue++) {
        if (clue->is_written || !is_of_same_stage(head, clue))
            continue;
        clue->is_written = true;
        write_formula(clue, out);
        if (clue->noun && (!noun || clue->convention->figure == MAP_OUT))
            noun = clue->noun;
    }
    if (noun) {
        strbuf_format(out, "    items    %s\n", noun);
        is_steady = text_index(nouns, noun) < STEADY_NOUNS;
    }
    if (!is_steady)
        strbuf_add_text(out, "    on-demand\n");
}

/* Those that show a stage come first, so that the limit falls on the others. */
static void gather(const struct survey *survey, const char *stage_label, bool showing,
                   clue_list *clues)
{
    for (size_t i = 0; i < survey->names.count && clues->count < LINE_LIMIT; i++) {
        struct clue clue = {map_at(&survey->names, i)};

        if (read_clue(&clue, stage_label) && shows_a_stage(&clue) == showing)
            *array_push(clues) = clue;
    }
}

void guess_map(const struct survey *survey, const char *stage_label, struct strbuf *out)
{
    clue_list clues = {0};
    size_t stages = 0;

    gather(survey, stage_label, true, &clues);
    gather(survey, stage_label, false, &clues);
    for (size_t i = 0; i < clues.count && stages < MAP_KIND_LIMIT; i++) {
        if (clues.items[i].is_written || !shows_a_stage(&clues.items[i]))
            continue;
        write_stage(&clues, &clues.items[i], out);
        stages++;
    }
    array_free(&clues);
}

static void list_metric(const struct surveyed *metric, struct strbuf *out)
{
    strbuf_format(out, "#   %-8s",
                  metric->is_untyped              ? ""
                  : metric->role == METRICS_GAUGE ? "gauge"
                                                  : "counter");
    text_add_safe(out, metric->name);
    for (size_t i = 0; i < metric->labels.count; i++)
        strbuf_format(out, "%s%s%s", i ? ", " : " {", metric->labels.items[i],
                      i + 1 == metric->labels.count ? "}" : "");
    strbuf_add_char(out, '\n');
}

void guess_draft(const struct survey *survey, const struct metric_map *guess, struct strbuf *out)
{
    const size_t start = out->length;
    size_t listed = 0;

    strbuf_add_text(out, "# A draft. Check it, edit it, and pass it with --map. "
                         "pipetop-maps(5) has the syntax.\n");
    if (guess)
        strbuf_format(out, "# Each line is a guess from a metric's name.\n%s", guess->text);
    else
        strbuf_add_text(out, "# No name here has a plain meaning. Fill in what there is:\n\n"
                             "# stage step {LABEL}\n#     out      COUNTER\n#     queue    GAUGE\n"
                             "#     capacity GAUGE\n#     drops    COUNTER\n"
                             "#     time     COUNTER / COUNTER ms\n");
    strbuf_add_text(out, "\n# Which stage feeds which:\n# flow FIRST -> SECOND\n");
    for (size_t i = 0; i < survey->names.count; i++) {
        const struct surveyed *metric = map_at(&survey->names, i);

        if (metric->role == METRICS_BUCKET || metric->role == METRICS_QUANTILE ||
            (guess && survey_is_used(metric, guess)))
            continue;
        if (listed++ == 0)
            strbuf_add_text(out, "\n# Not used, with their labels:\n");
        if (listed == LISTED_LIMIT || out->length - start > MAP_FILE_LIMIT * 3 / 4) {
            strbuf_add_text(out, "#   and more\n");
            break;
        }
        list_metric(metric, out);
    }
}
