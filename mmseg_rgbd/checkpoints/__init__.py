"""Finding, checking and loading trained weights, in every form that we store them."""
