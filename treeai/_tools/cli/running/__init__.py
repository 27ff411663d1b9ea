"""The output of `treeai run`: a log of the run, condensed into lines, and printed."""
