"""From format 1 to format 2. Like the scripts beside it, none of this may ever change."""
