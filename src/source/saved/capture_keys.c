#include "source/saved/capture_keys.h"

#include <limits.h>

#include "base/text.h"
#include "source/saved/capture_file.h"

/* The first fault is kept, and reading goes on over nothing, so that no step needs a test. */
struct reader {
    struct capture_summary *summary;
    struct error *error;
    bool failed;
};

/* A value, and the way to it. */
struct place {
    const cJSON *value; /* NULL if it is absent */
    const struct place *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
};

enum need {
    OPTIONAL,
    REQUIRED,
};

static void spell_place(const struct place *place, struct strbuf *out)
{
    if (!place->parent)
        return;
    spell_place(place->parent, out);
    if (place->key)
        strbuf_format(out, "%s%.80s", out->length > 0 ? "." : "", place->key);
    else
        strbuf_format(out, "[%zu]", place->index);
}

static void complain(struct reader *reader, const struct place *place, const char *fault)
{
    struct strbuf path = {0};

    if (reader->failed)
        return;
    spell_place(place, &path);
    error_set(reader->error, "the key %s %s", strbuf_text(&path), fault);
    reader->failed = true;
    strbuf_free(&path);
}

/* `types` is a set of cJSON's type bits. What is optional may also be null. */
static struct place enter(struct reader *reader, const struct place *parent, const char *key,
                          int types, enum need need)
{
    struct place place = {json_member(parent->value, key), parent, key, 0};

    if (place.value && (place.value->type & types))
        return place;
    if (!place.value && parent->value && need == REQUIRED)
        complain(reader, &place, "is missing");
    else if (place.value && (need == REQUIRED || !cJSON_IsNull(place.value)))
        complain(reader, &place,
                 types & cJSON_Number   ? "is not a number"
                 : types & cJSON_String ? "is not text"
                 : types & cJSON_Array  ? "is not a list"
                                        : "is not an object");
    place.value = NULL;
    return place;
}

static const cJSON *first_child(const struct place *place)
{
    return place->value ? place->value->child : NULL;
}

static struct place enter_child(struct reader *reader, const struct place *parent,
                                const cJSON *child, size_t index)
{
    struct place place = {child, parent, child->string, index};

    if (!cJSON_IsObject(child))
        complain(reader, &place, "is not an object");
    return place;
}

static double read_number(struct reader *reader, const struct place *parent, const char *key,
                          enum need need)
{
    const struct place place = enter(reader, parent, key, cJSON_Number | cJSON_NULL, need);
    const double number = place.value ? json_number(parent->value, key) : NAN;

    if (isinf(number))
        complain(reader, &place, "is out of range");
    return number;
}

/* Unknown counts as 0. */
static size_t read_count(struct reader *reader, const struct place *parent, const char *key,
                         enum need need)
{
    const double number = read_number(reader, parent, key, need);

    if (number < 0 || number > INT_MAX)
        complain(reader, &(struct place){NULL, parent, key, 0}, "is out of range");
    return number >= 0 && number <= INT_MAX ? (size_t)number : 0;
}

static const char *keep_name(struct reader *reader, const struct place *place, const char *name)
{
    if (name && strlen(name) > CAPTURE_NAME_LIMIT) {
        char *fault = xformat("has a name that is too long: over %d bytes", CAPTURE_NAME_LIMIT);

        complain(reader, place, fault);
        free(fault);
    }
    return arena_strdup(&reader->summary->arena, name);
}

static const char *read_name(struct reader *reader, const struct place *parent, const char *key,
                             enum need need)
{
    const struct place place = enter(reader, parent, key, cJSON_String, need);

    return keep_name(reader, &place, cJSON_GetStringValue(place.value));
}

static struct distribution distribution_at(struct reader *reader, const struct place *place)
{
    struct distribution values = {0};

    values.count = read_count(reader, place, "sampleCount", REQUIRED);
    values.p50 = read_number(reader, place, "p50", REQUIRED);
    values.p95 = read_number(reader, place, "p95", REQUIRED);
    values.max = read_number(reader, place, "max", REQUIRED);
    values.min = read_number(reader, place, "min", OPTIONAL);
    values.mean = read_number(reader, place, "mean", OPTIONAL);
    values.std = read_number(reader, place, "std", OPTIONAL);
    values.p90 = read_number(reader, place, "p90", OPTIONAL);
    values.p99 = read_number(reader, place, "p99", OPTIONAL);
    return values;
}

static struct distribution read_distribution(struct reader *reader, const struct place *parent,
                                             const char *key, enum need need)
{
    const struct place place = enter(reader, parent, key, cJSON_Object, need);

    return distribution_at(reader, &place);
}

static void read_metrics(struct reader *reader, const struct place *parent, bool published,
                         struct map *known)
{
    const struct place metrics =
        enter(reader, parent, "metrics", cJSON_Object, published ? OPTIONAL : REQUIRED);

    for (const cJSON *child = first_child(&metrics); child; child = child->next) {
        const struct place place = enter_child(reader, &metrics, child, 0);
        struct metric_summary *metric = map_get_text(known, child->string);

        if (!metric) {
            metric = arena_alloc(&reader->summary->arena, sizeof *metric);
            *metric = (struct metric_summary){keep_name(reader, &place, child->string), !published,
                                              no_samples(), no_samples()};
            map_put_text(known, metric->name, metric);
        }
        *(published ? &metric->published : &metric->seen) = distribution_at(reader, &place);
    }
}

static void read_fields(struct reader *reader, const struct place *published,
                        struct service_summary *service)
{
    const struct place fields = enter(reader, published, "fields", cJSON_Object, OPTIONAL);

    for (const cJSON *child = first_child(&fields); child; child = child->next) {
        const struct place place = enter_child(reader, &fields, child, 0);

        *arena_push(&reader->summary->arena, &service->metrics) = (struct metric_summary){
            .name = keep_name(reader, &place, child->string),
            .published = distribution_at(reader, &place),
            .is_field = true,
        };
    }
}

static void read_service(struct reader *reader, const struct place *place,
                         struct service_summary *service)
{
    const struct place published = enter(reader, place, "published", cJSON_Object, OPTIONAL);
    struct map metrics = {0};

    *service = (struct service_summary){.name = keep_name(reader, place, place->key)};
    service->seen = read_number(reader, place, "observedMessages", OPTIONAL);
    service->seen_invalid = read_number(reader, place, "invalidMessages", OPTIONAL);
    service->seen_hz = read_number(reader, place, "observedReceiveRateHz", REQUIRED);
    service->receive_age_ms = read_distribution(reader, place, "receiveAgeMs", REQUIRED);
    service->publication_age_ms =
        read_distribution(reader, place, "publicationAgeAtReceiveMs", REQUIRED);
    service->receive_interval_ms =
        read_distribution(reader, place, "observedReceiveIntervalMs", REQUIRED);
    enter(reader, place, "reportedStateCounts", cJSON_Object, REQUIRED);

    service->published = read_number(reader, &published, "messages", OPTIONAL);
    service->published_invalid = read_number(reader, &published, "invalidMessages", OPTIONAL);
    service->published_hz = read_number(reader, &published, "rateHz", OPTIONAL);
    service->published_interval_ms = read_distribution(reader, &published, "intervalMs", OPTIONAL);

    read_metrics(reader, place, false, &metrics);
    read_metrics(reader, &published, true, &metrics);
    for (size_t i = 0; i < metrics.count; i++)
        *arena_push(&reader->summary->arena, &service->metrics) =
            *(const struct metric_summary *)map_at(&metrics, i);
    map_free(&metrics, NULL);
    read_fields(reader, &published, service);
}

static void read_expected_rates(struct capture_summary *summary, const cJSON *rates)
{
    struct map by_name = {0};

    for (cJSON *rate = rates && cJSON_IsObject(rates) ? rates->child : NULL; rate;
         rate = rate->next)
        if (cJSON_IsNumber(rate) && !map_get_text(&by_name, rate->string))
            map_put_text(&by_name, rate->string, rate);
    for (size_t i = 0; i < summary->services.count; i++) {
        const cJSON *rate = map_get_text(&by_name, summary->services.items[i].name);

        summary->services.items[i].expected_hz = rate ? rate->valuedouble : NAN;
    }
    map_free(&by_name, NULL);
}

static void read_services(struct reader *reader, const struct place *top)
{
    const struct place source = enter(reader, top, "messageSource", cJSON_Object, REQUIRED);
    const struct place services = enter(reader, top, "services", cJSON_Object, REQUIRED);
    const int status = text_index(source_status_names, json_text(source.value, "status"));
    struct capture_summary *summary = reader->summary;

    summary->message_status = status < 0 ? SOURCE_UNAVAILABLE : (enum source_status)status;
    for (const cJSON *child = first_child(&services); child && !reader->failed;
         child = child->next) {
        const struct place place = enter_child(reader, &services, child, 0);

        read_service(reader, &place, arena_push(&summary->arena, &summary->services));
    }
    read_expected_rates(summary, json_member(source.value, "configuredPublisherRatesHz"));
}

static void read_usage(struct reader *reader, const struct place *place,
                       struct distribution usage[USAGE_COUNT])
{
    for (size_t i = 0; i < USAGE_COUNT; i++)
        usage[i] =
            read_distribution(reader, place, usage_names[i],
                              i == USAGE_TICK_PERCENT || i == USAGE_RSS_MIB ? REQUIRED : OPTIONAL);
}

static void read_process(struct reader *reader, const struct place *place,
                         struct process_summary *process)
{
    const struct place family = enter(reader, place, "withChildren", cJSON_Object, OPTIONAL);

    *process = (struct process_summary){.has_children = family.value != NULL};
    process->pid = (int)read_count(reader, place, "pid", OPTIONAL);
    process->requested_name = read_name(reader, place, "requestedName", REQUIRED);
    process->comm = read_name(reader, place, "comm", OPTIONAL);
    read_usage(reader, place, process->own);
    read_usage(reader, &family, process->with_children);
}

static void read_processes(struct reader *reader, const struct place *top)
{
    const struct place processes = enter(reader, top, "processes", cJSON_Object, REQUIRED);
    const struct place list = enter(reader, &processes, "instances", cJSON_Array, REQUIRED);
    struct capture_summary *summary = reader->summary;

    enter(reader, &processes, "status", cJSON_String, REQUIRED);
    summary->sampling.counts_children =
        cJSON_IsTrue(json_member(processes.value, "countsChildren"));
    summary->sampling.ticks_per_second =
        (long)read_count(reader, &processes, "clockTicksPerSecond", OPTIONAL);
    for (const cJSON *child = first_child(&list); child && !reader->failed; child = child->next) {
        const struct place place = enter_child(reader, &list, child, summary->processes.count);

        read_process(reader, &place, arena_push(&summary->arena, &summary->processes));
    }
}

bool capture_read_keys(struct capture_summary *summary, const cJSON *document, struct error *error)
{
    struct reader reader = {.summary = summary, .error = error};
    const struct place top = {.value = document};
    const struct place schedule = enter(&reader, &top, "capture", cJSON_Object, REQUIRED);

    read_number(&reader, &schedule, "requestedDurationSeconds", REQUIRED);
    read_number(&reader, &schedule, "requestedSampleRateHz", REQUIRED);
    summary->poll_interval_ms = read_distribution(&reader, &schedule, "pollIntervalMs", OPTIONAL);
    read_services(&reader, &top);
    read_processes(&reader, &top);
    summary->progress.covered = from_seconds(capture_counted_seconds(document));
    return !reader.failed;
}
