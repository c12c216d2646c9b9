#include "output/frame/released_columns.h"

#include "base/alloc.h"

const struct released_columns released_columns[] = {
    {"system", "uptimeSeconds,cpuPercent,load1,load5,load15,memoryTotalMiB,memoryAvailableMiB,"
               "memoryPercent,swapUsedMiB,dirtyMiB,cpuPressurePercent,memoryPressurePercent,"
               "ioPressurePercent,temperatureC,diskLatencyMs,topWriter,topWriterBytesPerSecond,"
               "endToEndMs,selfCpuPercent,selfRssMiB,wakeDelayMs,missedPolls"},
    {"sources", "name,type,status,roundTripMs,detail,worstFinding"},
    {"findings", "since,until,kind,subject,source,pid,cause,text"},
    {"events", "kind,subject,count,text"},
    {"services",
     "name,status,rateHz,expectedHz,ageMs,intervalP50Ms,intervalP99Ms,intervalMaxMs,messages,"
     "invalidMessages,overruns,bytesPerSecond,slotsUsed,slots,publisher,clockMismatches,note,"
     "publisherPid"},
    {"stages",
     "name,source,state,cpuUserPercent,cpuSystemPercent,inputFull,inputFrames,dropsPerSecond"},
    {"trackers", "stage,source,name,current,unit,avg,std,min,max,p50,p95,p99,sampledAt"},
    {"buffers", "name,source,type,fullFrames,frames,ageMs,snapshot,producers,consumers"},
    {"hops",
     "name,meanMs,p50Ms,p95Ms,p99Ms,maxMs,totalMeanMs,totalP50Ms,totalP95Ms,totalP99Ms,lost,"
     "negative,clockMismatches,estimate,sharePercent"},
    {"latencies",
     "name,source,count,minMs,meanMs,stdMs,p50Ms,p90Ms,p95Ms,p99Ms,maxMs,ageMs,estimate"},
    {"processes",
     "pid,name,user,state,cpuPercent,waitPercent,rssMiB,threads,core,command,parentPid,"
     "startSeconds,awaited,watched"},
};

const size_t released_columns_count = COUNT_OF(released_columns);
