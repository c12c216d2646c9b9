/* Any bytes as a trace: read, measured by path, thinned as when followed, and measured again. */
/* Seeds: ../shared/data/traces/!(*.expected.json|SOURCES*|*-run) */
/* Seeds: ../shared/data/traces/synthetic-s6-run/[mp]* */
/* Seeds: tests/data/odd-traces/[lst]* tests/data/profilers/tracy-rows.csv */
#include "analysis/trace/scopes.h"
#include "output/trace/trace_arguments.h"
#include "source/trace/detect.h"
#include "source/trace/reader.h"
#include "support/fuzz.h"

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
    struct trace trace;
    struct error error;

    trace_recognise(data, size);
    trace_init(&trace, SIZE_MAX);
    if (trace_read(fuzz_file(data, size), &trace, NULL, NULL, &error))
        use(&trace);
    trace_free(&trace);
    return 0;
}
