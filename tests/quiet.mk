# The test_quiet_* programs need the machine to themselves, so each waits for all the other tests
# that were asked for. This is GNU make, which automake would not pass on.
quiet_logs := $(filter tests/system/test_quiet_%,$(TEST_LOGS))
earlier_logs := $(filter-out $(quiet_logs),$(TEST_LOGS))
$(foreach log,$(quiet_logs),$(eval $(log): | $(earlier_logs))$(eval earlier_logs += $(log)))
