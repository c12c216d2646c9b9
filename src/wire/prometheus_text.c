/*
 * Each line that is scanned ends in a newline, which no token can hold. That is what stops every
 * scan, so none needs a bound of its own.
 */
#include "wire/prometheus_text.h"

#include <math.h>

#include "base/text.h"

enum family_type {
    TYPE_UNKNOWN,
    TYPE_GAUGE,
    TYPE_COUNTER,
    TYPE_HISTOGRAM,
    TYPE_SUMMARY,
};

struct family {
    enum family_type type;
    struct slice unit;
};

static const struct {
    const char *name;
    enum family_type type;
} type_names[] = {
    {"counter", TYPE_COUNTER}, {"gauge", TYPE_GAUGE},          {"histogram", TYPE_HISTOGRAM},
    {"summary", TYPE_SUMMARY}, {"untyped", TYPE_UNKNOWN},      {"unknown", TYPE_UNKNOWN},
    {"info", TYPE_GAUGE},      {"gaugehistogram", TYPE_GAUGE}, {"stateset", TYPE_GAUGE},
};

#define OF(type) (1U << TYPE_##type)
static const struct {
    const char *text;
    unsigned types; /* of the families that can have it */
    enum metrics_role role;
} suffixes[] = {
    {"_bucket", OF(HISTOGRAM) | OF(UNKNOWN), METRICS_BUCKET},
    {"_total", OF(COUNTER) | OF(UNKNOWN), METRICS_COUNTER},
    {"_sum", OF(HISTOGRAM) | OF(SUMMARY), METRICS_SUM},
    {"_count", OF(HISTOGRAM) | OF(SUMMARY), METRICS_COUNT},
    {"_created", OF(COUNTER) | OF(HISTOGRAM) | OF(SUMMARY), METRICS_CREATED},
};

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static const char *skip_blanks(const char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static bool is_name_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_' ||
           byte == ':' || (byte >= '0' && byte <= '9');
}

/* Each of these moves the cursor past what it takes and the blanks after it. */

static struct slice take_name(const char **cursor)
{
    const char *start = *cursor, *end = start;

    if (*start < '0' || *start > '9')
        while (is_name_byte(*end))
            end++;
    *cursor = skip_blanks(end);
    return (struct slice){start, (size_t)(end - start)};
}

static bool take_byte(const char **cursor, char byte)
{
    if (**cursor != byte)
        return false;
    *cursor = skip_blanks(*cursor + 1);
    return true;
}

static bool take_quoted(const char **cursor, struct slice *value)
{
    if (**cursor != '"')
        return false;
    const char *start = *cursor + 1, *end = start;

    for (; *end != '"'; end++) {
        end += *end == '\\';
        if (*end == '\n' || *end == '\0')
            return false;
    }
    *value = (struct slice){start, (size_t)(end - start)};
    *cursor = skip_blanks(end + 1);
    return true;
}

/* Returns the end of the number, or `text` if there is none. */
static const char *read_number(const char *text, double *value)
{
    const char *digit = text;
    int64_t whole = 0;
    char *end;

    /* Most values are small whole numbers, for which strtod is slow. */
    while (*digit >= '0' && *digit <= '9' && digit - text < 15)
        whole = whole * 10 + (*digit++ - '0');
    *value = (double)whole;
    if (*digit == '\n' || *digit == ' ' || (unsigned char)*text <= ' ')
        return digit;
    *value = strtod(text, &end);
    return end;
}

static bool take_number(const char **cursor, double *value)
{
    const char *end = read_number(*cursor, value);

    if (end == *cursor || !(is_blank(*end) || *end == '\n'))
        return false;
    *cursor = skip_blanks(end);
    return true;
}

static int compare_slices(struct slice a, struct slice b)
{
    const int order = memcmp(a.start, b.start, size_min(a.length, b.length));

    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static bool insert_label(struct metrics_sample *sample, struct metrics_label label)
{
    size_t place = sample->label_count;
    int order = -1;

    if (place == METRICS_LABEL_LIMIT)
        return false;
    for (; place > 0 && (order = compare_slices(sample->labels[place - 1].name, label.name)) > 0;
         place--)
        sample->labels[place] = sample->labels[place - 1];
    sample->labels[place] = label;
    sample->label_count++;
    return order != 0;
}

static bool take_labels(const char **cursor, struct metrics_sample *sample)
{
    sample->label_count = 0;
    if (!take_byte(cursor, '{'))
        return true;
    while (!take_byte(cursor, '}')) {
        struct metrics_label label = {.name = take_name(cursor)};

        if (label.name.length == 0 || !take_byte(cursor, '=') || !take_quoted(cursor, &label.value))
            return false;
        if (label.value.length > 0 && !insert_label(sample, label))
            return false;
        if (!take_byte(cursor, ',') && **cursor != '}')
            return false;
    }
    return true;
}

static const struct family *find_family(const struct metrics_reader *reader, struct slice name)
{
    static const struct family undeclared = {TYPE_UNKNOWN, {"", 0}};
    const struct family *family = map_get(&reader->families, name.start, name.length);

    return family ? family : &undeclared;
}

static bool read_point(struct metrics_sample *sample, const char *label_name)
{
    const struct metrics_label *label = metrics_label(sample, label_name);

    return label &&
           read_number(label->value.start, &sample->point) ==
               label->value.start + label->value.length &&
           !isnan(sample->point);
}

/* For a sample that bears no family's exact name. Returns the family that its suffix points to. */
static const struct family *classify_by_suffix(const struct metrics_reader *reader,
                                               struct metrics_sample *sample)
{
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (!slice_ends_with(sample->name, suffixes[i].text))
            continue;
        const struct slice stem = {sample->name.start,
                                   sample->name.length - strlen(suffixes[i].text)};
        const struct family *family = find_family(reader, stem);

        if (!(suffixes[i].types & 1U << family->type) ||
            (suffixes[i].role == METRICS_BUCKET && !read_point(sample, "le")))
            break;
        sample->family = stem;
        sample->role = suffixes[i].role;
        return family;
    }
    return find_family(reader, sample->name);
}

static void classify(const struct metrics_reader *reader, struct metrics_sample *sample)
{
    const struct family *family = find_family(reader, sample->name);

    sample->family = sample->name;
    sample->role = METRICS_GAUGE;
    sample->point = NAN;
    if (family->type == TYPE_COUNTER) {
        sample->role = METRICS_COUNTER;
        sample->family.length -= slice_ends_with(sample->name, "_total") ? strlen("_total") : 0;
    } else if (family->type == TYPE_SUMMARY && read_point(sample, "quantile")) {
        sample->role = METRICS_QUANTILE;
    } else if (family->type == TYPE_UNKNOWN) {
        family = classify_by_suffix(reader, sample);
    }
    sample->unit = family->unit;
}

static bool read_sample(const struct metrics_reader *reader, const char *cursor,
                        struct metrics_sample *sample)
{
    sample->name = take_name(&cursor);
    sample->timestamp = NAN;
    if (sample->name.length == 0 || !take_labels(&cursor, sample) ||
        !take_number(&cursor, &sample->value))
        return false;
    if (*cursor != '\n' && *cursor != '#' && !take_number(&cursor, &sample->timestamp))
        return false;
    if (!reader->is_open_metrics)
        sample->timestamp /= 1000;
    classify(reader, sample);
    return *cursor == '\n' || *cursor == '#'; /* which opens an exemplar */
}

static struct family *declare_family(struct metrics_reader *reader, struct slice name)
{
    struct family *family = map_get(&reader->families, name.start, name.length);

    if (!family) {
        family = arena_alloc(&reader->arena, sizeof *family);
        family->unit.start = "";
        map_put(&reader->families, name.start, name.length, family);
    }
    return family;
}

static void read_comment(struct metrics_reader *reader, const char *cursor)
{
    const struct slice keyword = take_name(&cursor);
    const struct slice name = take_name(&cursor);
    const struct slice word = take_name(&cursor);

    if (word.length == 0 || reader->families.count == METRICS_SAMPLE_LIMIT)
        return;
    if (slice_is(keyword, "UNIT"))
        declare_family(reader, name)->unit = word;
    for (size_t i = 0; slice_is(keyword, "TYPE") && i < COUNT_OF(type_names); i++)
        if (slice_is(word, type_names[i].name))
            declare_family(reader, name)->type = type_names[i].type;
}

bool metrics_next(struct metrics_reader *reader, struct metrics_sample *sample)
{
    while (reader->cursor < reader->end) {
        const char *line = skip_blanks(reader->cursor);

        reader->cursor = (const char *)memchr(line, '\n', (size_t)(reader->end - line)) + 1;
        reader->line++;
        if (take_byte(&line, '#'))
            read_comment(reader, line);
        else if (reader->cursor - line <= METRICS_LINE_LIMIT && read_sample(reader, line, sample))
            return true;
        else if (*line != '\n' && reader->skipped++ == 0)
            reader->first_skipped = reader->line;
    }
    return false;
}

/* The start of a last line that reads "# EOF", or NULL. */
static const char *find_end_mark(const char *text, const char *end)
{
    while (end > text && (is_blank(end[-1]) || end[-1] == '\n'))
        end--;
    if (!slice_ends_with((struct slice){text, (size_t)(end - text)}, "# EOF"))
        return NULL;
    end -= strlen("# EOF");
    return end == text || end[-1] == '\n' ? end : NULL;
}

static size_t count_sample_lines(const char *text, const char *end)
{
    size_t count = 0;

    for (; text < end; text = (const char *)memchr(text, '\n', (size_t)(end - text)) + 1)
        count += *text != '#' && *text != '\n' && *text != '\r';
    return count;
}

bool metrics_open(struct metrics_reader *reader, const char *text, size_t length,
                  const char *content_type, struct error *error)
{
    const char *end = text + length;

    text += text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    const char first = text[strspn(text, " \t\r\n")];
    const char *end_mark = find_end_mark(text, end);
    if (first == '<' || first == '{' || first == '[')
        return failed(error, "the reply is %s, not Prometheus text",
                      first == '<' ? "HTML" : "JSON");
    if (!end_mark && strcasestr(content_type, "openmetrics"))
        return failed(error, "the reply was cut short: it does not end in # EOF");
    if (end_mark)
        end = end_mark;
    while (end > text && is_blank(end[-1]))
        end--;
    if (end > text && end[-1] != '\n')
        return failed(error, "the reply was cut short, or is not Prometheus text: "
                             "its last line has no end");
    if (count_sample_lines(text, end) > METRICS_SAMPLE_LIMIT)
        return failed(error, "the reply is too large: over %d series", METRICS_SAMPLE_LIMIT);
    *reader = (struct metrics_reader){.cursor = text, .end = end, .is_open_metrics = end_mark};
    return true;
}

void metrics_close(struct metrics_reader *reader)
{
    map_free(&reader->families, NULL);
    arena_free(&reader->arena);
}

const struct metrics_label *metrics_label(const struct metrics_sample *sample, const char *name)
{
    for (size_t i = 0; i < sample->label_count; i++)
        if (slice_is(sample->labels[i].name, name))
            return &sample->labels[i];
    return NULL;
}

void metrics_add_unescaped(struct strbuf *out, struct slice value)
{
    const char *text = value.start, *end = text + value.length, *escape;

    while ((escape = memchr(text, '\\', (size_t)(end - text)))) {
        const bool is_known = strchr("n\\\"", escape[1]) != NULL;

        strbuf_add(out, text, (size_t)(escape - text) + !is_known);
        strbuf_add_char(out, escape[1] == 'n' ? '\n' : escape[1]);
        text = escape + 2;
    }
    strbuf_add(out, text, (size_t)(end - text));
}

void metrics_add_labels(struct strbuf *out, const struct metrics_sample *sample,
                        const struct metrics_label *omitted)
{
    char separator = '{';

    for (size_t i = 0; i < sample->label_count; i++) {
        const struct metrics_label *label = &sample->labels[i];

        if (label == omitted)
            continue;
        char *room = strbuf_room(out, label->name.length + label->value.length + 4);
        *room++ = separator;
        room = mempcpy(mempcpy(room, label->name.start, label->name.length), "=\"", 2);
        room = mempcpy(mempcpy(room, label->value.start, label->value.length), "\"", 1);
        strbuf_truncate(out, (size_t)(room - out->data));
        separator = ',';
    }
    if (separator == ',')
        strbuf_add_char(out, '}');
}
