"""What `treeai run` says: a chronicle of the run, condensed into lines, and printed."""
