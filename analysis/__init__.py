"""Arrays in, frozen results out: no files and no Dash."""
