"""The studio: one page in the browser that debugs a running world and edits its assets."""
