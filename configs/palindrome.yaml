# Too hard alone. Run reverse.yaml first, and add its helpers with --bk RUN/helpers.pl.
task:
  kb: [../kb/lists.pl, ../kb/palindrome.pl]
  examples: ../datasets/palindromes.pl
