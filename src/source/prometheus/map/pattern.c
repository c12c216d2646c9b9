#include "source/prometheus/map/pattern.h"

static bool match_from(const char *pattern, struct slice text, size_t at, struct captures *captures)
{
    for (; *pattern && *pattern != '*' && *pattern != '{'; pattern++, at++)
        if (at == text.length || text.start[at] != *pattern)
            return false;
    if (!*pattern)
        return at == text.length;

    const bool keeps = *pattern == '{';
    const char *rest = keeps ? strchr(pattern, '}') + 1 : pattern + 1;
    for (size_t end = at + keeps; end <= text.length; end++) {
        if (!match_from(rest, text, end, captures))
            continue;
        if (keeps && captures) {
            captures->items[captures->count].label =
                (struct slice){pattern + 1, (size_t)(rest - pattern) - 2};
            captures->items[captures->count].start = at;
            captures->items[captures->count++].length = end - at;
        }
        return true;
    }
    return false;
}

bool pattern_matches(const char *pattern, struct slice text, struct captures *captures)
{
    if (captures)
        captures->count = 0;
    return text.length <= PATTERN_NAME_LIMIT && match_from(pattern, text, 0, captures);
}

bool pattern_names(const char *pattern, struct slice name, struct captures *captures)
{
    return (slice_ends_with(name, "_total") &&
            pattern_matches(pattern, (struct slice){name.start, name.length - strlen("_total")},
                            captures)) ||
           pattern_matches(pattern, name, captures);
}

bool labelled_add(struct labelled series, struct slice label, struct strbuf *out)
{
    for (size_t i = 0; i < series.captures->count; i++) {
        if (slice_equal(series.captures->items[i].label, label)) {
            strbuf_add(out, series.sample->name.start + series.captures->items[i].start,
                       series.captures->items[i].length);
            return true;
        }
    }
    for (size_t i = 0; i < series.sample->label_count; i++) {
        if (slice_equal(series.sample->labels[i].name, label)) {
            metrics_add_unescaped(out, series.sample->labels[i].value);
            return true;
        }
    }
    return false;
}

bool labelled_fill(struct labelled series, const char *template, struct strbuf *out)
{
    strbuf_clear(out);
    for (const char *open; (open = strchr(template, '{'));) {
        const char *close = strchr(open, '}');

        strbuf_add(out, template, (size_t)(open - template));
        if (!labelled_add(series, (struct slice){open + 1, (size_t)(close - open) - 1}, out))
            return false;
        template = close + 1;
    }
    strbuf_add_text(out, template);
    return true;
}
