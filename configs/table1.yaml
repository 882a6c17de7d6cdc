# Table 1 of the GeLog paper: 16 settings × 30 seeds. docs/studies.md has the results.
task:
  source: krk-paper.yaml
  kb: ../kb/krk-plateau.pl # with adjacency given, one literal would nearly solve it
settings:
  evolution.survival_pressure: 0.35 # plus keeps weak programs too, as the paper's did
grid:
  adaptation.method: [none, fitness, history, success]
  evolution.strategy: [plus, comma]
  mutation.multiple: [false, true]
# The vocabulary and the pressure were chosen on seeds 1 to 20, so these are others.
seeds: [201, 202, 203, 204, 205, 206, 207, 208, 209, 210, 211, 212, 213, 214, 215,
        216, 217, 218, 219, 220, 221, 222, 223, 224, 225, 226, 227, 228, 229, 230]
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
