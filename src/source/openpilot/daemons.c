#include "source/openpilot/daemons.h"

#include <stddef.h>

#define READS(...) ((const char *const[]){__VA_ARGS__, NULL})

const struct daemon_type daemon_types[] = {
    {"modeld", READS("roadCameraState", "wideRoadCameraState")},
    {"dmonitoringmodeld", READS("driverCameraState")},
    {"card", READS("can", "carControl", "pandaStates", "onroadEvents")},
    {"radard", READS("modelV2", "carState", "liveTracks")},
    {"plannerd", READS("modelV2", "radarState", "carState", "controlsState", "selfdriveState",
                       "carControl", "liveParameters")},
    {"controlsd", READS("carState", "selfdriveState", "longitudinalPlan", "lateralPlan", "modelV2",
                        "liveParameters", "liveTorqueParameters", "liveCalibration", "livePose",
                        "driverMonitoringState")},
    {"selfdrived",
     READS("carState", "modelV2", "radarState", "longitudinalPlan", "controlsState", "carControl",
           "liveCalibration", "livePose", "liveParameters", "driverMonitoringState")},
    {"calibrationd", READS("cameraOdometry", "carState")},
    {"locationd",
     READS("cameraOdometry", "carState", "liveCalibration", "accelerometer", "gyroscope")},
    {"paramsd", READS("livePose", "carState", "liveCalibration")},
    {"torqued", READS("livePose", "carState", "carControl", "carOutput", "liveCalibration")},
    {"lagd", READS("livePose", "carState", "controlsState", "carControl", "liveCalibration")},
    {"dmonitoringd",
     READS("driverStateV2", "modelV2", "carState", "liveCalibration", "selfdriveState")},
    {NULL},
};
