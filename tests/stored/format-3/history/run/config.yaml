# A gelog run, format 3
seed: 1
task:
  source: STORED/history/tables
  kb: []
  examples: []
  bias: null
  test: null
  holdout: 0.0
  predicates: []
  variables: []
  function: null
  start: null
  target: reviews.left
  target_kind: null
  positive: []
  weight: null
  class_weights: {}
  balance: false
  as_of:
  - reviewed
  timeless: []
  absolute: []
  split: null
  tables: []
  columns: {}
model:
  kind: null
  monotone: {}
  error_costs: {}
  base_score: null
  base_odds: 50.0
  points_to_double: 20
evolution:
  strategy: plus
  survival_pressure: null
  mu: 16
  rho: 2
  lambda: 8
  generations: null
  selection: null
  operators:
  - guided
  islands: 1
recombination:
  probability: null
mutation:
  multiple: false
  rate: 0.02
adaptation:
  method: pursuit
  min_prob: null
  max_prob: null
  credit: 12.0
  decay: 0.98
  history_depth: 6
  max_hist_adapt: 1.0
fitness:
  measure: description_length
  completeness: 100.0
  consistency: 100.0
  size: 1.0
language:
  max_clauses: null
  max_body: null
  max_vars: null
  negation: null
  invention: null
  aggregates: null
evaluation:
  engine: fast
  memory: 1000.0
  inferences: 100000
  timeout: 30.0
  sample: 30000
stop:
  early: true
  patience: 1.0
  work: null
  seconds: null
output:
  every: 1
  building_blocks: false
schemata:
  follow: []
  discover: 0
