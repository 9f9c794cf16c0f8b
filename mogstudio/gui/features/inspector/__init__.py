"""The inspected pixel in Explore: why it got its label, and its plots.

## The inspector

The **sentence** gives the plain reason in bold, and then the numbers. If smoothing, a filter or an ignored
region changed the model's label, it says that first. Then it says whether the truth agrees, which the tick or
cross repeats. "Out of date" means that the inspector has not yet caught up with a new pixel or setting.

A frame is labelled first and learnt from afterwards. So the bells and the sentence show the model before the
frame. A value is background if it lies in the gate of a filled bell, in all three channels.

A component keeps its colour as long as it exists. Its number is its place by age, so the number falls when an
older one is removed.

**I** goes to the next interesting pixel of the frame. In turn, that is one with a wrong label, one on which
the methods disagree, and one with several background colours.

A method that keeps **samples**, such as `subsense`, has stacked dots in place of bells. The orange ones
matched this frame, and the band round the value is the gate. A sample in the gate may still fail in another
channel or in texture, and `subsense` stops looking when enough have matched. In the timeline the samples are
faint blue dots.

OpenCV's methods, and others whose model can't be read, show only the pixel's values and labels. Imported
masks have no model, and a live camera has no history, so they get only a note.

## Using a plot

Point at a plot to read its values. Scroll, or press + or −, to zoom; over the vertical axis, or with Ctrl,
scrolling zooms that axis. Drag to pan, and double-click to see everything again. On a plot over time, a click
or a drag goes to a frame, so hold Shift to pan. Right-click to copy or save the picture (PNG) or the data
(CSV).

The bells change to a **log scale** when the tallest is more than 12 times the lowest, so that a light
component can be seen. The axis then says "log". Right-click to choose the scale yourself.

The **Plot** menu chooses the channel. With **The channel that tells most**, a paused plot shows the channel
that the sentence names, or the one in which the value is furthest from the gates. During playback it shows
the channel that varies most, and during a drag the channel stays. For a colour pixel, grey is a blend of the
three channels, and decides nothing. Stauffer-Grimson tests the three channels together, so a value can lie
over a gate in one channel and still not match.

## More plots

**Plot**, above the Gaussians or in the View menu, shows a larger plot below the panes. Esc goes back.
Double-click the title above the plot to hide the panes too.

- **Weights** lays the weights end to end in order of w/σ. When B is chosen, it takes those that begin at or
  before the line at T. **All about the components** adds the bells, their ellipses in two channels, and a
  table.
- The plots **over time** draw each component as it stood before each frame. Grey bands are learning
  episodes, and the strips compare the final label with the truth.
- **Side by side** shows all methods at one pixel. Press **P** to pin up to four pixels, and it shows those
  instead.
- **The whole model over time** tests the proposed method's claim that most pixels need one component and
  little learning. It counts at up to 500 evenly spaced frames. For a method without components, it plots the
  mean of a map that you choose, such as `R` in `subsense`.

![The components in one channel and in two, with their table](../../resources/inspector-now.png)

![Values, gates, weights, counts and labels on one time axis](../../resources/inspector-time.png)

![The share of pixels with one component, and the share learning](../../resources/inspector-model.png)

**Batch EM**, in the same menu, adds a dashed curve to the bells: scikit-learn's `GaussianMixture`, fitted to
the values up to the paused frame, with full covariances and K from 1 to 6 chosen by BIC. It counts all values
alike, but the online rule favours recent ones.

A method that looks at a pixel's neighbours, such as `scene-aware`, has to run on whole frames. Its present
state comes first, and its history fills in afterwards.
"""
