# Reversing a list takes a recursive helper with an accumulator.
task:
  kb: [../kb/lists.pl, ../kb/reverse.pl]
  examples: ../datasets/reverse.pl
