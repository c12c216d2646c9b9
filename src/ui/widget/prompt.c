#include "ui/widget/prompt.h"

#include "base/text.h"

static void erase_character(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && ((unsigned char)text[--length] & 0xc0) == 0x80)
        continue;
    text[length] = '\0';
}

static void erase_word(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && text[length - 1] == ' ')
        length--;
    while (length > 0 && text[length - 1] != ' ')
        length--;
    text[length] = '\0';
}

static void append(char text[PROMPT_TEXT_SIZE], uint32_t character)
{
    struct strbuf longer = {0};

    strbuf_add_text(&longer, text);
    text_encode(&longer, character);
    text_copy(text, PROMPT_TEXT_SIZE, longer.data);
    strbuf_free(&longer);
}

static bool edit(char text[PROMPT_TEXT_SIZE], int key)
{
    if (key == K_BACKSPACE)
        erase_character(text);
    else if (key == CONTROL('W'))
        erase_word(text);
    else if (key == CONTROL('U') || key == K_ESCAPE)
        text[0] = '\0';
    else if (key < K_UP && !text_is_control((uint32_t)key))
        append(text, (uint32_t)key);
    else
        return false;
    return true;
}

bool prompt_press(struct prompt *prompt, int key)
{
    const struct prompt asked = *prompt; /* an answer may ask the next question */

    if (asked.agreed || key == K_ENTER || key == K_ESCAPE)
        prompt->asker = NULL;
    if (asked.agreed) {
        if (key == 'y' || key == 'Y')
            asked.agreed(asked.asker);
    } else if (key == K_ENTER) {
        if (asked.answered)
            asked.answered(asked.asker, asked.text);
    } else if (!edit(prompt->text, key)) {
        return false;
    } else if (asked.changed) {
        asked.changed(asked.asker, prompt->text);
    }
    return true;
}

void prompt_draw(const struct prompt *prompt, struct area area)
{
    static const char choice[] = " y/n ", advice[] = "Enter accept  Esc cancel ";
    struct strbuf shown = {0};

    if (prompt->agreed) {
        const struct area label = area_part(area, 0, 0, area.width - cells_of(choice), 1);

        draw_text(area, draw_text(label, 1, 0, STYLE_WARNING, prompt->label), 0, STYLE_ACCENT,
                  choice);
        return;
    }

    int x = draw_format(area, 1, 0, STYLE_ACCENT, "%s: ", prompt->label);
    text_add_cut_front(&shown, prompt->text, (size_t)int_max(0, area.width - x - 1));
    x = draw_text(area, x, 0, STYLE_PLAIN, strbuf_text(&shown));
    draw_char(area, x, 0, STYLE_REVERSED, ' ');
    if (x + 2 + cells_of(advice) < area.width)
        draw_text_right(area, 0, STYLE_DIM, advice);
    strbuf_free(&shown);
}
