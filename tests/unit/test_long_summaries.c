/* What lets a capture cover more than one model holds, and more than one process. */
#include "../support/support.h"

#include "model/capture/family.h"
#include "model/distribution.h"

static void a_sketch_is_within_its_stated_error_of_the_exact_figures(void **state)
{
    struct tally exact = {0}, bounded = {.exact_limit = 100};
    uint64_t seed = 7;

    (void)state;
    for (int i = 0; i < 50000; i++) {
        seed = seed * UINT64_C(6364136223846793005) + 1;
        const double value = exp((double)(seed >> 40) / (1 << 21)) - 3;

        tally_add(&exact, value);
        tally_add(&bounded, value);
    }
    tally_add(&bounded, missing(MISSING_BASELINE));
    assert_int_equal(bounded.values.count, 0);

    const struct distribution truth = tally_finish(&exact), got = tally_finish(&bounded);
    assert_true(got.estimate && !truth.estimate);
    assert_int_equal(got.count, 50000);
    assert_int_equal(got.missing[MISSING_BASELINE], 1);
    assert_true(got.min == truth.min && got.max == truth.max && got.min < 0);
    assert_close(got.mean, truth.mean, 1e-6);
    assert_close(got.std, truth.std, 1e-6);
    assert_close(got.p50, truth.p50, truth.p50 * 0.0005);
    assert_close(got.p99, truth.p99, truth.p99 * 0.0005);
}

static void a_sketch_takes_any_finite_value(void **state)
{
    static const double values[] = {-1e300, -0.0, 0, 5e-324, 7, 7, 7, 7, 7, 1e300};
    struct tally tally = {.exact_limit = 2};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        tally_add(&tally, values[i]);
    assert_close(tally_finish(&tally).p50, 7, 0);
}

/* With `child.pid` 0 for a family without one. */
static double read_at(struct family *family, double seconds, struct descendant child, double reaped)
{
    descendant_list members = {0};

    if (child.pid > 0)
        *array_push(&members) = child;
    return family_update(family, members, reaped, from_seconds(seconds)).cpu_percent;
}

static void a_child_is_counted_once_though_its_time_passes_to_its_parent(void **state)
{
    struct family family = {0};

    (void)state;
    assert_true(isnan(read_at(&family, 100, (struct descendant){7, SECOND, 50}, 3)));
    assert_close(read_at(&family, 102, (struct descendant){7, SECOND, 50.5}, 3), 25, 1e-4);
    assert_close(read_at(&family, 104, (struct descendant){0}, 3), 0, 1e-4); /* not yet reaped */
    assert_close(read_at(&family, 106, (struct descendant){0}, 53.7), 10, 1e-4);
    /* One that came and went between two readings. */
    assert_close(read_at(&family, 108, (struct descendant){0}, 54.7), 50, 1e-4);
    family_free(&family);
}

static void time_that_is_found_late_counts_without_a_spike(void **state)
{
    const struct descendant old = {8, SECOND, 900}, young = {7, 100 * SECOND, 0.5};
    struct family family = {0};
    double seconds = 0;

    (void)state;
    read_at(&family, 100, (struct descendant){0}, 0);
    assert_close(read_at(&family, 100.5, old, 0), 0, 0);
    for (int poll = 1; poll <= 20; poll++) {
        const double percent = read_at(&family, 100.5 + poll * 0.05, young, 0);

        assert_true(percent <= 100.001);
        seconds += percent / 100 * 0.05;
    }
    assert_close(seconds, 0.5, 1e-4);
    family_free(&family);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sketch_is_within_its_stated_error_of_the_exact_figures),
        cmocka_unit_test(a_sketch_takes_any_finite_value),
        cmocka_unit_test(a_child_is_counted_once_though_its_time_passes_to_its_parent),
        cmocka_unit_test(time_that_is_found_late_counts_without_a_spike),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
