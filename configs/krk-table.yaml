# The King-Rook vs. King endgame as a table: 18 classes, with the board's geometry added in Prolog.
task:
  source: ../datasets/krk.csv
  target: outcome
  kb: ../kb/krk.pl # gelog sees that its `square` fits the three columns
  holdout: 0.3 # a stratified 70/30 split
seed: 1
