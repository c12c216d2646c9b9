#include "kotekan_playback.h"

#include <stdio.h>

#include "analysis/live/analysis.h"
#include "base/text.h"
#include "support.h"

#define ROUND (100 * MILLISECOND)

static void load(struct kotekan_playback *playback, const char *name)
{
    char *command = xformat("xz -dc '%s'", shared_path("kotekan-live/%s.jsonl.xz", name));
    FILE *lines = popen(command, "r"); // NOLINT(cert-env33-c)
    struct map paths = {0};
    char *line = NULL;
    size_t size = 0;

    playback->replies = cJSON_CreateArray();
    while (getline(&line, &size, lines) > 0) {
        cJSON *reply = cJSON_Parse(line);
        const char *path = json_text(reply, "path");

        cJSON_AddItemToArray(playback->replies, reply);
        if (path && !map_get_text(&paths, path)) {
            map_put_text(&paths, path, reply);
            playback->first_ms = json_number(reply, "unixMs");
        }
        if (playback->last_ms == 0 && !(json_number(reply, "status") > 0))
            playback->last_ms = json_number(reply, "unixMs");
    }
    assert_int_equal(pclose(lines), 0);
    map_free(&paths, NULL);
    free(line);
    free(command);
}

void playback_open(struct kotekan_playback *playback, struct kotekan_rig *rig, const char *name,
                   nanos link_delay)
{
    *playback = (struct kotekan_playback){rig, .link_delay = link_delay + 300 * MICROSECOND};
    load(playback, name);
    rig_open(rig, playback->first_ms);
}

static double recorded_ms(const struct kotekan_playback *playback)
{
    return playback->first_ms + to_ms(playback->rig->model.now - playback->rig->model.started);
}

/* The rules run ten times a second meanwhile. */
static void pass_until(struct kotekan_rig *rig, nanos time)
{
    while (rig->model.now < time) {
        rig_pass(rig, nanos_min(time - rig->model.now, ROUND - rig->model.now % ROUND));
        if (rig->model.now % ROUND == 0) {
            analysis_begin_round(&rig->model);
            analysis_end_round(&rig->model);
        }
    }
}

static void exchange(const struct kotekan_playback *playback)
{
    struct kotekan_rig *rig = playback->rig;
    nanos due;
    const enum endpoint endpoint = server_next(&rig->server, &due);
    const char *body = NULL;

    pass_until(rig, due);
    for (const cJSON *reply = playback->replies->child; reply; reply = reply->next)
        if (text_equal(json_text(reply, "path"), endpoints[endpoint].path) &&
            json_number(reply, "unixMs") <= fmin(recorded_ms(playback), playback->last_ms - 1))
            body = json_text(reply, "body");
    pass_until(rig, rig->model.now + playback->link_delay);
    server_receive(&rig->server, &rig->model, endpoint,
                   &(struct http_reply){.status = 200,
                                        .body = body,
                                        .length = body ? strlen(body) : 0,
                                        .round_trip = playback->link_delay,
                                        .server_time = playback->link_delay});
    analysis_follow(&rig->model);
}

void playback_run(const struct kotekan_playback *playback, double seconds)
{
    while (recorded_ms(playback) < fmin(playback->last_ms, playback->first_ms + 1000 * seconds))
        exchange(playback);
}

void playback_close(struct kotekan_playback *playback)
{
    cJSON_Delete(playback->replies);
}
