/* What a thread waits for, by its syscall and wchan files, and what waits in a socket. */
#include "../support/support.h"

#include <asm-generic/unistd.h> /* the numbers of aarch64, on any machine */
#include <stdio.h>

#include "source/pipes/levels.h"
#include "wire/proc/proc_wait.h"

static struct thread_wait call(enum call_numbers numbers, int number, const char *arguments)
{
    char text[200];

    snprintf(text, sizeof text, "%d %s 0x7ffd5e1c 0x7f3a10\n", number, arguments);
    return wait_from_syscall(text, numbers);
}

static void both_architectures_name_the_call_and_its_descriptors(void **state)
{
    static const struct {
        int numbers[CALLS_UNKNOWN];
        enum wait_kind kind;
        int fd, other_fd;
    } cases[] = {
        {{0, __NR_read}, WAIT_READ, 3, -1},
        {{17, __NR_pread64}, WAIT_READ, 3, -1},
        {{19, __NR_readv}, WAIT_READ, 3, -1},
        {{295, __NR_preadv}, WAIT_READ, 3, -1},
        {{327, __NR_preadv2}, WAIT_READ, 3, -1},
        {{45, __NR_recvfrom}, WAIT_READ, 3, -1},
        {{47, __NR_recvmsg}, WAIT_READ, 3, -1},
        {{299, __NR_recvmmsg}, WAIT_READ, 3, -1},
        {{1, __NR_write}, WAIT_WRITE, 3, -1},
        {{18, __NR_pwrite64}, WAIT_WRITE, 3, -1},
        {{20, __NR_writev}, WAIT_WRITE, 3, -1},
        {{296, __NR_pwritev}, WAIT_WRITE, 3, -1},
        {{328, __NR_pwritev2}, WAIT_WRITE, 3, -1},
        {{44, __NR_sendto}, WAIT_WRITE, 3, -1},
        {{46, __NR_sendmsg}, WAIT_WRITE, 3, -1},
        {{307, __NR_sendmmsg}, WAIT_WRITE, 3, -1},
        {{278, __NR_vmsplice}, WAIT_WRITE, 3, -1},
        {{275, __NR_splice}, WAIT_TRANSFER, 3, 5},
        {{276, __NR_tee}, WAIT_TRANSFER, 3, 4},
        {{40, __NR3264_sendfile}, WAIT_TRANSFER, 4, 3},
        {{326, __NR_copy_file_range}, WAIT_TRANSFER, 3, 5},
        {{16, __NR_ioctl}, WAIT_CONTROL, 3, -1},
        {{74, __NR_fsync}, WAIT_CONTROL, 3, -1},
        {{75, __NR_fdatasync}, WAIT_CONTROL, 3, -1},
        {{277, __NR_sync_file_range}, WAIT_CONTROL, 3, -1},
        {{285, __NR_fallocate}, WAIT_CONTROL, 3, -1},
        {{162, __NR_sync}, WAIT_DISK, -1, -1},
        {{26, __NR_msync}, WAIT_DISK, -1, -1},
        {{35, __NR_nanosleep}, WAIT_SLEEP, -1, -1},
        {{230, __NR_clock_nanosleep}, WAIT_SLEEP, -1, -1},
        {{130, __NR_rt_sigsuspend}, WAIT_SLEEP, -1, -1},
        {{128, __NR_rt_sigtimedwait}, WAIT_SLEEP, -1, -1},
        {{271, __NR_ppoll}, WAIT_POLL, -1, -1},
        {{270, __NR_pselect6}, WAIT_POLL, -1, -1},
        {{43, __NR_accept}, WAIT_POLL, -1, -1},
        {{288, __NR_accept4}, WAIT_POLL, -1, -1},
        {{426, __NR_io_uring_enter}, WAIT_POLL, -1, -1},
        {{281, __NR_epoll_pwait}, WAIT_EPOLL, 3, -1},
        {{441, __NR_epoll_pwait2}, WAIT_EPOLL, 3, -1},
        {{202, __NR_futex}, WAIT_FUTEX, -1, -1},
        {{61, __NR_wait4}, WAIT_CHILD, -1, -1},
        {{247, __NR_waitid}, WAIT_CHILD, -1, -1},
        {{39, __NR_getpid}, WAIT_UNKNOWN, -1, -1},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (enum call_numbers numbers = 0; numbers < CALLS_UNKNOWN; numbers++) {
            const struct thread_wait wait =
                call(numbers, cases[i].numbers[numbers], "0x3 0x4 0x5 0x6 0x0 0x0");

            assert_int_equal(wait.kind, cases[i].kind);
            assert_int_equal(wait.fd, cases[i].fd);
            assert_int_equal(wait.other_fd, cases[i].other_fd);
        }
    }
    assert_int_equal(call(CALLS_UNKNOWN, 0, "0x3 0 0 0 0 0").kind, WAIT_UNKNOWN);
}

static void a_poll_of_nothing_is_a_sleep_and_a_fault_is_no_call(void **state)
{
    (void)state;
    assert_int_equal(call(CALLS_GENERIC, __NR_pselect6, "0x0 0 0 0 0x7ffd 0").kind, WAIT_SLEEP);
    assert_int_equal(wait_from_syscall("-1 0x7ffd 0x4011\n", CALLS_X86_64).kind, WAIT_DISK);
    assert_int_equal(wait_from_syscall("running\n", CALLS_X86_64).kind, WAIT_RUNNING);
    assert_int_equal(call(CALLS_X86_64, 0, "0xffffffff00000007 0 0 0 0 0").fd, 7);
}

static void wchan_is_known_under_its_old_and_new_names(void **state)
{
    (void)state;
    assert_int_equal(wait_from_wchan("pipe_write").kind, WAIT_WRITE);
    assert_int_equal(wait_from_wchan("anon_pipe_read").kind, WAIT_READ);
    assert_int_equal(wait_from_wchan("pipe_wait").kind, WAIT_TRANSFER);
    assert_int_equal(wait_from_wchan("poll_schedule_timeout.constprop.0").kind, WAIT_POLL);
    assert_true(wait_from_wchan("sock_alloc_send_pskb").on_socket);
    assert_int_equal(wait_from_wchan("0").kind, WAIT_UNKNOWN);
}

static void edge_triggered_interest_says_nothing_of_the_present(void **state)
{
    struct epoll_target target;

    (void)state;
    assert_true(epoll_target_parse("tfd:        9 events:       1c data: 9", &target));
    assert_true(target.fd == 9 && target.awaits_room && !target.awaits_input);
    assert_true(epoll_target_parse("tfd:        9 events: 8000001d data: 9", &target));
    assert_false(target.awaits_room || target.awaits_input);
    assert_false(epoll_target_parse("flags:\t02000002", &target));
}

static void damaged_text_never_gives_a_descriptor_that_cannot_be(void **state)
{
    static const char *const texts[] = {"275 0x3 0x0 0x5 0x0 0x10000 0x0 0x7ffd 0x7f3a\n",
                                        "tfd:        9 events:       1c data: 9", "pipe_write"};
    uint64_t seed = 14;

    (void)state;
    for (int round = 0; round < 20000; round++) {
        struct epoll_target target = {0};
        struct strbuf text = {0};

        strbuf_add_text(&text, texts[random_below(&seed, COUNT_OF(texts))]);
        random_mutate(&seed, &text);

        const struct thread_wait wait =
            wait_from_syscall(strbuf_text(&text), round % 2 ? CALLS_GENERIC : CALLS_X86_64);
        assert_true(wait.kind <= WAIT_FILE_LOCK && wait.fd >= -1 && wait.other_fd >= -1);
        assert_int_equal(wait_from_wchan(strbuf_text(&text)).fd, -1);
        epoll_target_parse(strbuf_text(&text), &target);
        assert_true(target.fd >= 0);
        strbuf_free(&text);
    }
}

/* Its window closes while little is queued, after readings in which all was well. */
static void a_small_socket_is_full_once_nothing_leaves_it(void **state)
{
    (void)state;
    for (int is_read = 0; is_read <= 1; is_read++) {
        struct channel channel = {.type = "tcp"};
        struct roster roster = {0};

        map_put(&roster.channels, &channel.key, sizeof channel.key, &channel);
        for (int reading = 0; reading < READINGS_KEPT; reading++) {
            recent_add(&channel.queued, reading < 5 ? 0 : 2000);
            recent_add(&channel.backed_up, reading >= 5);
            recent_add(&channel.delivered, 1000 * (is_read || reading < 5 ? reading : 5));
        }
        levels_judge(&roster);
        assert_int_equal(channel.level, is_read ? LEVEL_FLOWING : LEVEL_FULL);
        map_free(&roster.channels, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_architectures_name_the_call_and_its_descriptors),
        cmocka_unit_test(a_poll_of_nothing_is_a_sleep_and_a_fault_is_no_call),
        cmocka_unit_test(wchan_is_known_under_its_old_and_new_names),
        cmocka_unit_test(edge_triggered_interest_says_nothing_of_the_present),
        cmocka_unit_test(damaged_text_never_gives_a_descriptor_that_cannot_be),
        cmocka_unit_test(a_small_socket_is_full_once_nothing_leaves_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
