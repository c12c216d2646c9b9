/* What pipetop says to a Tracy client, and the client's first answer. */
#include "base/bytes.h"
#include "wire/tracy/tracy.h"

enum {
    /* From the pid in the welcome. */
    FLAGS_AT = 16,
    PROGRAM_AT = 34,
    WELCOME_END = PROGRAM_AT + TRACY_PROGRAM_NAME_SIZE + 1024,

    FLAG_ON_DEMAND = 1,
    ON_DEMAND_BYTES = 16,
    LONGEST_TICK = 1000 * 1000 * 1000,
};

static void add_number(struct strbuf *out, uint64_t value, size_t bytes)
{
    value = htole64(value);
    strbuf_add(out, &value, bytes);
}

void tracy_write_hello(const struct tracy_version *version, struct strbuf *out)
{
    strbuf_add_text(out, "TracyPrf");
    add_number(out, version->protocol, 4);
}

void tracy_write_query(enum tracy_query query, uint64_t address, struct strbuf *out)
{
    add_number(out, query, 1);
    add_number(out, address, 8);
    add_number(out, 0, 4);
}

static enum tracy_reply read_welcome(const struct tracy_version *version, const uint8_t *bytes,
                                     size_t length, struct tracy_welcome *welcome)
{
    const size_t end = version->pid_at + (size_t)WELCOME_END;

    if (length < end)
        return TRACY_REPLY_SHORT;

    const uint8_t *pid = bytes + version->pid_at;
    const bool on_demand = pid[FLAGS_AT] & FLAG_ON_DEMAND;
    if (on_demand && length < end + ON_DEMAND_BYTES)
        return TRACY_REPLY_SHORT;
    *welcome = (struct tracy_welcome){
        .bytes = 1 + end + (on_demand ? ON_DEMAND_BYTES : 0),
        .tick = load_f64(bytes),
        .first_tick = load_u64(bytes + 8),
        .pid = load_u64(pid),
        .on_demand = on_demand,
        .earlier_frames = on_demand ? load_u64(bytes + end) : 0,
    };
    memcpy(welcome->program, pid + PROGRAM_AT, sizeof welcome->program - 1);
    return welcome->tick > 0 && welcome->tick <= LONGEST_TICK ? TRACY_REPLY_WELCOME
                                                              : TRACY_REPLY_NONSENSE;
}

enum tracy_reply tracy_read_reply(const struct tracy_version *version, const uint8_t *bytes,
                                  size_t length, struct tracy_welcome *welcome)
{
    if (length == 0)
        return TRACY_REPLY_SHORT;
    switch (bytes[0]) {
    case 1:
        return read_welcome(version, bytes + 1, length - 1, welcome);
    case 2:
        return length == 1 ? TRACY_REPLY_OTHER_VERSION : TRACY_REPLY_NONSENSE;
    case 3:
        return length == 1 ? TRACY_REPLY_USED_UP : TRACY_REPLY_NONSENSE;
    default:
        return TRACY_REPLY_NONSENSE;
    }
}
