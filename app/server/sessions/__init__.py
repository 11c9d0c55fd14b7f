"""Sessions: creating them, seating people, and making and following moves."""
