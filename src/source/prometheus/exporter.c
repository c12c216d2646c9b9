#include "source/prometheus/exporter.h"

#include "base/text.h"
#include "source/prometheus/map/label_slips.h"
#include "source/prometheus/scrape.h"

struct pass {
    struct stage_tally *tally; /* NULL without a map */
    struct scrape scrape;
    bool keeps_series;
};

void exporter_take(struct exporter *exporter, struct strbuf body, const char *content_type)
{
    *array_push(&exporter->replies) = (struct reply){body, xstrdup(content_type)};
}

static void drop_replies(struct exporter *exporter)
{
    for (size_t i = 0; i < exporter->replies.count; i++)
        reply_free(&exporter->replies.items[i]);
    exporter->replies.count = 0;
}

static bool choose_map(struct exporter *exporter)
{
    struct reply_counts counts = {0};
    struct survey survey = {0};
    bool was_read = true;

    for (size_t i = 0; was_read && i < exporter->replies.count; i++)
        was_read = reply_read(&exporter->replies.items[i], NULL, survey_add, &survey, &counts,
                              &exporter->error);
    if (was_read)
        map_choose(&exporter->choice, exporter->atlas, &survey, exporter->stage_label);
    exporter->is_surveyed = was_read;
    exporter->series_surveyed = counts.series;
    survey_free(&survey);
    return was_read;
}

static void visit(void *context, struct metrics_sample *sample)
{
    struct pass *pass = context;

    if (pass->tally)
        stage_tally_add(pass->tally, sample);
    if (pass->keeps_series)
        scrape_add(&pass->scrape, sample);
}

static bool read_replies(struct exporter *exporter, nanos wall_offset, size_t samples_kept)
{
    const struct metric_map *map = exporter->choice.map;
    struct pass pass = {map ? &exporter->tally : NULL,
                        {exporter->shelf ? exporter->shelf->pipeline : exporter->pipeline,
                         exporter->time, wall_offset, exporter->stage_label, samples_kept}};
    bool was_read = true;

    if (map)
        stage_tally_begin(&exporter->tally, map);
    scrape_begin(&pass.scrape);
    for (size_t i = 0; was_read && i < exporter->replies.count; i++) {
        const struct reply *reply = &exporter->replies.items[i];

        /* JSON is full of settings and ids, so a map's word on what matters is final. */
        pass.keeps_series = !reply_is_json(reply) || !map || exporter->choice.guess;
        was_read = reply_read(reply, map, visit, &pass, &exporter->counts, &exporter->error);
    }
    if (was_read)
        scrape_end(&pass.scrape);
    strbuf_free(&pass.scrape.name);
    if (map)
        stage_tally_end(&exporter->tally);
    return was_read;
}

void exporter_digest(struct exporter *exporter, nanos time, nanos wall_offset, size_t samples_kept)
{
    /* New series may bring new names. */
    const bool is_settled =
        exporter->is_surveyed && exporter->counts.series == exporter->series_surveyed;

    exporter->time = time;
    exporter->counts = (struct reply_counts){0};
    stage_tally_free(&exporter->tally);
    if (exporter->shelf && exporter->is_shelf_stale)
        pipeline_go_stale(exporter->shelf->pipeline);
    exporter->is_shelf_stale = false;
    exporter->was_read =
        (is_settled || choose_map(exporter)) && read_replies(exporter, wall_offset, samples_kept);
    if (exporter->was_read && exporter->shelf)
        exporter->rows = shelf_rows(exporter->shelf, time, wall_offset, exporter->most_rows,
                                    &exporter->rows_cut);
    drop_replies(exporter);
}

/* Appends the first that is beyond doubt. False if there is none. */
static bool find_slip(const struct exporter *exporter, struct strbuf *out)
{
    const struct map_choice *choice = &exporter->choice;

    if (choice->slip_weight == SLIP_PLAIN)
        strbuf_add_text(out, choice->slip.data);
    else if (exporter->tally.is_over_limit)
        strbuf_format(out, "only the first %d stages are followed", TALLY_STAGE_LIMIT);
    else if (choice->is_users && !label_slips_find(&exporter->tally, out))
        mapped_stages_find_slip(&exporter->stages, choice->map, out);
    return out->length > 0;
}

static void set_state(const struct exporter *exporter)
{
    const struct reply_counts *counts = &exporter->counts;
    const struct map_choice *choice = &exporter->choice;
    struct strbuf text = {0};

    strbuf_format(&text, "%zu series", counts->series);
    if (counts->skipped > 0)
        strbuf_format(&text, "; unreadable lines skipped: %zu, the first being line %zu",
                      counts->skipped, counts->first_skipped);
    if (exporter->pipeline->map_slip)
        strbuf_format(&text, "; %s", exporter->pipeline->map_slip);
    else if (choice->guess)
        strbuf_add_text(&text, "; stages are a guess from the names");
    else if (choice->map)
        strbuf_format(&text, "; read by the map %s", choice->map->name);
    if (exporter->shelf && exporter->rows_cut > 0)
        strbuf_format(&text, "; %zu rows are only in batch mode", exporter->rows_cut);
    source_state_set(exporter->state, SOURCE_AVAILABLE, "%s", text.data);
    strbuf_free(&text);
}

static void tell_of_map(const struct exporter *exporter)
{
    struct pipeline *pipeline = exporter->pipeline;
    struct strbuf slip = {0};

    pipeline->is_slip_plain = find_slip(exporter, &slip);
    if (!pipeline->is_slip_plain)
        strbuf_add_text(&slip, strbuf_text(&exporter->choice.slip));
    text_replace(&pipeline->map_slip, slip.length > 0 ? slip.data : NULL);
    strbuf_free(&slip);
    pipeline->blindness.reason =
        exporter->choice.map ? NULL : "no map or convention says what these metrics mean";
    pipeline->blindness.remedy = "draft one with pipetop map URL, and pass it with --map";
}

bool exporter_publish(struct exporter *exporter)
{
    struct pipeline *pipeline = exporter->pipeline;

    if (!exporter->was_read) {
        exporter_forget(exporter);
        source_state_set(exporter->state, SOURCE_ERROR, "%s", exporter->error.text);
        return false;
    }
    if (exporter->changes_published != exporter->choice.changes) {
        mapped_stages_forget(&exporter->stages);
        for (size_t i = 0; i < pipeline->links.count; i++)
            link_clear(map_at(&pipeline->links, i));
    }
    exporter->changes_published = exporter->choice.changes;
    if (exporter->shelf)
        pipeline_unlist(pipeline, LISTED_BY_NAME);
    pipeline_shelve(pipeline, NULL);
    pipeline->is_guess = exporter->choice.guess != NULL;
    mapped_stages_publish(&exporter->stages, &exporter->tally, pipeline, exporter->time);
    pipeline_mark_read(pipeline, exporter->time);
    if (exporter->rows)
        shelf_join(exporter->shelf, exporter->rows, pipeline);
    pipeline_shelve(pipeline, exporter->rows);
    exporter->rows = NULL;
    tell_of_map(exporter);
    set_state(exporter);
    return true;
}

void exporter_lapse(struct exporter *exporter)
{
    mapped_stages_forget(&exporter->stages);
    frame_release(exporter->rows);
    exporter->rows = NULL;
    exporter->is_surveyed = false;
    exporter->is_shelf_stale = true;
    pipeline_go_stale(exporter->pipeline);
}

void exporter_forget(struct exporter *exporter)
{
    drop_replies(exporter);
    exporter_lapse(exporter);
}

void exporter_free(struct exporter *exporter)
{
    drop_replies(exporter);
    array_free(&exporter->replies);
    stage_tally_free(&exporter->tally);
    mapped_stages_forget(&exporter->stages);
    map_choice_free(&exporter->choice);
    frame_release(exporter->rows);
    shelf_free(exporter->shelf);
}
