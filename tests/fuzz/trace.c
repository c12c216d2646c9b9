/* Any bytes as a trace: read, measured by path, thinned as when followed, and measured again. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/scopes.h"
#include "base/file.h"
#include "output/trace_arguments.h"
#include "source/trace/detect.h"
#include "source/trace/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use(struct trace *trace)
{
    struct strbuf text = {0};
    struct scopes scopes;
    struct error error;

    for (size_t i = 0; i < trace->notes.count; i++)
        trace_arguments_write(trace->notes.items[i]->arguments, &(struct json_writer){&text});
    strbuf_free(&text);
    scopes_measure(trace, (struct scope_request){SCOPES_BY_PATH, 0, true}, &scopes, &error);
    scopes_free(&scopes);
    trace_keep_newest(trace, 4);
    scopes_measure(trace, (struct scope_request){SCOPES_BY_NAME, SECOND}, &scopes, &error);
    scopes_free(&scopes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("trace", 0);
    struct trace trace;
    struct error error;
    char path[40];

    trace_recognise(data, size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    trace_init(&trace, SIZE_MAX);
    if (file_write_all(fd, data, size) && trace_read(path, &trace, NULL, NULL, &error))
        use(&trace);
    trace_free(&trace);
    close(fd);
    return 0;
}
