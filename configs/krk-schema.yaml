# Poli and Langdon's schema theorem at work, under its conditions. See docs/schemata.md.
task:
  kb: ../kb/krk.pl
  examples: ../datasets/krk.pl
  holdout: 0.3
  variables: [WhiteKing, WhiteRook, BlackKing]
seed: 1
evolution:
  strategy: generational
  selection: proportionate
  mu: 200
  generations: 60
  operators: [one_point_crossover, point_mutation]
recombination:
  probability: 0.7 # p_c
mutation:
  rate: 0.01 # p_m
adaptation:
  method: none
fitness:
  measure: paper
  size: 10 # a spare clause costs enough for shapes to differ in fitness
language: # few shapes, so that each is sampled
  max_clauses: 2
  max_body: 2
stop:
  early: false
output:
  building_blocks: true
schemata:
  discover: 3
  follow: # = is any one predicate or argument; A, B and C are the head's variables
    - "forbidden(=, =, =) :- =(=, =)."
    - "forbidden(=, =, =) :- adjacent(=, =)."
    - "forbidden(=, =, =) :- =(B, C)."
    - "forbidden(A, B, C) :- adjacent(B, C)."
    - "forbidden(=, =, =) :- =(=, =), =(=, =)."
    - "forbidden(=, =, =) :- adjacent(=, =). forbidden(=, =, =) :- =(=, =)."
