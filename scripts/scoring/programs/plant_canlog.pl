# A logger stores blocks of CAN frames, and rotates its file every 3 s.
# Fault: it waits for gzip at each rotation, while the bus backs up behind it.
use strict;
use warnings;
use Time::HiRes qw(time sleep);

my ($role, $mode) = @ARGV;
$0 = $role;
$| = 1;

if ($role eq "can-dump") {
    my @frames = map { sprintf "can0 %03X#%016b", rand 8, rand 65536 } 1 .. 5000;
    for (my $due = time;; $due += 0.01) {
        my $wait = $due - time;
        sleep $wait if $wait > 0;
        print join(" ", $due, map { $frames[rand @frames] } 1 .. 200), "\n";
    }
}

open my $log, ">", "can.log" or die $!;
while (my $block = <STDIN>) {
    print $log $block;
    printf "%d %.1f\n", $., (time - (split " ", $block, 2)[0]) * 1000;
    next if $. % 300;
    close $log;
    rename "can.log", "can.log.1";
    system "gzip", "-7f", "can.log.1" if $mode eq "faulty";
    open $log, ">", "can.log" or die $!;
}
