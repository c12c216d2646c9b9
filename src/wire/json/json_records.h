/*
 * Finds the records in JSON that arrives in pieces and may never end. They are the objects of a
 * bare array, of a named array in an enclosing object, or one after another as in JSON lines.
 * Whatever else the enclosing object holds is skipped, at any size, without being kept.
 */
#pragma once

#include "wire/json/json_scan.h"

enum {
    JSON_RECORD_LIMIT = 64 << 20 /* bytes */
};

/*
 * Takes the members of one record, with the cursor just inside it. If the cursor's state ends up
 * other than good it must have no effect: a short record is offered again when there is more.
 */
typedef void json_record_reader(struct json_cursor *cursor, void *context);

enum json_place {
    JSON_AT_TOP,
    JSON_IN_LINES,
    JSON_IN_LIST,
    JSON_IN_ENVELOPE,
    JSON_IN_OTHER_MEMBER,
};

/* Set the first three, and the rest to zero. */
struct json_records {
    const char *const *list_names; /* NULL-terminated */
    json_record_reader *read;
    void *context;

    enum json_place place;
    bool enveloped;
    bool lost;   /* after damage, until something looks like the start of a record */
    char passed; /* while lost, the last byte that was not a blank */
    struct json_skip skip;

    bool saw_list;
    uint64_t damaged_places;
};

/* Returns the bytes that it is done with; offer the rest again. A NUL must follow the text. */
size_t json_records_feed(struct json_records *records, const char *text, size_t length);
/* Whether the text so far stops short of its closing brackets. */
bool json_records_are_open(const struct json_records *records);
