/* Version-1 captures, as pipetop-capture(5) describes them. */
#pragma once

#include "analysis/capture/parts.h"
#include "base/error.h"
#include "base/strbuf.h"
#include "model/capture/capture_summary.h"

/* What stays the same for every capture of one run. */
struct capture_context {
    const char *source_root; /* NULL for none */
    bool recorded;           /* the data came from a file, so this machine says nothing about it */
    bool anonymous;          /* nothing that tells whose machine it is */
};

/* The command that `pipetop capture` started, and how it ended. */
struct command_outcome {
    int pid;
    bool outlived;           /* it was still running when the capture ended */
    int exit_status, signal; /* -1 for the one that does not apply */
    double cpu_seconds;      /* its own, and that of the children that it waited for */
};

struct capture_totals {
    struct capture_summary summary;
    struct parts parts;
};

struct capture_request {
    const struct capture_context *context;
    const struct model *model; /* NULL when only a frame exists; there are then no samples */
    struct period period;
    double requested_seconds, requested_rate_hz;
    const struct frame *summary; /* latencies, stages, buffers and findings over the whole period */
    const struct frame *last;
    bool cut_short;
    /* For a period that the model no longer holds; otherwise NULL. The capture takes them over. */
    const struct capture_totals *totals;
};

/* Copies what it needs, so it must run on the model's thread. */
struct capture *capture_take(const struct capture_request *request);
/* `argv` is NULL to leave the command line out; otherwise it must outlive the capture. */
void capture_add_command(struct capture *capture, const char *const *argv,
                         const struct command_outcome *outcome);
/* Appends the whole file. It reads the environment, which can block, and suits a worker. */
void capture_render(const struct capture *capture, struct strbuf *out);
void capture_free(struct capture *capture);
