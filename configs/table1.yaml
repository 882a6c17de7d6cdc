# Table 1 of the GeLog paper: 16 settings × 30 seeds. docs/studies.md has the results.
task:
  source: krk-paper.yaml
  kb: ../kb/krk-plateau.pl # with adjacency given, one literal would nearly solve it
grid:
  adaptation.method: [none, fitness, history, success]
  evolution.strategy: [plus, comma]
  mutation.multiple: [false, true]
# The vocabulary was chosen on seeds 1 to 20, so these are others.
seeds: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115,
        116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130]
# One for each of the paper's claims. A setting is compared with itself, changed in that one key.
baseline:
  - adaptation.method: none
  - mutation.multiple: false
  - evolution.strategy: plus
columns:
  - best_error_individual
  - best_error_generation
  - mean_error_individual
  - mean_error_generation
  - test_accuracy
  - test_completeness
  - test_consistency
compare: [test_accuracy, test_balanced_error]
