/* Stand-ins for the parts that are not written yet. A real definition takes over by itself. */
#include "analysis/rules.h"
#include "cli/commands.h"
#include "monitor/live_budget.h"
#include "output/trace_recorder.h"
#include "source/kotekan/dump.h"
#include "source/kotekan/kotekan.h"
#include "source/openpilot/bus.h"
#include "source/openpilot/rlog.h"
#include "source/proc/proc.h"
#include "source/prometheus/prometheus.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define WEAK __attribute__((weak))
#define OPENER(name)                                                                               \
    WEAK bool name(const struct source_config *c, struct model *m, struct source **s,              \
                   struct error *e)                                                                \
    {                                                                                              \
        return true;                                                                               \
    }
#define RULE(name)                                                                                 \
    WEAK void name(const struct model *m, struct findings *f)                                      \
    {                                                                                              \
    }
#define COMMAND(name, ...)                                                                         \
    WEAK int name(const struct options *o, ##__VA_ARGS__)                                          \
    {                                                                                              \
        report(#name ": not written yet");                                                         \
        return EXIT_FAILED;                                                                        \
    }

static bool never(const uint8_t *head, size_t length)
{
    return false;
}

// clang-format off
OPENER(proc_open) OPENER(bus_open) OPENER(kotekan_open) OPENER(prometheus_open)
RULE(service_rules) RULE(pipeline_rules) RULE(process_rules) RULE(machine_rules) RULE(stall_rule)
COMMAND(command_capture) COMMAND(command_compare) COMMAND(command_check) COMMAND(command_stats)
COMMAND(command_view) COMMAND(command_why) COMMAND(command_compare_traces) COMMAND(command_view_trace)
COMMAND(command_view_folder, const char *dir) COMMAND(show_on_screen, struct session *s)
WEAK const struct recording_format rlog_format = {"rlog", never}, dump_format = {"crash dump", never};
WEAK bool trace_recognise(const uint8_t *head, size_t length) { return false; }
WEAK bool trace_is_run_folder(const char *path) { return false; }
WEAK void graph_write_dot(const struct frame *f, struct strbuf *o) {}
WEAK void frame_write_prometheus(const struct frame *f, struct strbuf *o) {}
WEAK struct capture *capture_take(const struct capture_request *r) { return NULL; }
WEAK void capture_render(const struct capture *c, struct strbuf *o) {}
WEAK void capture_free(struct capture *c) {}
WEAK struct frame *capture_load_frame(const char *p, struct error *e) { error_set(e, "not written yet"); return NULL; }
WEAK struct trace_recorder *trace_recorder_open(const char *p, nanos o, struct error *e) { error_set(e, "not written yet"); return NULL; }
WEAK void trace_recorder_add_samples(struct trace_recorder *r, const struct model *m, struct period p) {}
WEAK void trace_recorder_add_frame(struct trace_recorder *r, const struct frame *f) {}
WEAK void trace_recorder_add_work(struct trace_recorder *r, const char *n, nanos s, nanos e) {}
WEAK bool trace_recorder_check(struct trace_recorder *r, struct error *e) { return true; }
WEAK bool trace_recorder_close(struct trace_recorder *r, struct error *e) { return true; }
WEAK struct budget *live_budget_load(const char *p, const char *b, struct error *e) { error_set(e, "not written yet"); return NULL; }
WEAK void live_budget_unload(struct budget *b) {}
WEAK struct live_budget *live_budget_create(const struct budget *b) { return NULL; }
WEAK void live_budget_measure(struct live_budget *l, const struct model *m, const struct frame *f) {}
WEAK void live_budget_claim(const struct live_budget *l, struct findings *f) {}
WEAK void live_budget_free(struct live_budget *l) {}
