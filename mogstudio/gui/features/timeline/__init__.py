"""Playback, and one time axis for the scores and the inspected pixel.

## The timeline

The top lane has each pane's F-measure, and the bookmarks. A green band marks the frames that have truth, and
G goes to the next. Below are the inspected pixel's values, pink if foreground, with each component's mean or
the samples. The bottom lane is K_j or, for a rule without components, the first number of its state.

The **1×** menu sets the speed and the loop. It can also put foreground share, blob count, flicker or
brightness in the top lane. These need no truth, and say nothing about accuracy. A clip with fewer than two
frames of truth starts with foreground share. For a [rule](../change-a-method.md), the menu also offers each
number of the pixel's state for the bottom lane, as in **Bottom lane: R**. Copied data has them all, and so
has an exported trace's CSV, in columns such as `state_R`.
"""
