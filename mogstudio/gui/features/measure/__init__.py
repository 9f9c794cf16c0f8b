"""The Measure workspace: scores, errors by reason, sweeps, tuning, and the bookmarks' masks.

## Measure

**W** goes to the frame with the most wrong pixels in the selected pane. **D** goes to the frame where that
pane and the compared one differ most, and needs no truth. Each key goes through ten frames in turn, and skips
frames that are close to one that it has shown.

**Measure › Scores** (Ctrl+T) has a row for each pane. It follows the sliders, and a row is in grey italics
while it is out of date. The open clip is measured as you see it: its range, crop, scale, ignored regions and
painted labels.

With a dataset open, the table measures all its clips, each with its own range, regions and labels. Rows
appear as clips finish, and the means for each category and overall come last. After a change, press **Score**
again. Turn off **On every clip of the dataset** to score, sweep or tune on the open clip alone. Masks that
were loaded for one clip are left out. While the window is open, each clip is scored only once for each
setting, so the report reuses the table's scores.

To measure another folder, open it. To measure every clip at a smaller size, save the experiment and run
`mogstudio score office.toml --scale 0.5`.

Click a heading to sort. **Copy** and **Export** take the columns and the order that you see, so use
**Columns** to make a table fit a page, or to add the other metrics and the pixel counts.

**Measure › Sweep** (Ctrl+J) varies one parameter of the selected pane into curves of F, precision and recall,
or two into a heat map of F. Give the values as `5,10,15`, or as `LOW:HIGH:COUNT` spaced along the slider's
scale.

A click on a point, or an arrow key, sets the sliders. The pane's other values return to what they were in the
sweep, so on the open clip the pane's F for the whole clip equals the point's. Panes that share those sliders
follow.

**Measure › Sweep as masks** (Ctrl+B) shows the selected pane's mask at this frame, for every pair of values
of two parameters. Each mask is exact: its model has run from the start of the range, so early frames fill in
sooner. Give up to 12 values a side, as `5, 10, 15` or `LOW:HIGH:COUNT`. The masks follow the playhead, the
other sliders and the zoom. A click on a mask takes its values: through the shared slider if one drives that
pane, and otherwise for the pane alone.

**Bookmarks** show whether a change that helps one frame harms another. **B** sets or removes one, and **J**
and **Shift+J** go to the next and the previous. **Measure › Bookmarks** shows every pane's mask at the five
bookmarks around the playhead, and follows the sliders. A mask is grey while it is out of date. Click one to
go there. Bookmarks are saved with the experiment.

**Measure › Tune** (Ctrl+K) searches for the best values of each chosen method, starting from the sliders or
from the defaults. The table gives F before and after, both on the truth that it tuned on and on [truth that
it held out](scores.md#tuning).

**Parameters** sets what to search, and between which bounds. **Hold out** chooses a third of the truth, some
clips, or cross-validation, with folds or clips "in turn". Afterwards, **Add as panes** puts each tuned method
beside the present ones, and **Apply** gives the panes their tuned values. It asks first if held-out F fell.

If a tuned value differs from a shared slider's, that slider no longer changes the pane. **Presets** keeps the
values under a name, or goes back to the paper's. A sweep or search goes on if you leave its page, and its
result is kept.
"""
