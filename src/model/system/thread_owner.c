#include "model/system/thread_owner.h"

#include "model/model.h"

#define ANSWER_GOOD_FOR (20 * SECOND)
#define QUESTION_KEPT_FOR (60 * SECOND)

const struct process *thread_owner_ask(struct model *model, int tid)
{
    struct watchlist *list = &model->watchlist;
    const struct process *leader = process_find(model, tid);

    if (leader || tid <= 0)
        return leader;
    struct thread_owner *owner = map_get(&list->thread_owners, &tid, sizeof tid);

    if (!owner) {
        if (list->thread_owners.count >= THREAD_OWNER_LIMIT)
            return NULL;
        owner = xmalloc(sizeof *owner);
        *owner = (struct thread_owner){.tid = tid, .answered = LONG_AGO};
        map_put(&list->thread_owners, &owner->tid, sizeof tid, owner);
        list->owners_asked = true;
    }
    owner->asked = model->now;
    return process_find(model, owner->pid);
}

static bool is_forgotten(void *value, void *context)
{
    struct thread_owner *owner = value;
    const struct model *model = context;

    if (model->now - owner->asked <= QUESTION_KEPT_FOR)
        return false;
    free(owner);
    return true;
}

void thread_owners_answer(struct model *model, int (*look_up)(int tid, void *context),
                          void *context)
{
    struct map *owners = &model->watchlist.thread_owners;

    model->watchlist.owners_asked = false;
    map_remove_if(owners, is_forgotten, model);
    for (size_t i = 0; i < owners->count; i++) {
        struct thread_owner *owner = map_at(owners, i);

        if (model->now - owner->answered > ANSWER_GOOD_FOR) {
            owner->pid = look_up(owner->tid, context);
            owner->answered = model->now;
        }
    }
}
