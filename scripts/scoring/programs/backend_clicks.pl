# click-source writes 80 short lines a second into a pipe; geo-tagger looks each one up.
# Faulty: a look-up takes a little longer than the time between two lines.
use strict;
use warnings;
use Time::HiRes qw(time sleep);

my ($role, $mode) = @ARGV;
$0 = $role;
$| = 1;
if ($role eq 'click-source') {
    my $start = time;
    for (my $click = 1;; $click++) {
        my $due = $start + $click / 80;
        my $left = $due - time;
        sleep $left if $left > 0;
        print "$click $due /shop/item/", $click % 97, "\n";
    }
}
while (my $line = <STDIN>) {
    my ($click, $due) = split ' ', $line;
    sleep($mode eq 'faulty' ? 0.0132 : 0.006);
    printf "%d %.1f\n", $click, (time - $due) * 1000;
}
