# Thermocouple readings are linearised on their way to an oven's alarm.
# Fault: the middle stage leaves its output buffered, so readings arrive in late lumps.
use strict;
use warnings;
use Time::HiRes qw(time sleep);

my ($role, $mode) = (@ARGV, "healthy");
$0 = $role;
$| = $mode ne "faulty";

if ($role eq "thermocouple") {
    for (my $due = time;; $due += 0.02) {
        my $wait = $due - time;
        sleep $wait if $wait > 0;
        print join(" ", $due, map { 8000 + int rand 50 } 1 .. 10), "\n";
    }
} elsif ($role eq "linearise") {
    while (<STDIN>) {
        my ($taken, @microvolts) = split;
        print join(" ", $taken, map { sprintf "%.2f", $_ / 41 } @microvolts), "\n";
    }
} else {
    while (<STDIN>) {
        my ($taken, @degrees) = split;
        warn "too hot\n" if grep { $_ > 250 } @degrees;
        printf "%d %.1f\n", $., (time - $taken) * 1000;
    }
}
