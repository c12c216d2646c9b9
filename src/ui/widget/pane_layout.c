#include "ui/widget/pane_layout.h"

#include "base/alloc.h"

/* Cuts the panes without the focus down to `lines`, from the last, until all fit. */
static int squeeze(struct pane_claim *claims, size_t count, size_t focus, int spare, int lines)
{
    for (size_t i = count; i-- > 0 && spare < 0;) {
        if (i != focus && claims[i].height > lines) {
            spare += claims[i].height - lines;
            claims[i].height = lines;
        }
    }
    return spare;
}

/* The open pane that wants more and has the least for its weight, or NULL. */
static struct pane_claim *neediest(struct pane_claim *claims, size_t count)
{
    struct pane_claim *best = NULL;

    for (struct pane_claim *claim = claims; claim < claims + count; claim++)
        if (claim->height > PANE_FOLDED && claim->height < claim->wanted &&
            (!best || claim->height * best->weight < best->height * claim->weight))
            best = claim;
    return best;
}

void pane_layout_share(struct pane_claim *claims, size_t count, size_t focus, int height)
{
    int spare = height;

    for (size_t i = 0; i < count; i++) {
        claims[i].height = int_min(claims[i].wanted, claims[i].least);
        spare -= claims[i].height;
    }
    spare = squeeze(claims, count, focus, spare, PANE_FOLDED);
    spare = squeeze(claims, count, focus, spare, 0);
    if (spare < 0 && focus < count)
        claims[focus].height += spare;
    for (struct pane_claim *claim; spare > 0 && (claim = neediest(claims, count)); spare--)
        claim->height++;
}
