#include "screen.h"

#include "base/text.h"
#include "support.h"
#include "ui/dashboard/dashboard.h"

void screen_wake(struct screen_rig *rig)
{
    struct waitset set = {0};

    stack_wake(&rig->stack, &set);
}

void screen_open(struct screen_rig *rig, const char *path)
{
    struct error error;

    *rig = (struct screen_rig){.config = {.dir = scratch_path("saved")}};
    rig->config.monitor.window = 10 * SECOND;
    rig->config.monitor.sources.frame_period = SECOND;
    rig->config.monitor.sources.poll_period = SECOND / 10;

    struct session *session = session_open_files(&rig->config, &path, 1, NULL, &error);
    assert_non_null(session);
    stack_init(&rig->stack, &system_clock,
               dashboard_create(session, &(struct dashboard_setup){&rig->config, true}));
    while (session_state(session).growing)
        screen_wake(rig);
}

void screen_close(struct screen_rig *rig)
{
    stack_free(&rig->stack);
    canvas_free(&rig->canvas);
}

void screen_draw(struct screen_rig *rig, int width, int height)
{
    stack_draw(&rig->stack, canvas_reset(&rig->canvas, width, height));
}

void canvas_write_text(const struct canvas *canvas, struct strbuf *out)
{
    for (int y = 0; y < canvas->height; y++) {
        const struct cell *line = &canvas->cells[y * canvas->width];
        int end = canvas->width;

        while (end > 0 && line[end - 1].character == ' ')
            end--;
        for (int x = 0; x < end; x++)
            if (line[x].character)
                text_encode(out, line[x].character);
        strbuf_add_char(out, '\n');
    }
}
