/* Streams of messages. Samples are timed by the poll that saw them. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/strbuf.h"
#include "model/finding.h"
#include "model/series.h"
#include "model/topology/node.h"

enum {
    SERVICE_SAMPLE_LIMIT = 1 << 17 /* two minutes at 1 kHz */
};

/* A stamp is taken before its message is filled and sent, but not this long before. */
#define STAMP_LEAD_LIMIT (5 * SECOND)

enum service_status {
    SERVICE_OK,
    SERVICE_SLOW,
    SERVICE_SILENT,
    SERVICE_INVALID,
    SERVICE_IDLE, /* quiet, and rightly so */
};

extern const char *const service_status_names[]; /* NULL-terminated */

struct subscriber_row {
    int pid;
    const char *name;
    double backlog_percent; /* of the ring */
    bool overrun;
};

/* The latest value of a metric or of a reported state. */
struct reading_row {
    const char *name;
    double value;
    const char *label;
};

struct service_row {
    const char *name;
    enum service_status status;
    double rate_hz, expected_hz, age_ms;
    double interval_p50_ms, interval_p99_ms, interval_max_ms;
    double messages, invalid_messages, overruns; /* since pipetop attached */
    double clock_mismatches;
    double bytes_per_second;
    int publisher_pid;
    const char *publisher;
    int slots_used, slots;
    int kept_one_in; /* in a thinned recording */
    const char *note;
    const char *engagement, *alert; /* only of the service in which the system states them */
    ARRAY(struct subscriber_row) subscribers;
    ARRAY(struct reading_row) readings;
    const char *source;
    int importance;
    ARRAY(const char *) pacers;
};

struct message {
    nanos received;
    nanos stamp; /* the publisher's, as sent; 0 if it gave none */
    uint32_t bytes;
    bool valid;
    bool resumes; /* the message before it may not have been seen */
};

/* The finding that a metric or a state raises when it goes too high. */
struct alarm {
    enum finding_kind kind;
    const char *what; /* "model execution"; NULL for no alarm */
    const char *unit; /* written straight after a number */
};

/* A number that each message reports: one sample a message, missing ones included. */
struct metric {
    const char *name;
    bool is_duration;          /* in milliseconds, and so also a latency row */
    bool is_field;             /* the user follows it, and pipetop knows nothing of its meaning */
    const char *const *labels; /* of such a field's values, if it is an enum */
    size_t label_count;
    double limit;      /* of any one sample; NaN for none */
    double mean_limit; /* of the last second's samples; NaN for none */
    struct alarm alarm;
    struct series samples;
};

/* A flag or an enum that each message reports: one sample a message, an index into `labels`. */
struct reported_state {
    const char *name;
    const char *const *labels;
    size_t label_count;
    size_t first_alarming; /* this label and those after it raise the alarm */
    struct alarm alarm;
    struct series samples;
};

/* A queue's table of readers. Slots are never given back, and one too many evicts them all. */
struct reader_slots {
    int used, total;       /* -1 without a queue */
    int usual;             /* those in use once the system's own daemons had subscribed */
    int abandoned;         /* those whose process has ended */
    nanos settles_at;      /* until then `usual` follows `used` */
    nanos grew_at;         /* when `used` first passed `usual` */
    nanos evicted_at;      /* LONG_AGO for never */
    char *evicted_holders; /* see service_add_holders */
};

/* What a service is held to. A rate that the user expects makes it CHECK_STEADY. */
enum health_checks {
    CHECK_NONE,
    CHECK_ALIVE,  /* to be neither silent nor invalid */
    CHECK_STEADY, /* and to keep to its rate */
};

struct service {
    const char *name; /* its link's */
    struct bus *bus;
    struct link *link;       /* has its publisher, dead or alive, and its living readers */
    double expected_hz;      /* nominal: 0 on demand, NaN if unknown; see service_expected_hz */
    bool always_captured;    /* a capture lists it even if no message ever came */
    bool present;            /* it has a queue or has sent something; only then does it get a row */
    struct ring messages;    /* of struct message; the last of a `received` is that poll's newest */
    struct series intervals; /* between stamps, in milliseconds */
    ARRAY(struct metric) metrics;
    ARRAY(struct reported_state) states;

    /* What the source knows of it. */
    enum health_checks checks;
    int importance; /* higher is shown first; 0 for the least */
    bool runs_parked;
    bool ignores_validity;  /* its publisher never sets the flag */
    double loop_limit_ms;   /* of its mean interval over a second; 0 for none */
    const char *note;       /* a word on what it last reported */
    const char *engagement; /* whether the system is in control, if this service says; static */
    char *alert;            /* what it has the user shown; or NULL */
    struct reader_slots slots;
    bool has_listed_publisher; /* by the manager, though perhaps with no pid of this machine */
    bool knows_pacers;         /* without this, it may wait for anything that its publisher reads */
    ARRAY(const struct service *) pacers; /* the inputs without which it comes late or not at all */
    unsigned stride; /* a thinned bus keeps one message in this many; 0 while that is unknown */

    /* The system's own word on it: to NEVER while that stands; 0 to 0 for none. */
    struct period declared_dead;
    bool declared_off_rate;

    /* What follows is kept by model/topology/service_intake.h, on the model's clock. */
    uint64_t message_count, invalid_count, overruns, clock_mismatches;
    nanos watched_since;        /* nothing has been missed since */
    bool has_published;         /* perhaps only before pipetop attached */
    nanos last_sent_at;         /* when the newest message was; LONG_AGO if that is unknown */
    nanos quiet_since;          /* the same, but no earlier than it can have been published */
    nanos stamp_offset;         /* added to a stamp, gives the model's time */
    bool foreign_clock;         /* so that offset is an estimate */
    bool unbroken;              /* the next message will be the one after the newest */
    uint32_t run;               /* intervals since the last silence or loss */
    struct period last_gap;     /* between two messages; to NEVER while it lasts; 0 to 0 for none */
    nanos gap_closed;           /* the poll that saw it end */
    struct period last_invalid; /* the latest run of invalid messages, in the same way */
    nanos invalid_closed;
    bool has_frame_id;
    uint32_t frame_id;
    struct series skips; /* frames left out, one sample for each jump */
};

struct model;

/* The user's expectation, or else the nominal rate. */
double service_expected_hz(const struct model *model, const struct service *service);
/* One message in this many is seen; 0 if that is unknown. */
unsigned service_stride(const struct service *service);
/* The expected rate of the messages that are seen; NaN if that is unknown. */
double service_seen_hz(const struct model *model, const struct service *service);
/* By how much the messages that were left out can blur a time; 0 if none were. */
nanos service_blur(const struct model *model, const struct service *service);
/* Whether a lack of the input, which its publisher reads, makes it late. */
bool service_waits_for(const struct service *service, const struct service *input);
/* What it is held to at present: nothing while it is rightly off, or the system starts. */
enum health_checks service_health_checks(const struct model *model, const struct service *service);
/* How long it must be quiet to be silent, and to have a long gap. NEVER without a rate. */
nanos service_silence_limit(const struct model *model, const struct service *service);
nanos service_gap_limit(const struct model *model, const struct service *service);

/* How long it is known to have been quiet. */
nanos service_quiet_time(const struct model *model, const struct service *service);
/* When a message was sent, as nearly as is known, on the model's clock. */
nanos service_sent_time(const struct service *service, const struct message *message);

/* By the publisher's stamps where they can tell, since polls see messages in batches. */
static inline nanos message_spacing(const struct message *earlier, const struct message *later)
{
    return earlier->stamp > 0 && later->stamp > earlier->stamp
               ? later->stamp - earlier->stamp
               : later->received - earlier->received;
}

/* 0 if it is unknown. */
static inline int service_publisher_pid(const struct service *service)
{
    return service->link->writers.count ? service->link->writers.items[0].node->pid : 0;
}

/* Says who holds its reader slots, those with the most first. */
void service_add_holders(struct strbuf *text, const struct service *service);

/* For bus_add_service. */
struct service *service_create(struct bus *bus, struct link *link, nanos now);
/* Removes its metrics and states. */
void service_drop_reports(struct service *service);
void service_free(struct service *service);
