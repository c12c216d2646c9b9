/* Leaks, against the memory of real programs. tests/data/memory/README says how it was recorded. */
#include "../support/support.h"
#include "model/system/trend.h"

struct outcome {
    int reports;
    int first, last; /* the seconds at which a leak was reported; -1 for never */
    double rate;     /* at the last */
};

struct curve {
    double (*mib_at)(int second); /* or else the recorded ones */
    float mib[600], reserved_mib[600];
    int seconds;
    bool is_flat_out;
};

static struct curve recorded(const char *name)
{
    struct strbuf text = load_file(fixture_path("memory/%s.txt.gz", name));
    struct curve curve = {0};

    for (char *cursor = text.data; cursor[0] && cursor[1]; curve.seconds++) {
        assert_true((size_t)curve.seconds < COUNT_OF(curve.mib));
        curve.mib[curve.seconds] = strtof(cursor, &cursor);
        curve.reserved_mib[curve.seconds] = strtof(cursor, &cursor);
    }
    strbuf_free(&text);
    return curve;
}

/* Watches it from that second of its life on. */
static struct outcome follow(const struct curve *curve, int from)
{
    struct memory_reading reading = {.is_flat_out = curve->is_flat_out};
    struct outcome outcome = {.first = -1, .last = -1};
    struct trend trend;

    trend_init(&trend);
    for (int second = 0; second < curve->seconds; second++) {
        reading.time = reading.age = (second + 1) * SECOND;
        reading.mib = curve->mib_at ? curve->mib_at(second) : curve->mib[second];
        reading.reserved_mib = curve->mib_at ? reading.mib : curve->reserved_mib[second];
        reading.peak_mib = fmax(reading.peak_mib, reading.mib);
        if (second >= from)
            trend_add(&trend, &reading);
        if (!(trend.growth.mib_per_minute > 0))
            continue;
        outcome.reports += outcome.last < 0 || outcome.last != second - 1;
        outcome.first = outcome.first < 0 ? second : outcome.first;
        outcome.last = second;
        outcome.rate = trend.growth.mib_per_minute;
    }
    trend_free(&trend);
    return outcome;
}

static void real_programs_that_warm_up_never_leak_whenever_they_are_first_seen(void **state)
{
    static const struct {
        const char *name;
        bool is_flat_out;
    } programs[] = {{"jvm"}, {"jvm-serial"}, {"node"}, {"cache"}, {"g++", true}, {"xz", true}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct curve curve = recorded(programs[i].name);

        curve.is_flat_out = programs[i].is_flat_out;
        assert_true(curve.seconds > 40);
        for (int from = 0; from < curve.seconds; from += 3) {
            const struct outcome outcome = follow(&curve, from);

            if (outcome.reports > 0)
                fail_msg("%s, seen from %d s, leaks at %d s", programs[i].name, from,
                         outcome.first);
        }
    }
}

static void real_leaks_are_found_and_stay_found(void **state)
{
    static const struct {
        const char *name;
        int found_by;
        double mib_per_minute;
    } leaks[] = {{"fast-leak", 30, 114}, {"node-leak", 90, 55}, {"slow-leak", 330, 1}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(leaks); i++) {
        const struct curve curve = recorded(leaks[i].name);
        const struct outcome outcome = follow(&curve, 0);

        assert_in_range(outcome.first, 29, leaks[i].found_by);
        assert_int_equal(outcome.last, curve.seconds - 1);
        assert_int_equal(outcome.reports, 1);
        assert_close(outcome.rate, leaks[i].mib_per_minute, leaks[i].mib_per_minute / 4);
    }
}

static double slow_leak_in_steps(int second)
{
    return 300 + floor(second / 60.0) + (second % 7 == 3 ? 20 : 0);
}

static double collected_garbage(int second)
{
    return 300 + 2 * ((second + 29) % 30);
}

static double jumps_now_and_then(int second)
{
    return 300 + 50 * (second > 20) + 50 * (second > 4000);
}

static void over_a_night_a_slow_leak_is_found_once_and_ordinary_change_never(void **state)
{
    const int night = 10 * 3600;
    const struct outcome leak = follow(&(struct curve){slow_leak_in_steps, .seconds = night}, 0);

    (void)state;
    assert_in_range(leak.first, 240, 420);
    assert_close(leak.rate, 1, 0.15);
    assert_int_equal(leak.reports, 1);
    assert_int_equal(follow(&(struct curve){collected_garbage, .seconds = night}, 0).reports, 0);
    assert_int_equal(follow(&(struct curve){jumps_now_and_then, .seconds = night}, 0).reports, 0);
}

static double grows_for_ten_minutes(int second)
{
    return 100 + fmin(second, 600);
}

static void a_leak_ends_when_the_growth_ends(void **state)
{
    const struct outcome outcome =
        follow(&(struct curve){grows_for_ten_minutes, .seconds = 4 * 3600}, 0);

    (void)state;
    assert_in_range(outcome.last, 600, 675);
    assert_int_equal(outcome.reports, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_programs_that_warm_up_never_leak_whenever_they_are_first_seen),
        cmocka_unit_test(real_leaks_are_found_and_stay_found),
        cmocka_unit_test(over_a_night_a_slow_leak_is_found_once_and_ordinary_change_never),
        cmocka_unit_test(a_leak_ends_when_the_growth_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
