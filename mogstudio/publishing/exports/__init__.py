"""Masks, objects, videos, figures and tables as files. Each is written whole or not at all.

## Exports

**File › Export** (Ctrl+E) opens one dialog with a preview. It exports the open clip or dataset, in the range
that you have set. For anything else, change the path or `--range` in **Edit › Copy as command**. A
right-click on a pane or a plot copies or saves just that.

- **Figure** (`export`; PDF, PNG or SVG): a column for each pane, and a row for each clip's frame and
  bookmarks, up to 100. With no frame chosen, it shows a truth frame with much foreground.
- **Video** (`export`; MP4 or GIF): the original, the truth and each pane, side by side.
- **One pane** (PNG): its pixels as they are. A saved background image works as a clean start. With a legend
  or boxes, it is enlarged.
- **Timeline curve** (a figure or CSV): the curve's value at each frame, for each pane.
- **Pixel** (`export --pixel`; a figure or CSV): the inspector's plots, with the model before the frame; or a
  row for each component after each frame.
- **Masks** (`run --out`): `[PANE/][CATEGORY/VIDEO/]bin000470.png`, of 0 and 255, at the working size. The
  folders appear for several panes or clips. With `--keep-shadows`, background that a method marks as shadow
  is 50, and `mogstudio.json` has `"keep_shadows": true`.
- **Objects** (`run --objects`; CSV): a row for each object of each frame.

Scores, sweeps and tuning are exported from their pages in [Measure](window.md#measure), or with `--table` and
`sweep --plot`. Tables are CSV, LaTeX or Markdown. CSV has every digit, and text that a spreadsheet would take
for a formula gets a `'` in front.

The objects' columns are `frame`, `timestamp`, `method`, `object`, `x`, `y`, `width`, `height`, `centroid_x`,
`centroid_y` and `area`. With several clips, `category` and `clip` come first. They are in the source's
pixels, whose centres are whole numbers. The timestamp is in seconds, and is empty if the clip has no frame
rate. Objects are numbered within a frame, and aren't tracked.

In a dataset, each clip is exported with its own range, crop and ignored regions. A message says which clips
have regions.

### Figures and videos

They show the panes as the window does: each in its view, with the zoom, the boxes and the legend. Pixels that
aren't square are stretched to their true shape. A figure has no truth column if none of its frames has truth,
and a video has none if under a tenth of its frames do. Names in any script are drawn with a font that is
installed.

`--view` also takes `error-map` and `differences-N`. Unlike `--crop`, `--zoom` doesn't change the masks.
`--show-f` gives the F-measure over the whole of that frame.
"""
