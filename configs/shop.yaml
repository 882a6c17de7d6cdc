# Which customers of an invented shop leave? Three linked tables; keys and links are inferred.
task:
  source: ../datasets/shop
  target: customers.churned
  holdout: 0.3 # a stratified 70/30 split
seed: 1
