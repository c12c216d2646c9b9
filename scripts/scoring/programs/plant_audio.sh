#!/bin/bash
# Audio is split between a recorder and a level meter.
# Fault: the meter opens the FIFO of a display that is not running, and tee blocks behind it.
# shellcheck disable=SC2016
mkfifo levels display

perl -e '
    $0 = "level-meter";
    while (read STDIN, $period, 3840) {
        $level = unpack "%32S*", $period;
        open $display, ">", "display" if ++$n == 160 && $ARGV[0] eq "faulty";
    }' "$1" < levels &

perl -MTime::HiRes=time,sleep -e '
    $0 = "mic-capture";
    $| = 1;
    for ($due = time;; $due += 0.02) {
        $wait = $due - time;
        sleep $wait if $wait > 0;
        print pack "d x3832", $due;
    }' | tee levels | perl -MTime::HiRes=time -e '
    $0 = "recorder";
    $| = 1;
    open $take, ">", "take.raw" or die $!;
    while (read STDIN, $period, 3840) {
        print $take $period;
        printf "%d %.1f\n", $n++, (time - unpack "d", $period) * 1000;
    }'
