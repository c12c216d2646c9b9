#!/bin/bash
# Healthy: packs and checksums a log segment of any size, at uneven intervals.

for ((segment = 1; ; segment++)); do
    began=${EPOCHREALTIME/[.,]/}
    seq $((500 + RANDOM % 20000)) | gzip -1 > segment.gz
    sha256sum segment.gz > segment.sum
    echo "$segment $(((${EPOCHREALTIME/[.,]/} - began) / 1000))"
    sleep "0.$((2 + RANDOM % 7))"
done
