#!/bin/bash
# A maintenance job made of short commands: other_reindex.sh JOBS PAUSE
head -c 1500000 /dev/urandom > chunk
while ((SECONDS < 20)); do
    for ((job = 0; job < $1; job++)); do
        gzip -1 < chunk > /dev/null &
    done
    wait
    [[ $2 == 0 ]] || sleep "$2"
done
