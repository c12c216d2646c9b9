#include "output/columns/columns.h"

#define ROW struct subscriber_row
static const struct column subscriber_columns[] = {
    {COLUMN("pid", "PID", INT, pid, 7, 0, "the subscribing process"), .identity = true},
    {COLUMN("name", "SUBSCRIBER", TEXT, name, 15, 0, "its name"), .widest = 24},
    {COLUMN("backlogPercent", "BACKLOG%", FIXED, backlog_percent, 8, 0,
            "share of the ring that it has not read"),
     .decimals = 1},
    {COLUMN("overrun", "OVERRUN", FLAG, overrun, 7, 1, "it was lapped, and lost messages")},
};

const struct table subscriber_table = {TABLE("subscribers", "Subscribers", subscriber_columns)};
#undef ROW

#define ROW struct reading_row
static const struct column reading_columns[] = {
    {COLUMN("name", "REPORTED", TEXT, name, 16, 0, "a metric or a state"), .widest = 32,
     .identity = true},
    {COLUMN("value", "VALUE", NUMBER, value, 7, 0, "the metric in the newest message")},
    {COLUMN("label", "STATE", TEXT, label, 8, 0, "the state in the newest message"), .widest = 16},
};

static const struct table reading_table = {TABLE("readings", "Reported", reading_columns)};
#undef ROW

#define ROW struct service_row
static const struct column service_columns[] = {
    {COLUMN("name", "NAME", TEXT, name, 16, 0, "the service"), .widest = 28, .identity = true},
    {COLUMN("status", "STATE", ENUM, status, 7, 0, "ok, slow, silent, invalid or idle"),
     .names = service_status_names},
    {COLUMN("rateHz", "HZ", FIXED, rate_hz, 5, 0, "messages a second over the window"),
     .decimals = 1, .spark = true},
    {COLUMN("expectedHz", "WANT", NUMBER, expected_hz, 4, 1, "the rate it should have")},
    {COLUMN("ageMs", "AGE ms", FIXED, age_ms, 6, 1, "age of its newest message")},
    {COLUMN("intervalP50Ms", "GAP p50", FIXED, interval_p50_ms, 7, 6,
            "median time between messages, in ms"),
     .decimals = 1},
    {COLUMN("intervalP99Ms", "GAP p99", FIXED, interval_p99_ms, 7, 2, "its 99th percentile"),
     .decimals = 1},
    {COLUMN("intervalMaxMs", "GAP max", FIXED, interval_max_ms, 7, 7, "its maximum"),
     .decimals = 1},
    {COLUMN("messages", "MSGS", FIXED, messages, 6, 8, "messages since pipetop attached")},
    {COLUMN("invalidMessages", "INVALID", FIXED, invalid_messages, 7, 4, "those marked invalid"),
     .counts_mishaps = true},
    {COLUMN("overruns", "OVERRUNS", FIXED, overruns, 8, 9, "times that pipetop itself was lapped"),
     .counts_mishaps = true},
    {COLUMN("bytesPerSecond", "BYTES/s", BYTES, bytes_per_second, 7, 5, "payload a second")},
    {COLUMN("slotsUsed", "SLOTS", INT, slots_used, 5, 5, "reader slots handed out")},
    {COLUMN("slots", "OF", INT, slots, 3, 5, "reader slots in all")},
    {COLUMN("publisher", "PUBLISHER", TEXT, publisher, 9, 3, "the process that writes it"),
     .widest = 18},
    {COLUMN("clockMismatches", "SKEWED", FIXED, clock_mismatches, 6, 10,
            "messages stamped by another clock than pipetop's"),
     .counts_mishaps = true},
    {COLUMN("note", "NOTE", TEXT, note, 8, 10, "a word on what it last reported"), .widest = 14},
    {DATA_COLUMN("importance", INT, importance, "how much the system depends on it; 0 is least")},
    {DATA_COLUMN("pacedBy", TEXTS, pacers, "the services without which it comes late")},
    {DATA_COLUMN("publisherPid", INT, publisher_pid, "its pid")},
    {DATA_COLUMN("keptOneIn", INT, kept_one_in, "a thinned log has one message in this many")},
    {DATA_COLUMN("engagement", TEXT, engagement, "engaged or disengaged, if it says")},
    {DATA_COLUMN("alert", TEXT, alert, "the alert that it has the driver shown")},
    {DATA_COLUMN("subscribers", LIST, subscribers, "who reads it"), .table = &subscriber_table},
    {DATA_COLUMN("readings", LIST, readings, "what it last reported"), .table = &reading_table},
    {DATA_COLUMN("source", TEXT, source, "the bus that carries it"), .identity = true},
};

static int trouble(const void *row)
{
    static const int ranks[] = {
        [SERVICE_IDLE] = -1, [SERVICE_INVALID] = 1, [SERVICE_SLOW] = 2, [SERVICE_SILENT] = 3};

    return ranks[((const ROW *)row)->status];
}

const struct table service_table = {TABLE("services", "Services", service_columns),
                                    .sort_key = "name", .trouble = trouble};
