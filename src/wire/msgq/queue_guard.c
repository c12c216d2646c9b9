#include "wire/msgq/queue_guard.h"

#include <endian.h>
#include <setjmp.h>
#include <signal.h>

static struct sigaction displaced;
static _Thread_local sigjmp_buf *volatile escape;

static void on_bus_error(int number)
{
    if (escape)
        siglongjmp(*escape, 1);
    sigaction(number, &displaced, NULL);
    raise(number);
}

void queue_guard_install(void)
{
    /* With the signal left unblocked, the jump need not pay for saving and restoring a mask. */
    const struct sigaction guard = {.sa_handler = on_bus_error, .sa_flags = SA_NODEFER};
    struct sigaction before;

    if (sigaction(SIGBUS, &guard, &before) == 0 && before.sa_handler != on_bus_error)
        displaced = before;
}

__attribute__((noinline)) static void load_words(const uint64_t *mapped, size_t count,
                                                 uint64_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = le64toh(__atomic_load_n(&mapped[i], __ATOMIC_ACQUIRE));
}

bool queue_guard_load(const uint64_t *mapped, size_t count, uint64_t *out)
{
    sigjmp_buf landing;

    if (sigsetjmp(landing, 0)) {
        escape = NULL;
        return false;
    }
    escape = &landing;
    load_words(mapped, count, out);
    escape = NULL;
    return true;
}
