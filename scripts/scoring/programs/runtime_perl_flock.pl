# A writer appends to a spool under flock. Faulty: the archiver keeps the lock as it uploads.
use strict;
use warnings;
use Fcntl qw(:flock);
use Time::HiRes qw(sleep time);

my $faulty = $ARGV[0] eq 'faulty';
my $child = fork // die "fork: $!";
$0 = $child ? 'spool-writer' : 'archiver';
$| = 1;
open my $spool, '>>', 'spool' or die "spool: $!";
while ($child) {
    sleep 0.025;
    my $start = time;
    flock $spool, LOCK_EX;
    syswrite $spool, "$start\n";
    flock $spool, LOCK_UN;
    printf "entry %d\n", (time - $start) * 1000;
}
while (1) {
    sleep 0.6;
    flock $spool, LOCK_EX;
    truncate $spool, 0;
    sleep 0.5 if $faulty;
    flock $spool, LOCK_UN;
    sleep 0.5 unless $faulty;
}
