"""A grid of settings × seeds on one task or several, and the statistics that compare them."""
