#include "../support/support.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/map.h"
#include "model/series.h"

static void a_ring_agrees_with_a_plain_counter(void **state)
{
    struct ring ring = RING_OF(nanos, 100);
    uint64_t seed = 1;
    nanos oldest = 0, next = 0;

    (void)state;
    for (int round = 0; round < 5000; round++) {
        if (random_below(&seed, 40) == 0) {
            oldest += (nanos)random_below(&seed, ring.count + 1);
            ring_forget(&ring, oldest - 1);
        }
        *(nanos *)ring_push(&ring) = next++;
        oldest = next - oldest > 100 ? next - 100 : oldest;
        assert_int_equal(ring.count, next - oldest);
        for (size_t i = 0; i < ring.count; i++)
            assert_int_equal(*(nanos *)ring_at(&ring, i), oldest + (nanos)i);
    }
    ring_free(&ring);
}

static bool is_odd(void *value, void *context)
{
    (void)context;
    return *(int *)value % 2;
}

static void a_map_keeps_its_order_through_removals(void **state)
{
    static int keys[1000];
    struct map map = {0};

    (void)state;
    for (int i = 0; i < 1000; i++) {
        keys[i] = i;
        map_put(&map, &keys[i], sizeof keys[i], &keys[i]);
    }
    map_remove_if(&map, is_odd, NULL);
    assert_int_equal(map.count, 500);
    for (int i = 0; i < 1000; i++)
        assert_ptr_equal(map_get(&map, &i, sizeof i), i % 2 ? NULL : &keys[i]);
    assert_ptr_equal(map_at(&map, 499), &keys[998]);
    map_free(&map, NULL);
}

static void a_large_block_of_history_is_mapped_and_given_back(void **state)
{
    const size_t size = 100000, page = (size_t)sysconf(_SC_PAGESIZE);
    struct arena arena = {.is_history = true};

    (void)state;
    arena_reserve(&arena, size);

    char *bytes = arena_alloc(&arena, size), *start = bytes - (uintptr_t)bytes % page;
    assert_string_equal(arena_strdup(&arena, "in a small block"), "in a small block");
    assert_int_equal(msync(start, size, MS_ASYNC), 0);
    arena_free(&arena);
    assert_int_equal(msync(start, size, MS_ASYNC), -1);
}

static void an_arena_array_survives_growing(void **state)
{
    struct arena arena = {0};
    ARRAY(const char *) names = {0};

    (void)state;
    for (int i = 0; i < 5000; i++) {
        const char *name = arena_format(&arena, "name %d", i);

        *arena_push(&arena, &names) = name;
    }
    assert_string_equal(names.items[0], "name 0");
    assert_string_equal(names.items[4999], "name 4999");
    arena_free(&arena);
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;

    return (a > b) - (a < b);
}

static double by_sorting(const double *sorted, size_t count, double quantile)
{
    const double position = (double)(count - 1) * quantile;
    const size_t low = (size_t)position, high = low + 1 < count ? low + 1 : low;

    return sorted[low] + (sorted[high] - sorted[low]) * (position - (double)low);
}

static void percentiles_equal_those_of_a_full_sort(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 500; round++) {
        const size_t count = 1 + random_below(&seed, 300);
        struct tally tally = {0};
        double values[300];

        for (size_t i = 0; i < count; i++) {
            values[i] = round % 2 ? random_fraction(&seed) : (double)random_below(&seed, 4);
            tally_add(&tally, values[i]);
        }
        const struct distribution result = tally_finish(&tally);
        qsort(values, count, sizeof *values, by_value);
        assert_close(result.min, values[0], 0);
        assert_close(result.p50, by_sorting(values, count, 0.50), 0);
        assert_close(result.p90, by_sorting(values, count, 0.90), 0);
        assert_close(result.p95, by_sorting(values, count, 0.95), 0);
        assert_close(result.p99, by_sorting(values, count, 0.99), 0);
        assert_close(result.max, values[count - 1], 0);
    }
}

static void missing_samples_keep_their_reasons(void **state)
{
    const double values[] = {1e16, 1, -1e16, 2, missing(MISSING_BASELINE), INFINITY, NAN};
    struct tally tally = {0};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        tally_add(&tally, values[i]);
    const struct distribution result = tally_finish(&tally);
    assert_int_equal(result.count, 4);
    assert_close(result.mean, 0.75, 0);
    assert_int_equal(result.missing[MISSING_BASELINE], 1);
    assert_int_equal(result.missing[MISSING_NONFINITE], 2);
    assert_close(tally_finish(&tally).p50, NAN, 0);
}

static void a_series_forgets_what_is_old(void **state)
{
    struct series series = SERIES_OF(100000);

    (void)state;
    for (int second = 1; second <= 1000; second++)
        series_add(&series, second * SECOND, second);
    assert_in_range(series.ring.count, 120, 125);

    const struct distribution last =
        series_distribution(&series, (struct period){990 * SECOND, 1000 * SECOND});
    assert_int_equal(last.count, 10);
    assert_close(last.min, 991, 0);
    assert_close(series_before(&series, 995 * SECOND + 1)->value, 995, 0);
    series_free(&series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_agrees_with_a_plain_counter),
        cmocka_unit_test(a_map_keeps_its_order_through_removals),
        cmocka_unit_test(a_large_block_of_history_is_mapped_and_given_back),
        cmocka_unit_test(an_arena_array_survives_growing),
        cmocka_unit_test(percentiles_equal_those_of_a_full_sort),
        cmocka_unit_test(missing_samples_keep_their_reasons),
        cmocka_unit_test(a_series_forgets_what_is_old),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
