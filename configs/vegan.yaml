# "Every ingredient is a plant" takes a helper, which gelog invents and names.
task:
  kb: ../kb/dishes.pl
  examples: ../datasets/dishes.pl
