# Learns to transform strings from a few pairs. Then apply the run's program to new ones:
#   gelog predict RUN ../datasets/new_strings.pl
task:
  kb: ../kb/strings.pl # the predicates that the program may use
  examples: ../datasets/strings.pl # your pairs
  function: true # each input has one output, so no negatives are needed
  variables: [Input, Output] # names for the head's variables
