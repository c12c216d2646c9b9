#!/bin/bash
# Feeds 40 readings a second to a decoder, and starts that again a second after it fails.
# Faulty: from the 120th on, every 80th reading is malformed and ends the decoder.

feed() {
    perl -MTime::HiRes=time,sleep -e '
        $0 = "feed"; $| = 1;
        for ($n = 1;; $n++) {
            $divisor = $ARGV[0] eq "faulty" && $n >= 120 && $n % 80 == 40 ? 0 : 4;
            printf "%8d %18.4f %d\n", $n, time, $divisor;
            sleep 0.025;
        }' "$1"
}

decode() {
    perl -MTime::HiRes=time -e '
        $0 = "decoder"; $| = 1;
        while (sysread STDIN, $record, 30) {
            ($n, $made, $divisor) = split " ", $record;
            printf "%d %.1f %.2f\n", $n, (time - $made) * 1000, $n / $divisor;
        }'
}

feed "$1" | until decode; do
    sleep 1
done
