#include "source/kotekan/document.h"

#include "base/text.h"

#define LAST_PLAUSIBLE_SECOND 4.2e9 /* in the year 2103 */

cJSON *document_parse(const char *text, size_t length, struct arena *arena, struct error *error)
{
    if (length > 0 && text[0] == '<') {
        error_set(error, "the reply is HTML, not JSON");
        return NULL;
    }
    cJSON *document = json_parse_within(text, length, KOTEKAN_VALUE_LIMIT, arena, error);
    if (!document || cJSON_IsObject(document) || cJSON_IsNull(document))
        return document;
    if (!arena)
        cJSON_Delete(document);
    error_set(error, "not a JSON object");
    return NULL;
}

bool document_check_map(const cJSON *map, const char *of_what, struct error *error)
{
    size_t count = 0;

    if (map && !cJSON_IsObject(map) && !cJSON_IsNull(map))
        return failed(error, "not a map of %s", of_what);
    for (const cJSON *member = first_member(map); member; member = member->next) {
        if (!cJSON_IsObject(member) && !cJSON_IsNull(member))
            return failed(error, "not a map of %s", of_what);
        if (++count > KOTEKAN_NAME_LIMIT)
            return failed(error, "too large: over %d %s", KOTEKAN_NAME_LIMIT, of_what);
    }
    return true;
}

nanos document_stamp(double seconds)
{
    return seconds > 0 && seconds < LAST_PLAUSIBLE_SECOND ? llround(seconds * 1e6) * MICROSECOND
                                                          : 0;
}

/* The length of the name without a closing "/commands/N". */
static size_t parent_length(const char *name)
{
    static const char infix[] = "/commands/";
    const size_t length = strlen(name);
    size_t end = length;

    while (end > 0 && name[end - 1] >= '0' && name[end - 1] <= '9')
        end--;
    if (end == length || end < sizeof infix || !text_starts_with(name + end - strlen(infix), infix))
        return length;
    return end - strlen(infix);
}

struct node *document_stage(struct pipeline *pipeline, const char *name, enum listing listing)
{
    const size_t length = parent_length(name);
    struct node *stage = map_get(&pipeline->nodes, name, length);

    if (!stage) {
        char *parent = xstrndup(name, length);

        stage = pipeline_node(pipeline, parent);
        free(parent);
    }
    stage->listed |= listing;
    return stage;
}
