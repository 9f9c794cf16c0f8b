"""The Code workspace: one update of one pixel, and where two methods first differ.

## Code

**Equations** lists each step with its numbers, which come from the code that makes the masks. **Lines that
ran** shows the source of the method's [rule](../change-a-method.md) while the clip is paused, with the values
under each line. A line in a loop has several. **Whole file** adds the lines that did not run.

The three built-in mixtures show the same rule that you get when you edit a copy of them.

For a rule that sees its neighbours, such as `subsense`, the side also lists what the update read around the
pixel. Of a long list in the state, it shows only the items that changed.

When a rule fails, its pane or the notice names the frame and the pixel, and offers **Show the update that
failed**. That goes there, and marks the line. Code shows the version that failed, even if the pane has gone
back to the last good one. Step back to see the earlier updates of that version. A later frame, another pixel
or a change to the panes returns to the version that runs. With camera or lighting compensation, a failure
names only its line.

### A practice pixel

To check a calculation by hand, press **Practice pixel**. Type grey levels, as in `100 104 98`, or colours, as
in `(90, 120, 60)`, and choose a step. The selected method runs on them with the sliders' values. The sentence
and the plots show the practice pixel too, until you press that button again or click another pixel.

A grey pixel has one number for each quantity. A colour pixel has three, and Stauffer-Grimson then compares
the distance ‖x − μ‖ with √3·D·σ, which is the same test.

Our Stauffer-Grimson departs from the textbook in two ways: its rate is ρ = α, not α·η, and σ never falls
below σ_min. **Use the textbook's rule**, under Equations, sets the pane's `rate` to `density` and `sigma_min`
to its least value, 0.1. The density η is that of all three channels, so for a grey value it is N(x; μ, σ)³.
"""
