#include "cli/options/config_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "wire/unicode.h"

#define SPACE " \t\r"

char *config_file_path(void)
{
    const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

    if (folder && folder[0] == '/')
        return xformat("%s/pipetop/config", folder);
    return home && *home ? xformat("%s/.config/pipetop/config", home) : NULL;
}

bool config_file_read(const char *path, struct strbuf *text, struct error *error)
{
    struct stat status;

    strbuf_add_text(text, "");
    /* After su, the home may be another user's. */
    if (stat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
        return true;
    if (!file_read(path, CONFIG_SIZE_LIMIT, text, error))
        return false;
    unicode_to_utf8(text);
    strbuf_add_text(text, "");
    for (char *end = text->data; (end = strchr(end, '\r')); end++)
        *end = end[1] == '\n' ? '\r' : '\n';
    return strlen(text->data) == text->length ||
           failed(error, "cannot read %s: it is not text", path);
}

/* Up to a # that follows a space, outside quotes. */
static size_t length_before_comment(const char *value)
{
    const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
    const char *end = closing ? closing : value;

    while (*end && !(*end == '#' && end > value && strchr(SPACE, end[-1])))
        end++;
    return (size_t)(end - value);
}

static char *unwrap(char *value)
{
    size_t length = length_before_comment(value);

    while (length > 0 && strchr(SPACE, value[length - 1]))
        length--;

    const bool quoted = length > 1 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    value[length - quoted] = '\0';
    return value + quoted;
}

bool config_file_take_line(char **rest, struct setting *setting)
{
    char *name = strsep(rest, "\n");

    name += strspn(name, SPACE);
    if (!*name || *name == '#')
        return false;
    name += strspn(name, "-");

    char *end = name + strcspn(name, SPACE "="), *value = end + strspn(end, SPACE);
    const bool has_value = *value != '\0' && *value != '#';

    value += *value == '=';
    value += strspn(value, SPACE);
    *end = '\0';
    *setting = (struct setting){name, has_value ? unwrap(value) : NULL};
    return true;
}

static bool is_replaced(const char *line, const struct setting *settings, size_t count)
{
    char *copy = xstrdup(line), *rest = copy;
    struct setting old = {0};
    bool replaced = false;

    config_file_take_line(&rest, &old);
    for (size_t i = 0; i < count; i++)
        replaced |= text_equal(old.name, settings[i].name);
    free(copy);
    return replaced;
}

/* Through a link, as into a folder of dotfiles, and not over it. */
static bool save(const char *path, const struct strbuf *text, struct error *error)
{
    char *target = realpath(path, NULL);
    const bool saved = (target || file_prepare_new(path, error)) &&
                       file_save(target ? target : path, text, DRAFT_REPLACE, error);

    free(target);
    return saved;
}

bool config_file_update(const char *path, const struct setting *settings, size_t count,
                        struct error *error)
{
    struct strbuf old = {0}, text = {0};
    bool good = config_file_read(path, &old, error);

    strbuf_add_text(&text,
                    old.length ? "" : "# Defaults of pipetop's screen: a long option a line.\n");
    for (char *rest = old.data; good && rest && *rest;) {
        const char *line = strsep(&rest, "\n");

        if (!is_replaced(line, settings, count))
            strbuf_format(&text, "%s\n", line);
    }
    for (const struct setting *setting = settings; setting < settings + count; setting++) {
        if (!setting->value)
            continue;
        strbuf_format(&text, "%s%s", setting->name, *setting->value ? " = " : "");
        text_add_safe(&text, setting->value);
        strbuf_add_char(&text, '\n');
    }
    good = good && save(path, &text, error);
    strbuf_free(&old);
    strbuf_free(&text);
    return good;
}
