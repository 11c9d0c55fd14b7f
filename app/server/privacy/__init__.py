"""Privacy: erasing a person, and purging what is past its time."""
