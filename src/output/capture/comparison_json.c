#include "output/capture/comparison.h"

#include "source/saved/capture_file.h"
#include "wire/json/json_writer.h"

#define INTERPRETATION                                                                             \
    "These differences describe two runs and prove no cause: the workload, the temperature, "      \
    "the polling and the act of measuring all have a part in them."

/* cJSON's own printer would round numbers, and pass on what is not UTF-8. */
static void put_copy(struct json_writer *json, const char *key, const cJSON *value)
{
    if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        const bool object = cJSON_IsObject(value);

        (object ? json_open_object : json_open_array)(json, key);
        for (const cJSON *child = value->child; child; child = child->next)
            put_copy(json, child->string, child);
        (object ? json_close_object : json_close_array)(json);
    } else if (cJSON_IsNumber(value)) {
        json_put_number(json, key, value->valuedouble);
    } else if (cJSON_IsBool(value)) {
        json_put_bool(json, key, cJSON_IsTrue(value));
    } else {
        json_put_text(json, key, cJSON_GetStringValue(value));
    }
}

static void write_settings(const struct comparison *comparison, struct json_writer *json)
{
    json_open_array(json, "environmentOrSamplingDifferences");
    for (size_t i = 0; i < comparison->settings.count; i++) {
        const struct setting_difference *setting = &comparison->settings.items[i];

        json_open_object(json, NULL);
        json_put_text(json, "field", setting->field);
        put_copy(json, "before", setting->before);
        put_copy(json, "after", setting->after);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_context(const cJSON *document, const char *key, struct json_writer *json)
{
    json_open_object(json, key);
    put_copy(json, "gitHead", json_member(json_member(document, "environment"), "gitHead"));
    put_copy(json, "messageSource", json_member(document, "messageSource"));
    put_copy(json, "processStatus", json_member(json_member(document, "processes"), "status"));
    json_open_object(json, "reportedStateCounts");
    for (const cJSON *service = json_member(document, "services")->child; service;
         service = service->next)
        put_copy(json, service->string, json_member(service, "reportedStateCounts"));
    json_close_object(json);
    json_close_object(json);
}

static void write_row(const struct comparison_row *row, bool judged, struct json_writer *json)
{
    json_open_object(json, NULL);
    json_put_text(json, "metric", row->figure->name);
    json_put_number(json, "before", row->before);
    json_put_number(json, "after", row->after);
    json_put_text(json, "status", isnan(row->delta) ? "missing_data" : "comparable");
    json_put_number(json, "delta", row->delta);
    json_put_number(json, "changePercent", row->percent);
    if (judged) {
        json_put_number(json, "noise", row->noise);
        json_put_text(json, "verdict", comparison_row_verdict(row));
    }
    json_close_object(json);
}

static void write_rows(const struct comparison *comparison, const char *key, enum figure_flag flag,
                       struct json_writer *json)
{
    json_open_array(json, key);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        const bool needless =
            flag == FIGURE_JUDGED
                ? isnan(row->delta)
                : flag == FIGURE_ADDED && ((row->flags & FIGURE_VERSION_1) ||
                                           (isnan(row->before) && isnan(row->after)));

        if ((row->flags & flag) && !needless)
            write_row(row, flag == FIGURE_JUDGED, json);
    }
    json_close_array(json);
}

static void write_input(const struct comparand *side, const char *key, struct json_writer *json)
{
    const double omitted = capture_omitted_seconds(side->document);

    json_open_object(json, key);
    json_put_text(json, "path", side->path);
    json_put_text(json, "sha256", *side->sha256 ? side->sha256 : NULL);
    if (omitted > 0)
        json_put_number(json, "omittedSeconds", omitted);
    json_close_object(json);
}

static void write_differences(const difference_list *list, const char *key,
                              struct json_writer *json)
{
    json_open_array(json, key);
    for (size_t i = 0; i < list->count; i++) {
        json_open_object(json, NULL);
        json_put_text(json, "field", list->items[i].field);
        json_put_text(json, "before", list->items[i].before);
        json_put_text(json, "after", list->items[i].after);
        json_close_object(json);
    }
    json_close_array(json);
}

void comparison_write_json(const struct comparison *comparison, struct strbuf *out)
{
    struct json_writer json = {.out = out, .indented = true};

    json_open_object(&json, NULL);
    json_put_integer(&json, "schemaVersion", CAPTURE_SCHEMA_VERSION);
    json_put_text(&json, "kind", COMPARISON_KIND);
    write_settings(comparison, &json);
    json_put_text(&json, "interpretation", INTERPRETATION);
    json_open_object(&json, "captureContext");
    write_context(comparison->before.document, "before", &json);
    write_context(comparison->after.document, "after", &json);
    json_close_object(&json);
    write_rows(comparison, "summary", FIGURE_SUMMARY, &json);
    write_rows(comparison, "metrics", FIGURE_VERSION_1, &json);
    json_open_object(&json, "inputs");
    write_input(&comparison->before, "before", &json);
    write_input(&comparison->after, "after", &json);
    json_close_object(&json);
    write_rows(comparison, "addedMetrics", FIGURE_ADDED, &json);
    write_rows(comparison, "verdicts", FIGURE_JUDGED, &json);
    write_differences(&comparison->circumstances, "circumstanceDifferences", &json);
    write_differences(&comparison->placement, "placementDifferences", &json);
    json_close_object(&json);
    strbuf_add_char(out, '\n');
}
