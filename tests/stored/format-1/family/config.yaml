# Paths are relative to this file. Any setting can also be given as --set key=value.
task:
  kb: kb/family.pl # background knowledge and modes
  examples: datasets/family.pl # pos(...) and neg(...)
  # holdout: 0.3 # keep this share of the examples to test on
  variables: [Grandmother, Child] # names for the head's variables
seed: 1 # the same seed gives the same run
language:
  max_body: 5 # literals in a rule's body
