#include "screen.h"

#include "base/text.h"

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
