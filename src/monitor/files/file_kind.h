/* What a file is, told by its content. */
#pragma once

#include "source/source.h"

enum file_kind {
    FILE_UNKNOWN,
    FILE_CAPTURE,
    FILE_FRAME_LOG,
    FILE_RECORDING, /* an rlog, a qlog or a crash dump */
    FILE_TRACE,     /* or a run folder */
    FILE_FOLDER,
};

struct file_identity {
    enum file_kind kind;
    const char *name; /* for people: "capture", "log", "rlog", "crash dump", "trace", "folder" */
    const char *compression;               /* "gzip", "zstd", "bzip2" or NULL */
    const struct recording_format *format; /* for FILE_RECORDING */
    bool is_trace_figures;                 /* saved by `stats` */
    bool is_empty, is_utf16;
    enum gathering gathered; /* by file_identify_gathering */
};

/*
 * Fails only if the file cannot be read. Reads little of it, but can block. A pipe, which cannot be
 * looked at without using it up, is taken for a frame log.
 */
bool file_identify(const char *path, struct file_identity *identity, struct error *error);
/* The same, but a folder of a recording's parts, or the start of their names, is that recording. */
bool file_identify_gathering(const char *path, struct file_identity *identity, struct error *error);
