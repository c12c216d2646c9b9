/*
 * Each line that is scanned ends in a newline, which no token can hold. That is what stops every
 * scan, so none needs a bound of its own.
 */
#include "wire/prometheus_text.h"

#include <math.h>

#include "base/text.h"
#include "wire/unicode.h"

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
    bool has_sum, has_count; /* both mark a histogram or a summary that no TYPE line declares */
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

static enum family_type type_of(const struct family *family)
{
    return family->type == TYPE_UNKNOWN && family->has_sum && family->has_count ? TYPE_HISTOGRAM
                                                                                : family->type;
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

        if (!(suffixes[i].types & 1U << type_of(family)) ||
            (suffixes[i].role == METRICS_BUCKET && !read_point(sample, "le")))
            break;
        sample->family = stem;
        sample->role = suffixes[i].role;
        return family;
    }
    return find_family(reader, sample->name);
}

/* Python's client declares these as gauges of their own. They hold a date. */
static bool is_creation(const struct metrics_sample *sample)
{
    return slice_ends_with(sample->name, "_created") && sample->value > 1e9 && sample->value < 1e10;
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
    } else if (is_creation(sample)) {
        sample->role = METRICS_CREATED;
    } else if ((family->type == TYPE_SUMMARY || type_of(family) != family->type) &&
               read_point(sample, "quantile")) {
        sample->role = METRICS_QUANTILE;
    } else if (family->type == TYPE_UNKNOWN) {
        family = classify_by_suffix(reader, sample);
    }
    sample->unit = family->unit;
    sample->is_untyped = sample->role == METRICS_GAUGE && family->type == TYPE_UNKNOWN;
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

    if (word.length == 0 || reader->families.count >= 2 * (size_t)METRICS_SAMPLE_LIMIT)
        return;
    if (slice_is(keyword, "UNIT"))
        declare_family(reader, name)->unit = word;
    for (size_t i = 0; slice_is(keyword, "TYPE") && i < COUNT_OF(type_names); i++)
        if (slice_is(word, type_names[i].name))
            declare_family(reader, name)->type = type_names[i].type;
}

static bool has_line(struct metrics_reader *reader)
{
    if (reader->cursor == reader->end && reader->last_line.length > 0) {
        reader->cursor = reader->last_line.start;
        reader->end = reader->cursor + reader->last_line.length;
        reader->last_line.length = 0;
    }
    return reader->cursor < reader->end;
}

bool metrics_next(struct metrics_reader *reader, struct metrics_sample *sample)
{
    while (has_line(reader)) {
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

static void note_part(struct metrics_reader *reader, const char *line)
{
    const struct slice name = take_name(&line);
    const bool is_sum = slice_ends_with(name, "_sum");

    if (!is_sum && !slice_ends_with(name, "_count"))
        return;
    struct family *family = declare_family(
        reader, (struct slice){name.start, name.length - strlen(is_sum ? "_sum" : "_count")});

    *(is_sum ? &family->has_sum : &family->has_count) = true;
}

/* Returns the number of lines with samples, and stops once that is over the limit. */
static size_t preview(struct metrics_reader *reader)
{
    struct metrics_reader ahead = *reader;
    size_t count = 0;

    while (count <= METRICS_SAMPLE_LIMIT && has_line(&ahead)) {
        const char *line = skip_blanks(ahead.cursor);

        ahead.cursor = (const char *)memchr(line, '\n', (size_t)(ahead.end - line)) + 1;
        count += *line != '#' && *line != '\n';
        note_part(reader, line);
    }
    return count;
}

/* A last line without an end is read from a copy that has one. */
static void set_last_line_apart(struct metrics_reader *reader)
{
    const char *newline = memrchr(reader->cursor, '\n', (size_t)(reader->end - reader->cursor));
    const char *start = newline ? newline + 1 : reader->cursor;
    const size_t length = (size_t)(reader->end - start);
    char *copy = memcpy(arena_alloc(&reader->arena, length + 2), start, length);

    copy[length] = '\n';
    reader->last_line = (struct slice){copy, length + 1};
    reader->end = start;
}

bool metrics_open(struct metrics_reader *reader, const char *text, size_t length,
                  const char *content_type, struct error *error)
{
    const char *end = text + length;

    text += text_starts_with(text, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    const char first = text[strspn(text, " \t\r\n")];
    const char *end_mark = find_end_mark(text, end);
    if (first == '<' || first == '{' || first == '[')
        return failed(error, "the reply is %s, not Prometheus text",
                      first == '<' ? "HTML" : "JSON");
    if (!end_mark && strcasestr(content_type, "openmetrics"))
        return failed(error, "the reply was cut short: it does not end in # EOF");
    *reader = (struct metrics_reader){
        .cursor = text, .end = end_mark ? end_mark : end, .is_open_metrics = end_mark};
    set_last_line_apart(reader);
    if (preview(reader) <= METRICS_SAMPLE_LIMIT)
        return true;
    metrics_close(reader);
    return failed(error, "the reply is too large: over %d series", METRICS_SAMPLE_LIMIT);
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
