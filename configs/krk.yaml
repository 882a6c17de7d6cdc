# The King-Rook vs. King endgame, with gelog's defaults. docs/settings.md lists every key.
task:
  kb: ../kb/krk.pl
  examples: ../datasets/krk.pl
  holdout: 0.3 # a stratified 70/30 split
  variables: [WhiteKing, WhiteRook, BlackKing]
seed: 1
