"""Choosing a page's main content.

With the furniture gone, take the smallest element that holds nearly all the remaining text. Widen it to the
title and to any code or table left outside, then drop the clusters of links inside it.
"""

from webtui.extract.blocks import Block, Box, Page, Tally
from webtui.extract.furniture import without_furniture

_NEARLY_ALL = 0.85
_PARAGRAPH_COST = 15  # so that a heap of short labels does not add up to an article
_FURNITURE_COST = 0.05
_MAIN_SHARE = 0.15
_ARTICLE_SHARE = 0.4
_LISTING_SHARE = 0.25
_LISTING_PROSE = 3000
_LINKS_ARE_CONTENT = 0.4
_LINK_CLUSTER = 0.6
_MIN_CLUSTER_BLOCKS = 3
_RIVAL = 3
_LISTS = {"ul", "ol", "li", "dl", "table"}
_PARTS = _LISTS | {"p", "pre", "blockquote", "dd", "tr", "figure", "details"}


def main_content(page: Page) -> list[int]:
    """The indexes of the blocks that make up the main content, in order. Empty if all is furniture."""
    return _Choice(page).make() if page.blocks else []


class _Choice:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.keep = without_furniture(page)
        self.narrow_to_main_element()
        blocks, keep = page.blocks, self.keep
        self.size = Tally([block.size for block in blocks], keep)
        self.linked = Tally([block.linked for block in blocks], keep)
        self.data = Tally(
            [block.kind in ("code", "row") and block.linked < block.size for block in blocks], keep
        )
        self.worth = Tally(map(_worth, blocks, keep))

    def make(self) -> list[int]:
        root = self.smallest_with_nearly_all(self.worth)
        if self.is_listing(root):
            root = self.smallest_with_nearly_all(self.size)
        else:
            root = self.widened(self.lone_article(root) or root)
            self.drop_link_clusters(root)
        return self.opening(root) + [index for index in range(root.start, root.end) if self.keep[index]]

    def narrow_to_main_element(self) -> None:
        prose = Tally([block.prose for block in self.page.blocks], self.keep)
        mains = [
            box for box in self.page.boxes if box.is_main and prose.within(box) > _MAIN_SHARE * prose.total
        ]
        if mains:
            start, end = mains[0].start, max(box.end for box in mains)
            self.keep = [kept and start <= index < end for index, kept in enumerate(self.keep)]

    def smallest_with_nearly_all(self, measure: Tally) -> Box:
        amounts = list(map(measure.within, self.page.boxes))
        most = max(amounts)
        if most <= 0:
            return self.page.boxes[0]
        enough = [
            box for box, amount in zip(self.page.boxes, amounts, strict=True) if amount >= most * _NEARLY_ALL
        ]
        smallest = min(enough, key=lambda box: box.end - box.start)
        # A long table or list belongs with the sentences around it.
        return [box for box in self.page.boxes if box.holds(smallest) and box.tag not in _PARTS][-1]

    def is_listing(self, root: Box) -> bool:
        """Whether the best prose is only a blurb on a page of links or products."""
        plain = self.size.within(root) - self.linked.within(root)
        return plain < min(_LISTING_SHARE * self.size.total, _LISTING_PROSE)

    def lone_article(self, root: Box) -> Box | None:
        """The one <article> that outweighs the teasers around it."""
        if self.page.is_discussion:
            return None
        articles = [box for box in self.page.boxes if box.tag == "article" and root.holds(box)]
        large = [box for box in articles if self.worth.within(box) > _ARTICLE_SHARE * self.worth.within(root)]
        if not large or not large[0].holds(large[-1]):
            return None
        # Posts of like size are a thread or a feed, however long one of them is.
        others = [
            self.worth.within(box) for box in articles if not (box.holds(large[-1]) or large[-1].holds(box))
        ]
        return large[-1] if max(others, default=0) * _RIVAL < self.worth.within(large[-1]) else None

    def widened(self, root: Box) -> Box:
        """Take in the code and tables outside the root, and the sections on either side of it."""
        if self.data.total > self.data.within(root):
            around = [
                box for box in self.page.boxes if box.holds(root) and self.data.within(box) == self.data.total
            ]
            return around[-1]
        start, end = root.start, root.end
        alike = [
            box
            for box in self.page.boxes
            if box.is_section and box.tag == root.tag and self.page.blocks[box.start].kind == "heading"
        ]
        for box in alike:
            if box.start == end:
                end = box.end
        for box in reversed(alike):
            if box.end == start:
                start = box.start
        return Box(root.tag, start, end)

    def drop_link_clusters(self, root: Box) -> None:
        if self.linked.within(root) >= _LINKS_ARE_CONTENT * self.size.within(root):
            return
        done = root.start
        for box in self.page.boxes:
            if (
                box.start >= done
                and root.holds(box)
                and box.end - box.start >= _MIN_CLUSTER_BLOCKS
                and self.linked.within(box) > _LINK_CLUSTER * self.size.within(box)
                and not self.data.within(box)
            ):
                done = box.end
                # A plain list of links, or a section such as "See also", is the author's own.
                if box.tag not in _LISTS and not box.is_section and not self.is_wrapped_list(box):
                    box.clear(self.keep)

    def is_wrapped_list(self, box: Box) -> bool:
        return all(block.inside for block in self.page.blocks[box.start : box.end])

    def opening(self, root: Box) -> list[int]:
        """The page's title when it comes before the root, and the introduction between the two."""
        blocks = self.page.blocks
        top = min((block.level for block in blocks if block.level), default=1)
        # A page has one <h1>, but lesser headings have equals.
        own = range(root.start, root.end if top == 1 else root.start + 1)
        if any(blocks[index].level == top and self.keep[index] for index in own):
            return []
        titles = [index for index in range(root.end) if blocks[index].level == top]
        titles = [index for index in titles if index < root.start and (top == 1 or self.keep[index])]
        if not titles:
            return []
        between = range(titles[-1] + 1, root.start)
        return [titles[-1], *(index for index in between if self.keep[index] and _introduces(blocks[index]))]


def _worth(block: Block, kept: bool) -> float:
    if not kept:
        return -_FURNITURE_COST * block.size
    return block.size - block.linked - (_PARAGRAPH_COST if block.kind == "paragraph" and block.size else 0)


def _introduces(block: Block) -> bool:
    return block.linked * 2 < block.size
