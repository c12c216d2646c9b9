#include "source/prometheus/map/atlas.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "wire/unicode.h"

/* The build makes these from the maps in docs/examples. */
static const struct {
    const char *name, *text;
} builtin[] = {
#include "builtin_maps.inc"
};

const char *atlas_builtin_text(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtin); i++)
        if (strcasecmp(builtin[i].name, name) == 0)
            return builtin[i].text;
    return NULL;
}

static bool add_map(struct atlas *atlas, const char *name, const char *text, struct error *error)
{
    struct metric_map *map = metric_map_parse(name, text, error);

    if (map)
        *array_push(&atlas->maps) = map;
    return map || failed_within(error, "bad map %s", name);
}

static bool refuse_absent(const char *name, struct error *error)
{
    struct strbuf names = {0};

    for (size_t i = 0; i < COUNT_OF(builtin); i++)
        strbuf_format(&names, "%s%s", i ? ", " : "", builtin[i].name);
    error_set(error, "cannot read %s: there is no such file, and the built-in maps are %s", name,
              names.data);
    strbuf_free(&names);
    return false;
}

static bool add_named(struct atlas *atlas, const char *name, struct error *error)
{
    struct strbuf text = {0};
    struct stat status;
    const bool exists = stat(name, &status) == 0;

    if ((!exists || S_ISDIR(status.st_mode)) && atlas_builtin_text(name))
        return add_map(atlas, name, atlas_builtin_text(name), error);
    if (!exists && !strchr(name, '/'))
        return refuse_absent(name, error);

    bool is_good = file_read(name, MAP_FILE_LIMIT, &text, error);
    if (is_good) {
        unicode_to_utf8(&text);
        is_good = strlen(strbuf_text(&text)) == text.length
                      ? add_map(atlas, name, strbuf_text(&text), error)
                      : failed(error, "bad map %s: it is not text", name);
    }
    strbuf_free(&text);
    return is_good;
}

bool atlas_open(struct atlas *atlas, const char *const *names, size_t count, struct error *error)
{
    *atlas = (struct atlas){.named = count};
    for (size_t i = 0; i < count; i++)
        if (!add_named(atlas, names[i], error))
            return false;
    for (size_t i = 0; i < COUNT_OF(builtin); i++)
        if (!add_map(atlas, builtin[i].name, builtin[i].text, error))
            return false;
    return true;
}

void atlas_free(struct atlas *atlas)
{
    for (size_t i = 0; i < atlas->maps.count; i++)
        metric_map_free(atlas->maps.items[i]);
    array_free(&atlas->maps);
}
