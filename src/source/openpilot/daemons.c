#include "source/openpilot/daemons.h"

#include "base/text.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define NONE ((const char *const[]){NULL})

#define ALWAYS (ERA_CONTROLSD | ERA_CARD | ERA_SELFDRIVED)
#define BEFORE_SELFDRIVED (ERA_CONTROLSD | ERA_CARD)
#define SINCE_CARD (ERA_CARD | ERA_SELFDRIVED)

/* What commIssue is raised for. A release has only some of these. */
#define SUPERVISED                                                                                 \
    "deviceState", "managerState", "pandaStates", "peripheralState", "roadCameraState",            \
        "driverCameraState", "wideRoadCameraState", "modelV2", "radarState", "longitudinalPlan",   \
        "lateralPlan", "driverAssistance", "driverMonitoringState", "liveCalibration", "livePose", \
        "liveLocationKalman", "liveParameters", "liveTorqueParameters", "liveDelay", "carOutput"

const struct daemon_type daemon_types[] = {
    {"pandad", ALWAYS, NONE, NONE},
    {"camerad", ALWAYS, NONE, NONE},
    {"sensord", ALWAYS, NONE, NONE},
    {"hardwared", ALWAYS, LIST("pandaStates"), NONE},
    {"manager", ALWAYS, LIST("deviceState"), NONE},
    {"encoderd", ALWAYS, LIST("roadCameraState", "wideRoadCameraState", "driverCameraState"), NONE},

    {"modeld", ALWAYS,
     LIST("roadCameraState", "wideRoadCameraState", "visionipc_camerad_0", "visionipc_camerad_2"),
     NONE},
    {"dmonitoringmodeld", ALWAYS, LIST("driverCameraState", "visionipc_camerad_1"), NONE},
    {"dmonitoringd", BEFORE_SELFDRIVED, LIST("driverStateV2"),
     LIST("modelV2", "carState", "liveCalibration", "controlsState")},
    {"dmonitoringd", ERA_SELFDRIVED, LIST("driverStateV2"),
     LIST("modelV2", "carState", "liveCalibration", "selfdriveState")},
    {"radard", BEFORE_SELFDRIVED, LIST("can"), LIST("modelV2", "carState")},
    {"radard", ERA_SELFDRIVED, LIST("modelV2"), LIST("carState", "liveTracks")},
    {"plannerd", BEFORE_SELFDRIVED, LIST("modelV2"), LIST("carState", "controlsState")},
    {"plannerd", ERA_SELFDRIVED, LIST("modelV2"),
     LIST("carState", "controlsState", "selfdriveState", "radarState", "carControl",
          "liveParameters")},

    {"card", SINCE_CARD, LIST("can"), LIST("carControl")},
    {"controlsd", ERA_CONTROLSD, LIST("can"), LIST(SUPERVISED)},
    {"controlsd", ERA_CARD, LIST("carState"), LIST(SUPERVISED)},
    {"controlsd", ERA_SELFDRIVED, LIST("selfdriveState"), LIST("carState")},
    {"selfdrived", ERA_SELFDRIVED, LIST("carState"),
     LIST(SUPERVISED, "controlsState", "carControl")},

    {"calibrationd", ALWAYS, LIST("cameraOdometry"), LIST("carState")},
    {"locationd", ALWAYS, LIST("cameraOdometry"),
     LIST("carState", "liveCalibration", "accelerometer", "gyroscope")},
    {"paramsd", BEFORE_SELFDRIVED, LIST("liveLocationKalman", "livePose"), LIST("carState")},
    {"paramsd", ERA_SELFDRIVED, LIST("livePose", "liveLocationKalman"),
     LIST("carState", "liveCalibration")},
    {"torqued", BEFORE_SELFDRIVED, LIST("liveLocationKalman", "livePose"),
     LIST("carState", "carControl", "carOutput")},
    {"torqued", ERA_SELFDRIVED, LIST("livePose", "liveLocationKalman"),
     LIST("carState", "carControl", "carOutput", "liveCalibration", "liveDelay")},
    {"lagd", ALWAYS, LIST("livePose"),
     LIST("carState", "controlsState", "carControl", "liveCalibration")},
    {NULL},
};

static const struct watch *find_listed(const struct watchlist *list, const char *name)
{
    for (size_t i = 0; i < list->watches.count; i++)
        if (list->watches.items[i].origin == WATCH_MANAGER &&
            text_equal(list->watches.items[i].name, name))
            return &list->watches.items[i];
    return NULL;
}

enum era era_of(const struct watchlist *list)
{
    if (find_listed(list, "selfdrived") || !find_listed(list, "controlsd"))
        return ERA_SELFDRIVED;
    return find_listed(list, "card") ? ERA_CARD : ERA_CONTROLSD;
}

const struct daemon_type *daemon_type_of(const char *name, enum era era)
{
    if ((era == ERA_CONTROLSD && text_equal(name, "card")) ||
        (era != ERA_SELFDRIVED && text_equal(name, "selfdrived")))
        name = "controlsd";
    for (const struct daemon_type *type = daemon_types; type->name; type++)
        if (text_equal(type->name, name) && type->eras & era)
            return type;
    return NULL;
}

/* Forks list several, such as classic_modeld and modeld_tinygrad, and run one of them. */
static bool is_driving_model(const char *listed)
{
    return text_starts_with(listed, "modeld") || strstr(listed, "_modeld");
}

static bool does_the_work(const char *listed, const char *name)
{
    return text_equal(listed, name) || (text_equal(name, "modeld") && is_driving_model(listed)) ||
           (text_equal(name, "hardwared") && text_equal(listed, "thermald")) ||
           (text_equal(name, "pandad") && text_equal(listed, "boardd"));
}

/* One that is meant to run comes first, and then the usual name. */
static int fitness(const struct watch *watch, const char *name)
{
    return 2 * (watch->running || watch->should_run) + text_equal(watch->name, name);
}

const struct watch *daemon_find(const struct watchlist *list, const char *name)
{
    const struct watch *best = NULL;

    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->origin == WATCH_MANAGER && does_the_work(watch->name, name) &&
            (!best || fitness(watch, name) > fitness(best, name)))
            best = watch;
    }
    return best;
}
