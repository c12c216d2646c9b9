#include "source/openpilot/catalog.h"

#include "base/text.h"

const struct service_type catalog[] = {
    /* The six that every capture lists, in its order. */
    {TAG_UI_DEBUG, "uiDebug", 0, .checks = CHECK_NONE, .strides = {1}, .publisher = "ui",
     .ignores_validity = true, .always_captured = true},
    {TAG_MANAGER_STATE, "managerState", 2, .checks = CHECK_STEADY, .strides = {1},
     .publisher = "manager", .runs_parked = true, .always_captured = true},
    {TAG_DEVICE_STATE, "deviceState", 2, .checks = CHECK_STEADY, .strides = {1},
     .publisher = "hardwared", .runs_parked = true, .always_captured = true},
    {TAG_MODEL, "modelV2", 20, .checks = CHECK_STEADY, .strides = {40},
     .stand_in = "cameraOdometry", .publisher = "modeld", .always_captured = true},
    {TAG_CONTROLS_STATE, "controlsState", 100, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "controlsd", .always_captured = true},
    {TAG_SELFDRIVE_STATE, "selfdriveState", 100, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "selfdrived", .always_captured = true, .loop_limit_ms = 11.1},

    /* Driving. */
    {4, "can", 100, .checks = CHECK_STEADY, .strides = {2053, 1223}, .stand_in = "pandaStates",
     .publisher = "pandad"},
    /* Held to nothing until it is due: see read_sendcan. */
    {TAG_SENDCAN, "sendcan", 100, .checks = CHECK_NONE, .strides = {139},
     .also_waits_for = "carControl", .publisher = "card"},
    {21, "carState", 100, .checks = CHECK_STEADY, .strides = {10}, .publisher = "card"},
    {22, "carControl", 100, .checks = CHECK_STEADY, .strides = {10}, .publisher = "controlsd"},
    {125, "carOutput", 100, .checks = CHECK_STEADY, .strides = {10}, .publisher = "card"},
    {96, "accelerometer", 104, .checks = CHECK_STEADY, .strides = {104}, .publisher = "sensord"},
    {97, "gyroscope", 104, .checks = CHECK_STEADY, .strides = {104}, .publisher = "sensord"},
    {TAG_MODEL_SUMMARY, "drivingModelData", 20, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "modeld"},
    {TAG_ODOMETRY, "cameraOdometry", 20, .checks = CHECK_STEADY, .strides = {10, 5},
     .publisher = "modeld"},
    {TAG_PLAN, "longitudinalPlan", 20, .checks = CHECK_STEADY, .strides = {10, 5},
     .publisher = "plannerd"},
    {63, "lateralPlan", 20, .checks = CHECK_STEADY, .strides = {5}, .publisher = "plannerd"},
    {130, "driverAssistance", 20, .checks = CHECK_STEADY, .strides = {20}, .publisher = "plannerd"},
    {12, "radarState", 20, .checks = CHECK_STEADY, .strides = {5}, .publisher = "radard"},
    {TAG_DRIVER_MODEL, "driverStateV2", 20, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "dmonitoringmodeld"},
    {149, "driverMonitoringState", 20, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "dmonitoringd"},
    {69, "driverMonitoringState", 20, .checks = CHECK_STEADY, .strides = {10},
     .publisher = "dmonitoringd"},
    {127, "livePose", 20, .checks = CHECK_STEADY, .strides = {4}, .publisher = "locationd",
     .other_name = "deviceMotion"},
    {70, "liveLocationKalman", 20, .checks = CHECK_STEADY, .strides = {5},
     .publisher = "locationd"},
    {60, "liveParameters", 20, .checks = CHECK_STEADY, .strides = {5}, .publisher = "paramsd",
     .other_name = "vehicleParameters"},
    {18, "liveCalibration", 4, .checks = CHECK_STEADY, .strides = {4}, .publisher = "calibrationd",
     .other_name = "extrinsicsCalibration"},
    {92, "liveTorqueParameters", 4, .checks = CHECK_STEADY, .strides = {1}, .publisher = "torqued",
     .other_name = "lateralTorqueParameters"},
    {144, "liveDelay", 4, .checks = CHECK_STEADY, .strides = {1}, .publisher = "lagd",
     .other_name = "lateralDelay"},
    {78, "peripheralState", 2, .checks = CHECK_STEADY, .strides = {1}, .publisher = "pandad"},
    {TAG_ROAD_CAMERA, "roadCameraState", 20, .checks = CHECK_STEADY, .strides = {20},
     .publisher = "camerad", .other_name = "narrowRoadCameraState"},
    {TAG_DRIVER_CAMERA, "driverCameraState", 20, .checks = CHECK_STEADY, .strides = {20},
     .publisher = "camerad", .other_name = "cabinCameraState"},
    {TAG_WIDE_CAMERA, "wideRoadCameraState", 20, .checks = CHECK_STEADY, .strides = {20},
     .publisher = "camerad"},
    {14, "roadEncodeIdx", 20, .checks = CHECK_STEADY, .publisher = "encoderd", .strides = {1},
     .other_name = "narrowRoadEncodeIdx"},
    {74, "driverEncodeIdx", 20, .checks = CHECK_STEADY, .publisher = "encoderd", .strides = {1},
     .other_name = "cabinEncodeIdx"},
    {75, "wideRoadEncodeIdx", 20, .checks = CHECK_STEADY, .publisher = "encoderd", .strides = {1}},
    {88, "qRoadEncodeIdx", 20, .checks = CHECK_STEADY, .publisher = "encoderd",
     .other_name = "qNarrowRoadEncodeIdx"},
    {84, "roadEncodeData", 20, .checks = CHECK_STEADY, .publisher = "encoderd"},
    {85, "driverEncodeData", 20, .checks = CHECK_STEADY, .publisher = "encoderd"},
    {86, "wideRoadEncodeData", 20, .checks = CHECK_STEADY, .publisher = "encoderd"},
    {87, "qRoadEncodeData", 20, .checks = CHECK_STEADY, .publisher = "encoderd"},

    /* Their rates depend on the car or on the release, or they also send on a change. */
    {79, "pandaStates", 10, .checks = CHECK_ALIVE, .is_steady_once_seen = true, .strides = {1},
     .publisher = "pandad"},
    {129, "liveTracks", 20, .checks = CHECK_ALIVE, .publisher = "card",
     .other_name = "radarTracks"},
    {15, "liveTracks", 20, .checks = CHECK_ALIVE, .publisher = "radard"},
    {TAG_EVENTS, "onroadEvents", 1, .checks = CHECK_ALIVE, .strides = {1},
     .publisher = "selfdrived"},
    {TAG_OLD_EVENTS, "onroadEvents", 1, .checks = CHECK_ALIVE, .strides = {1},
     .publisher = "controlsd"},

    /* The system drives without these, and many come and go with a signal or a setting. */
    {145, "rawAudioData", 20, .checks = CHECK_NONE, .publisher = "micd"},
    {101, "soundPressure", 10, .checks = CHECK_NONE, .strides = {10}, .publisher = "micd",
     .other_name = "microphone"},
    {38, "ubloxRaw", 20, .checks = CHECK_NONE, .publisher = "pigeond"},
    {33, "ubloxGnss", 10, .checks = CHECK_NONE, .publisher = "ubloxd"},
    {47, "gpsLocationExternal", 10, .checks = CHECK_NONE, .strides = {10}, .publisher = "ubloxd"},
    {30, "qcomGnss", 2, .checks = CHECK_NONE, .publisher = "qcomgpsd"},
    {20, "gpsLocation", 1, .checks = CHECK_NONE, .strides = {1}, .publisher = "qcomgpsd"},
    {95, "temperatureSensor", 2, .checks = CHECK_NONE, .strides = {200}, .publisher = "sensord"},
    {TAG_PROC_LOG, "procLog", 0.5, .checks = CHECK_NONE, .strides = {15}, .publisher = "proclogd"},
    {TAG_CLOCKS, "clocks", 0.1, .checks = CHECK_NONE, .strides = {1}},
    {67, "carParams", 0.02, .checks = CHECK_NONE, .strides = {1}},
    {65, "thumbnail", 1 / 60.0, .checks = CHECK_NONE, .strides = {1}},
    {17, "logMessage", 0, .checks = CHECK_NONE, .publisher = "logmessaged"},
    {TAG_ERROR_LOG, "errorLogMessage", 0, .checks = CHECK_NONE, .strides = {1},
     .publisher = "logmessaged"},
    {TAG_SYSTEM_LOG, "androidLog", 0, .checks = CHECK_NONE, .other_name = "operatingSystemLog"},
    {133, "touch", 0, .checks = CHECK_NONE, .strides = {1}},
    {93, "magnetometer", 25, .checks = CHECK_NONE, .strides = {25}, .publisher = "sensord"},
    {94, "lightSensor", 100, .checks = CHECK_NONE, .strides = {100}, .publisher = "sensord"},
    {104, "uiPlan", 20, .checks = CHECK_NONE, .strides = {40}, .publisher = "plannerd"},
    {102, "navModel", 2, .checks = CHECK_NONE, .strides = {4}, .publisher = "navmodeld"},
    {103, "mapRenderState", 2, .checks = CHECK_NONE, .strides = {1}, .publisher = "mapsd"},
    {82, "navThumbnail", 0, .checks = CHECK_NONE},
    {89, "gnssMeasurements", 10, .checks = CHECK_NONE, .strides = {10}},
    {131, "alertDebug", 0, .checks = CHECK_NONE},
    {146, "bookmarkButton", 0, .checks = CHECK_NONE, .strides = {1}},
    {147, "audioFeedback", 0, .checks = CHECK_NONE, .strides = {1}},
    {91, "userBookmark", 0, .checks = CHECK_NONE, .strides = {1}},
    {77, "uploaderState", 0, .checks = CHECK_NONE, .strides = {1}},
    {80, "navInstruction", 0, .checks = CHECK_NONE},
    {81, "navRoute", 0, .checks = CHECK_NONE},
};

const size_t catalog_size = COUNT_OF(catalog);

const struct service_type *catalog_by_tag(unsigned tag)
{
    for (size_t i = 0; i < catalog_size; i++)
        if (catalog[i].tag == tag)
            return &catalog[i];
    return NULL;
}

const struct service_type *catalog_by_name(const char *name)
{
    for (size_t i = 0; i < catalog_size; i++)
        if (text_equal(catalog[i].name, name) || text_equal(catalog[i].other_name, name))
            return &catalog[i];
    return NULL;
}

int catalog_importance(const struct service_type *type)
{
    static const char *const driving_chain[] = {
        "roadCameraState", "modelV2", "longitudinalPlan", "controlsState",
        "carControl",      "sendcan", "carState",         "selfdriveState",
        "radarState",      "can",     "livePose",         NULL};
    const int place = text_index(driving_chain, type->name);

    return place < 0 ? (int)type->checks : CHECK_STEADY + (int)COUNT_OF(driving_chain) - place;
}
