#include "wire/json/json_records.h"

/*
 * Each step takes one piece of the text. One that runs out of text sets JSON_SHORT and leaves the
 * cursor where it wants to go on from.
 */

static void wait_at(struct json_cursor *cursor, const char *at)
{
    cursor->at = at;
    cursor->state = JSON_SHORT;
}

static void offer_record(struct json_records *records, struct json_cursor *cursor)
{
    const char *start = cursor->at++;

    records->read(cursor, records->context);
    if (cursor->state == JSON_SHORT)
        cursor->at = start;
}

static bool opens_list(const struct json_records *records, const struct json_token *key,
                       struct json_cursor *cursor)
{
    for (const char *const *name = records->list_names; *name; name++)
        if (json_token_is(key, *name))
            return json_peek(cursor) == '[';
    return false;
}

static void enter_list(struct json_records *records, struct json_cursor *cursor)
{
    cursor->at++;
    records->enveloped = records->place == JSON_IN_ENVELOPE;
    records->place = JSON_IN_LIST;
    records->saw_list = true;
}

/* An object at the top is the first of many lines if it ends without having held a list. */
static void enter_object(struct json_records *records, struct json_cursor *cursor)
{
    struct json_cursor ahead = {cursor->at + 1, cursor->end};
    struct json_token key, value;
    bool has_list = false;

    while (json_next_key(&ahead, &key)) {
        has_list = opens_list(records, &key, &ahead);
        if (has_list || !json_take_value(&ahead, &value))
            break;
    }
    if (has_list || (ahead.state == JSON_SHORT && ahead.end - cursor->at > JSON_RECORD_LIMIT / 4)) {
        records->place = JSON_IN_ENVELOPE;
        cursor->at++;
    } else if (ahead.state == JSON_SHORT) {
        wait_at(cursor, cursor->at);
    } else {
        records->place = JSON_IN_LINES;
    }
}

static void step_in_envelope(struct json_records *records, struct json_cursor *cursor)
{
    const char *start = cursor->at;
    struct json_token key, value;

    if (!json_next_key(cursor, &key)) {
        if (cursor->state == JSON_GOOD)
            records->place = JSON_AT_TOP;
    } else if (opens_list(records, &key, cursor)) {
        enter_list(records, cursor);
    } else if (json_peek(cursor) && strchr("\"{[", *cursor->at)) {
        records->place = JSON_IN_OTHER_MEMBER;
    } else {
        json_take_value(cursor, &value);
    }
    if (cursor->state == JSON_SHORT)
        cursor->at = start;
}

static void step_between_values(struct json_records *records, struct json_cursor *cursor)
{
    const enum json_place place = records->place;
    const char next = json_peek(cursor);

    if (cursor->at == cursor->end) {
        wait_at(cursor, cursor->end);
    } else if (next == ',') {
        cursor->at++;
    } else if (place == JSON_IN_ENVELOPE) {
        step_in_envelope(records, cursor);
    } else if (next == '{') {
        (place == JSON_AT_TOP ? enter_object : offer_record)(records, cursor);
    } else if (next == '[' && place != JSON_IN_LIST) {
        enter_list(records, cursor);
    } else if (next == ']' && place == JSON_IN_LIST) {
        cursor->at++;
        records->place = records->enveloped ? JSON_IN_ENVELOPE : JSON_AT_TOP;
    } else {
        cursor->state = JSON_BAD;
    }
}

/* A brace after a colon opens a member; one after a comma or a line's end is likely a record. */
static void find_next_record(struct json_records *records, struct json_cursor *cursor)
{
    for (; cursor->at < cursor->end; cursor->at++) {
        const char byte = *cursor->at, passed = records->passed;

        if (byte == '{' && (passed == ',' || passed == '\n' || passed == '\0')) {
            records->lost = false;
            return;
        }
        if (byte != ' ' && byte != '\t' && byte != '\r' && (byte != '\n' || passed != ':'))
            records->passed = byte;
    }
    wait_at(cursor, cursor->end);
}

static void note_damage(struct json_records *records, struct json_cursor *cursor)
{
    records->damaged_places++;
    records->lost = true;
    records->passed = '\n';
    if (records->place == JSON_IN_ENVELOPE)
        records->place = JSON_IN_LIST;
    cursor->state = JSON_GOOD;
}

size_t json_records_feed(struct json_records *records, const char *text, size_t length)
{
    struct json_cursor cursor = {text, text + length};

    while (cursor.state == JSON_GOOD) {
        if (records->lost)
            find_next_record(records, &cursor);
        else if (records->place != JSON_IN_OTHER_MEMBER)
            step_between_values(records, &cursor);
        else if (json_skip_value(&cursor, &records->skip))
            records->place = JSON_IN_ENVELOPE;
        if (cursor.state == JSON_BAD)
            note_damage(records, &cursor);
    }
    return (size_t)(cursor.at - text);
}

bool json_records_are_open(const struct json_records *records)
{
    return records->place != JSON_AT_TOP && records->place != JSON_IN_LINES;
}
