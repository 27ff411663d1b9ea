"""Any asset as a tree of parts, and the one matcher that tells what became of each part in an edit."""
