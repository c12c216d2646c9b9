#include "source/openpilot/message_schema.h"

#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "source/openpilot/catalog.h"

#define MAIN_FILE "log.capnp"
#define RETIRED "DEPRECATED"

enum {
    EVENT_TAG_OFFSET = 64, /* in bits; where every envelope is read */
    FIELD_NAME_LIMIT = 200 /* with a service and a statistic, it must fit a budget's names */
};

/* The caller frees it. NULL if the checkout has no schema. */
static char *find_folder(const char *checkout)
{
    static const char *const places[] = {"/openpilot/cereal", "/cereal", ""};

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = xformat("%s%s/" MAIN_FILE, checkout, places[i]);

        if (access(path, F_OK) == 0) {
            *strrchr(path, '/') = '\0';
            return path;
        }
        free(path);
    }
    return NULL;
}

/* Since mid-2026, car.capnp is imported from opendbc by a search path. */
static bool load_types(struct message_schema *schema, const char *checkout, const char *folder)
{
    struct arena paths = {0};
    const char *const imports[] = {arena_format(&paths, "%s/opendbc_repo/opendbc/car", checkout),
                                   arena_format(&paths, "%s/opendbc/car", checkout), folder, NULL};
    const bool loaded = capnp_schema_load(
        &schema->types, arena_format(&paths, "%s/" MAIN_FILE, folder), imports, &schema->problem);

    arena_free(&paths);
    return loaded || failed_within(&schema->problem, "cannot use the schema");
}

bool message_schema_load(struct message_schema *schema, const char *checkout)
{
    char *folder = find_folder(checkout);

    *schema = (struct message_schema){0};
    if (!folder)
        return failed(&schema->problem,
                      "there is no cereal/" MAIN_FILE " in %s; give a checkout with --source-root",
                      checkout);
    if (load_types(schema, checkout, folder)) {
        const struct capnp_type *event = capnp_schema_struct(&schema->types, "Event");

        if (event && event->tag_offset == EVENT_TAG_OFFSET)
            schema->event = event;
        else
            error_set(&schema->problem, "cannot use %s/" MAIN_FILE ": it lacks openpilot's Event",
                      folder);
    }
    free(folder);
    return schema->event != NULL;
}

void message_schema_free(struct message_schema *schema)
{
    capnp_schema_free(&schema->types);
    array_free(&schema->followed);
}

/* For a name that is no service. It may be a field whose service was left out. */
static bool suggest_service(const struct capnp_type *event, const char *name, struct error *error)
{
    for (size_t i = 0; i < event->count; i++) {
        const struct capnp_field *service = &event->fields[i];

        if (capnp_has_fields(service->type) && capnp_field_named(service->type, name))
            return failed(error, "there is no service '%s'; the nearest is %s.%s", name,
                          service->name, name);
    }
    return failed(error, "there is no service '%.80s'; the nearest is %s", name,
                  capnp_nearest_field(event, name));
}

bool message_schema_find(const struct message_schema *schema, const char *text,
                         struct message_field *field, struct error *error)
{
    char name[SERVICE_NAME_SIZE];

    capnp_text_copy(name, sizeof name, (struct capnp_text){text, strcspn(text, ".[")});
    *field =
        (struct message_field){capnp_field_named(schema->event, name), {.type = schema->event}};
    if (!field->service)
        return suggest_service(schema->event, name, error);
    if (field->service->tag == CAPNP_NONE)
        return failed(error, "%s is part of every message, and no service", name);
    return capnp_path_parse(&field->path, schema->event, text, error);
}

/* One spelling, however the indices were written, so that captures can be compared. */
static const char *name_within_service(const struct capnp_path *path, struct arena *arena)
{
    const char *name = path->count > 1 ? "" : ".value";

    for (const struct capnp_step *step = path->steps + 1; step < path->steps + path->count; step++)
        name = step->field ? arena_format(arena, "%s.%s", name, step->field->name)
                           : arena_format(arena, "%s.%d", name, step->index);
    return name + (*name == '.');
}

static bool check_is_number(const struct capnp_path *path, struct error *error)
{
    const struct capnp_type *type = path->type;

    if (path->spreads || type->kind == CAPNP_LIST)
        return failed(error, "a figure is one number, so a list needs an index, such as .0");
    if (capnp_has_fields(type) && type->count > 0)
        return failed(error, "a figure is one number, so name a field of it, such as .%s",
                      type->fields[0].name);
    return capnp_is_number(type) ||
           failed(error, "it is %s, and no number; pipetop dump can print it", type->name);
}

bool message_schema_follow(struct message_schema *schema, const char *text, struct error *error)
{
    struct message_field field;

    if (!message_schema_find(schema, text, &field, error) || !check_is_number(&field.path, error))
        return false;
    field.name = name_within_service(&field.path, &schema->types.arena);
    if (strlen(field.name) > FIELD_NAME_LIMIT)
        return failed(error, "the name is over the limit of %d bytes", FIELD_NAME_LIMIT);
    for (size_t i = 0; i < schema->followed.count; i++)
        if (schema->followed.items[i].service == field.service &&
            text_equal(schema->followed.items[i].name, field.name))
            return true;
    if (schema->followed.count == FOLLOWED_FIELD_LIMIT)
        return failed(error, "at most %d fields can be followed", FOLLOWED_FIELD_LIMIT);
    *array_push(&schema->followed) = field;
    return true;
}

bool message_schema_follows(const struct message_schema *schema, unsigned tag)
{
    for (size_t i = 0; schema && i < schema->followed.count; i++)
        if (schema->followed.items[i].service->tag == (int)tag)
            return true;
    return false;
}

/*
 * A service that upstream only renamed or retired keeps the name that it has without a schema,
 * unless the user has called it by the schema's.
 */
char *message_schema_service(const struct message_schema *schema, unsigned tag,
                             char out[SERVICE_NAME_SIZE])
{
    const struct service_type *known = catalog_by_tag(tag);
    const struct capnp_field *member =
        schema && schema->event ? capnp_field_tagged(schema->event, tag) : NULL;

    snprintf(out, SERVICE_NAME_SIZE, "tag%u", tag);
    if (member)
        text_copy(out, SERVICE_NAME_SIZE, member->name);
    if (message_schema_follows(schema, tag))
        return out;
    if (text_ends_with(out, RETIRED) && strlen(out) > strlen(RETIRED))
        out[strlen(out) - strlen(RETIRED)] = '\0';
    if (known && (!member || text_equal(out, known->other_name)))
        text_copy(out, SERVICE_NAME_SIZE, known->name);
    return out;
}
