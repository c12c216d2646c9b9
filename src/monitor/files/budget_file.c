#include "monitor/files/budget_file.h"

#include "base/file.h"
#include "source/openpilot/message_schema.h"

static bool read_rules(struct budget *budget, const char *path, struct error *error)
{
    struct strbuf text = {0};
    const bool read =
        file_read(path, BUDGET_BYTE_LIMIT, &text, error) &&
        (budget_parse(budget, &text, error) || failed_within(error, "cannot use %s", path));

    strbuf_free(&text);
    return read;
}

bool budget_file_load(struct budget_file *file, const char *path, const char *baseline_path,
                      const struct reading *reading, const struct figures *known, bool complete,
                      struct error *error)
{
    *file = (struct budget_file){0};

    bool loaded = read_rules(&file->budget, path, error);
    if (loaded && baseline_path) {
        loaded = measurement_load(&file->baseline, baseline_path, reading, error);
        file->budget.baseline = &file->baseline.figures;
    }
    loaded = loaded && (budget_proofread(&file->budget, known, complete, error) ||
                        failed_within(error, "cannot use %s", path));
    if (!loaded)
        budget_file_free(file);
    return loaded;
}

static void promise_field(struct capture_summary *summary, const struct message_field *field)
{
    struct service_summary service = {.name = field->service->name};

    *arena_push(&summary->arena, &service.metrics) =
        (struct metric_summary){.name = field->name, .is_field = true};
    *arena_push(&summary->arena, &summary->services) = service;
}

bool budget_file_load_live(struct budget_file *file, const char *path, const char *baseline_path,
                           const struct reading *reading, struct error *error)
{
    const struct message_schema *schema = reading->schema;
    struct figures promised;
    struct capture_summary empty;

    capture_summary_take(&empty, NULL, (struct period){0}, NULL);
    for (size_t i = 0; schema && i < schema->followed.count; i++)
        promise_field(&empty, &schema->followed.items[i]);
    figures_gather(&promised, &empty, NULL, NULL);

    const bool loaded =
        budget_file_load(file, path, baseline_path, reading, &promised, false, error);
    figures_free(&promised);
    capture_summary_free(&empty);
    return loaded;
}

void budget_file_free(struct budget_file *file)
{
    budget_free(&file->budget);
    measurement_free(&file->baseline);
}
