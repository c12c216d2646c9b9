#include "ui/term/glyph.h"

#include <uchar.h>

#include "base/alloc.h"

uint32_t glyph_line(unsigned ends)
{
    return U" ───│┘└┴│┐┌┬│┤├┼"[ends & 15];
}

char glyph_ascii(uint32_t character)
{
    static const struct {
        char ascii;
        const char32_t *glyphs;
    } stand_ins[] = {
        {'-', U"─╌┄▄–—"},
        {'|', U"│┃║╎┆▏▎▍▕"},
        {'+', U"┌┐└┘├┤┬┴┼╭╮╰╯▅"},
        {'#', U"█▉▊▋▌▇▓■┏┓┗┛╔╗╚╝"},
        {'=', U"━═▆"},
        {'_', U"▁"},
        {'.', U"▂·░"},
        {':', U"▃▒"},
        {'*', U"●•◆"},
        {'o', U"○◇"},
        {'>', U"▶▸▹►→›"},
        {'<', U"◀◂◄←‹"},
        {'^', U"▲▴↑▔"},
        {'v', U"▼▾↓"},
        {'~', U"…≈"},
        {'x', U"×"},
        {'u', U"µ"},
    };

    if (character < 0x7f)
        return (char)character;
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
        for (const char32_t *glyph = stand_ins[i].glyphs; *glyph; glyph++)
            if (*glyph == character)
                return stand_ins[i].ascii;
    return '?';
}
