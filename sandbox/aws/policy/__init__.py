"""Resource policies: how AWS checks, respells and evaluates them."""
