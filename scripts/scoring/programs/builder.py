#!/usr/bin/python3
"""Runs a noisy child and reads its stdout; with `forget`, never reads its stderr."""
import subprocess
import sys

NOISY = '$| = 1; while (<STDIN>) { print; print STDERR "warning: $_" x 20 }'
errors = subprocess.PIPE if sys.argv[1] == "forget" else subprocess.STDOUT
child = subprocess.Popen(["perl", "-e", NOISY], stdout=subprocess.PIPE, stderr=errors)
assert child.stdout
for line in child.stdout:
    sys.stdout.buffer.write(line)
