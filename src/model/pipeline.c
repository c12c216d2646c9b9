#include "model/pipeline.h"

#include "model/model.h"

void pipelines_snapshot(const struct model *model, struct period window, struct frame *frame)
{
    (void)model, (void)window, (void)frame;
}

void pipelines_free(struct model *model)
{
    array_free(&model->pipelines);
}
