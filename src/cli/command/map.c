/* `pipetop map`. */
#include "cli/command/commands.h"
#include "source/prometheus/map/atlas.h"
#include "source/prometheus/prometheus.h"

/* A map is there to be edited, so one that exists is never replaced. */
static int print_map(const char *map, const char *path)
{
    struct strbuf text = {0};

    strbuf_add_text(&text, map);
    const int status = deliver(path, &text);
    strbuf_free(&text);
    return status;
}

static int print_draft(struct source *source, struct model *model, const char *path)
{
    const struct source_state *state = model->sources.items[0];
    struct waitset set = {0};

    while (!state->has_tried) {
        waitset_reset(&set);
        waitset_wake_by(&set, model->now + SECOND);
        source->ops->wait(source, &set);
        waitset_wait(&set, clock_now(&system_clock));
        model_set_time(model, &system_clock);
        source->ops->wake(source, model, &set);
    }
    waitset_free(&set);
    if (prometheus_draft(source))
        return print_map(prometheus_draft(source), path);
    report("cannot read %s: %s", state->name, state->detail);
    return EXIT_FAILED;
}

int command_map(const struct options *options)
{
    const char *address = options->operands.items[0];
    struct source_config config = options->session.monitor.sources;
    struct source *source = NULL;
    struct model model;
    struct error error;

    if (atlas_builtin_text(address))
        return print_map(atlas_builtin_text(address), options->output);
    config.addresses = options->operands;
    model_init(&model, &system_clock, options->session.monitor.window);

    const int status = prometheus_source.open(&config, &model, &source, &error)
                           ? print_draft(source, &model, options->output)
                           : report_failure(&error);
    if (source)
        source->ops->close(source);
    model_free(&model);
    return status;
}
