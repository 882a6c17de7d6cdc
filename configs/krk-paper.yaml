# The GeLog paper's run: its strategy, its fitness, and operators that never look at the data.
task:
  kb: ../kb/krk.pl
  examples: ../datasets/krk.pl
  holdout: 0.3
  variables: [WhiteKing, WhiteRook, BlackKing]
seed: 1
evolution:
  strategy: plus
  mu: 100
  lambda: 90
  rho: 2
  generations: 50
  operators: [blind]
mutation:
  multiple: false
adaptation:
  method: success
  min_prob: 0.1
fitness:
  measure: paper # 100·completeness + 100·consistency − variables
stop:
  early: false
