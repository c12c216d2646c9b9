#include "model/capture/format1.h"

#include "base/text.h"

const struct format1 format1 = {
    .services =
        {
            {"uiDebug",
             {{"reportedFrameIntervalMs", "p95",
               "the time from one frame of the UI to the next, on the UI's word"},
              {"reportedPrePresentWallMs", "p95",
               "the wall time, not CPU time, that the UI says it spent on a frame before showing "
               "it"}},
             .never_valid = true},
            {"managerState"},
            {"deviceState",
             {{"reportedMemoryUsagePercent", "max"},
              {"reportedGpuUsagePercent"},
              {"reportedMaxTemperatureC", "max"},
              {"reportedPowerDrawW"},
              {"reportedCpuUsageMeanPercent"},
              {"reportedCpuUsageMaxPercent"}},
             {"deviceType", "started", "thermalStatus"}},
            {"modelV2",
             {{"reportedModelExecutionMs", "p95",
               "the time that the model says one run took; nothing before or after the model is in "
               "it"},
              {"reportedFrameDropPercent", "max"}},
             {"big"}},
            {"controlsState"},
            {"selfdriveState", .circumstances = {"active"}},
        },
    .hashed_sources = {"openpilot/cereal/log.capnp", "openpilot/cereal/services.py",
                       "openpilot/selfdrive/ui/ui.py", "openpilot/system/ui/lib/application.py",
                       "openpilot/selfdrive/modeld/modeld.py"},
    .noted_variables = {"UI_FRAME_TIMING", "SIMULATION", "SCALE", "ZMQ", "MSGQ_PREFIX"},
};

const struct format1_service *format1_service(const char *name)
{
    for (const struct format1_service *service = format1.services; service->name; service++)
        if (text_equal(service->name, name))
            return service;
    return NULL;
}

const struct format1_metric *format1_metric(const char *service, const char *name)
{
    const struct format1_service *owner = format1_service(service);

    for (const struct format1_metric *metric = owner ? owner->metrics : NULL;
         metric && metric->name; metric++)
        if (text_equal(metric->name, name))
            return metric;
    return NULL;
}
