"""Painting truth for a clip that has none.

## Labelling

The bar has a brush, a polygon and an eraser. Paint blurred edges with **Ignore**, which isn't scored. The
brush's size is in the source's pixels. H hides the paint, the wheel zooms, and the right button pans. To draw
without a mouse, move the inspected pixel with the arrows, and press A to click there. F1 lists the other
keys.

**Suggestions** come from five equal parts of the range, after its first tenth. In each part the studio tries
twelve frames, and suggests the one on which the panes' masks differ most. In a clip that doesn't fit in
memory, they are evenly spaced. More › Suggest more frames adds five. Since these are hard frames, scores on
them tend to be lower than on the whole clip.

**More › Nothing moves in this range** marks many frames as all background. Frames that have labels or truth
keep them. More › Clear a range removes labels.

Under a crop, the part that you couldn't see is left out of a done frame's scores, even if you widen the crop
later.

### Where labels are kept

Each stroke is saved as you make it, in a folder for this clip under your user data folder (More › Where are
the labels?). Nothing is written beside the clip or over a dataset's truth. A done frame takes the place of
the dataset's truth for that frame in scores, and a notice says so.

- Opening the same clip finds its labels, even after it has been moved or renamed, or has lost some frames. If
  a clip only has the name and size of one with labels, the window asks.
- Opening a folder finds the labels of all its clips.
- Two windows can paint one clip. Each saves only the pixels that it changed, and shows the other's when you
  return to it.
- An experiment uses the labels that it names. One that was saved without labels uses none until you press L.
- More › Save a copy writes a new folder where you choose. More › Keep them in another folder also goes on
  saving there.
- If a save fails, the window says so and offers another folder. It asks before closing with labels unsaved.
"""
