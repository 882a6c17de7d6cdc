"""The move: open a site in a parent, derive what it must do, and fill it from the library."""
