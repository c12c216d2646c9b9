/* The ways in which two captures were not taken alike, which can explain a change by themselves. */
#include "analysis/capture/comparison.h"

#include "base/text.h"
#include "model/capture/format1.h"

enum listing {
    IF_KNOWN_AND_UNEQUAL, /* the others are version 1's */
    IF_UNEQUAL,
    IF_UNEQUAL_OR_UNKNOWN,
};

static const struct setting {
    const char *section, *key;
    enum listing listing;
    const char *field; /* NULL where the key says enough */
    double slack;      /* the share by which two numbers can differ and be alike to a person */
} settings[] = {
    {"environment", "system", IF_UNEQUAL_OR_UNKNOWN},
    {"environment", "machine", IF_UNEQUAL_OR_UNKNOWN},
    {"environment", "agnosVersion", IF_UNEQUAL_OR_UNKNOWN},
    {"environment", "logicalCpuCount", IF_UNEQUAL_OR_UNKNOWN},
    {"capture", "requestedDurationSeconds", IF_UNEQUAL, .slack = 0.02},
    {"capture", "requestedSampleRateHz", IF_UNEQUAL},
    {"environment", "release", IF_KNOWN_AND_UNEQUAL, "kernel release"},
    {"frame", "host", IF_KNOWN_AND_UNEQUAL},
    {"messageSource", "status", IF_KNOWN_AND_UNEQUAL, "bus"},
    {"messageSource", "coverage", IF_KNOWN_AND_UNEQUAL},
    {"processes", "selection", IF_KNOWN_AND_UNEQUAL, "processes"},
    {"command", "exitStatus", IF_KNOWN_AND_UNEQUAL, "command's exit status"},
};

/* NULL for null too. */
static const cJSON *value_of(const struct comparand *side, const struct setting *setting)
{
    const cJSON *value = json_member(json_member(side->document, setting->section), setting->key);

    return cJSON_IsString(value) || cJSON_IsNumber(value) ? value : NULL;
}

static const char *in_words(struct arena *arena, const struct setting *setting, const cJSON *value)
{
    if (!value)
        return "unknown";
    return value->valuestring
               ? value->valuestring
               : arena_format(arena, "%.*g", setting->slack > 0 ? 4 : 6, value->valuedouble);
}

static bool is_within_slack(const struct setting *setting, const cJSON *before, const cJSON *after)
{
    return before && after &&
           fabs(after->valuedouble - before->valuedouble) <
               setting->slack * fabs(before->valuedouble);
}

static void add(struct comparison *comparison, struct difference difference)
{
    *arena_push(&comparison->arena, &comparison->circumstances) = difference;
}

static void compare_setting(struct comparison *comparison, const struct setting *setting)
{
    const cJSON *before = value_of(&comparison->before, setting);
    const cJSON *after = value_of(&comparison->after, setting);
    const bool unknown = !before && !after;
    const bool unequal = !unknown && !cJSON_Compare(before, after, true);
    struct arena *arena = &comparison->arena;

    if ((setting->listing != IF_KNOWN_AND_UNEQUAL && unequal) ||
        (setting->listing == IF_UNEQUAL_OR_UNKNOWN && unknown))
        *arena_push(arena, &comparison->settings) =
            (struct setting_difference){setting->key, before, after};
    if (unequal && !is_within_slack(setting, before, after) &&
        (setting->listing != IF_KNOWN_AND_UNEQUAL || (before && after)))
        add(comparison,
            (struct difference){setting->field ? setting->field : setting->key,
                                in_words(arena, setting, before), in_words(arena, setting, after)});
}

static const char *commonest_label(const struct comparand *side, const char *service,
                                   const char *state)
{
    const cJSON *owner = json_member(json_member(side->document, "services"), service);
    const cJSON *counts = json_member(json_member(owner, "reportedStateCounts"), state);
    const cJSON *commonest = NULL;

    for (const cJSON *label = cJSON_IsObject(counts) ? counts->child : NULL; label;
         label = label->next)
        if (!commonest || label->valuedouble > commonest->valuedouble ||
            (label->valuedouble == commonest->valuedouble &&
             strcmp(label->string, commonest->string) < 0))
            commonest = label;
    return commonest ? commonest->string : NULL;
}

/* A parked car against a driving one, or one model against another. */
static void compare_state(struct comparison *comparison, const char *service, const char *state)
{
    const char *before = commonest_label(&comparison->before, service, state);
    const char *after = commonest_label(&comparison->after, service, state);

    if (before && after && !text_equal(before, after))
        add(comparison,
            (struct difference){arena_format(&comparison->arena, "%s.%s, mostly", service, state),
                                before, after});
}

static bool has_children(const struct comparand *side)
{
    const cJSON *list = json_member(json_member(side->document, "processes"), "instances");

    for (const cJSON *process = list->child; process; process = process->next)
        if (json_member(process, "withChildren"))
            return true;
    return false;
}

static void compare_children(struct comparison *comparison)
{
    static const char *const words[] = {"not counted", "counted"};
    const bool before = comparison->before.figures->counts_children;
    const bool after = comparison->after.figures->counts_children;

    if (before != after && has_children(before ? &comparison->before : &comparison->after))
        add(comparison,
            (struct difference){"processes' children, left out here", words[before], words[after]});
}

void comparison_find_circumstances(struct comparison *comparison)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        compare_setting(comparison, &settings[i]);
    compare_children(comparison);
    for (const struct format1_service *service = format1.services; service->name; service++)
        for (const char *const *state = service->circumstances; *state; state++)
            compare_state(comparison, service->name, *state);
}
