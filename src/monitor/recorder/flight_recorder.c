#include "monitor/recorder/flight_recorder.h"

#include <stdio.h>

#include "base/file.h"
#include "monitor/recorder/recorder_manifest.h"
#include "output/trace/trace_recorder.h"

struct flight_recorder {
    struct session *session;
    struct monitor *monitor;
    kind_bits unrecorded; /* kinds of findings that began in a cool-down and still hold */
    const char *trigger;  /* the kind that the coming save is named for; NULL if none is coming */
    nanos triggered, cool_until;
};

struct flight_job {
    struct save_job save;
    struct trace_recorder *trace;
    char *trace_path;
    uint64_t disk_limit;
    bool traced, pruned;
    struct error trace_error, manifest_error;
};

bool flight_recorder_check(const char *dir, struct error *error)
{
    char *path = saver_unused_path(dir, "pipetop", "json");
    const bool writable = file_prepare_new(path, error);

    free(path);
    return writable || failed_within(error, "cannot record to %s", dir);
}

struct flight_recorder *flight_recorder_create(struct session *session, struct monitor *monitor)
{
    struct flight_recorder *recorder = xmalloc(sizeof *recorder);

    *recorder = (struct flight_recorder){session, monitor, .cool_until = LONG_AGO};
    return recorder;
}

static void write_files(struct job *base)
{
    struct flight_job *job = (struct flight_job *)base;
    const char *written[2];
    size_t count = 0;

    save_job_run(base);
    if (job->save.path)
        written[count++] = job->save.path;
    if (job->trace) {
        job->traced = trace_recorder_close(job->trace, &job->trace_error);
        written[count++] = job->trace_path;
    }
    job->pruned = recorder_manifest_update(job->save.saver->dir, written, count, job->disk_limit,
                                           &job->manifest_error);
}

static void announce(struct job *base)
{
    const struct flight_job *job = (const struct flight_job *)base;
    struct saver *saver = job->save.saver;

    saver_announce(saver, job->save.path, &job->save.error);
    saver_announce(saver, job->traced ? job->trace_path : NULL, &job->trace_error);
    if (!job->pruned)
        saver_notify(saver, true, "%s", job->manifest_error.text);
}

static void release(struct job *base)
{
    free(((struct flight_job *)base)->trace_path);
    save_job_release(base);
}

static void trace_the_past(const struct flight_recorder *recorder, struct flight_job *job)
{
    struct session *session = recorder->session;
    const struct model *model = monitor_model(recorder->monitor);
    const nanos wanted = recorder->triggered - FLIGHT_BEFORE;
    const nanos origin = nanos_max(wanted, model->started);

    job->trace_path = saver_unused_path(session->config->dir, job->save.stem, TRACE_EXTENSION);
    job->trace = trace_recorder_open(job->trace_path, origin, &job->trace_error);
    if (!job->trace)
        return;
    trace_recorder_add_samples(job->trace, model, (struct period){origin, model->now});
    for (size_t i = session->state.first; i < session->state.end; i++)
        if (model->started + session_entry(session, i)->moment.offset >= origin)
            trace_recorder_add_frame(job->trace, session_entry(session, i)->frame);
}

void flight_recorder_flush(struct flight_recorder *recorder, const struct frame *frame)
{
    const struct session_config *config = recorder->session->config;
    const struct model *model = monitor_model(recorder->monitor);
    struct saver *saver = &recorder->session->saver;

    if (!recorder->trigger)
        return;
    if (!saver_is_full(saver)) {
        struct flight_job *job = xcalloc(1, sizeof *job);

        save_job_init(&job->save, saver, model_wall_time(model, recorder->triggered));
        const size_t length = strlen(job->save.stem);
        snprintf(job->save.stem + length, sizeof job->save.stem - length, "-%s", recorder->trigger);
        job->save.job = (struct job){write_files, announce, release};
        job->save.capture = monitor_capture(recorder->monitor, frame, &config->capture);
        job->disk_limit = config->flight.disk_limit;
        trace_the_past(recorder, job);
        worker_submit(saver->worker, &job->save.job);
    }
    recorder->trigger = NULL;
    recorder->unrecorded = 0;
    recorder->cool_until = model->now + config->flight.cooldown;
}

/* The likeliest cause that calls for a recording, or else an event that does. */
static const char *find_trigger(const struct frame *frame, struct kind_set wanted)
{
    for (size_t i = 0; i < frame->findings.count; i++)
        if (wanted.findings & KIND_BIT(frame->findings.items[i].kind))
            return finding_kind_name(frame->findings.items[i].kind);
    return wanted.events ? event_kind_names[__builtin_ctzll(wanted.events)] : NULL;
}

void flight_recorder_notice(struct flight_recorder *recorder, const struct frame *frame,
                            struct kind_set news)
{
    const struct flight_config *config = &recorder->session->config->flight;
    const nanos now = monitor_model(recorder->monitor)->now;
    kind_bits holding = 0;

    for (size_t i = 0; i < frame->findings.count; i++)
        holding |= KIND_BIT(frame->findings.items[i].kind);
    recorder->unrecorded = (recorder->unrecorded | news.findings) & holding & config->finding_kinds;

    if (recorder->trigger && now - recorder->triggered >= FLIGHT_AFTER) {
        flight_recorder_flush(recorder, frame);
    } else if (!recorder->trigger && now >= recorder->cool_until) {
        recorder->trigger = find_trigger(
            frame, (struct kind_set){recorder->unrecorded, news.events & config->event_kinds});
        recorder->triggered = now;
    }
}
