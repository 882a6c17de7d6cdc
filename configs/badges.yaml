# Fills in a spreadsheet's column from the rows that have it. After the run:
#   gelog predict RUN ../datasets/badges.csv
task:
  source: ../datasets/badges.csv # the other columns are the inputs
  target: badge # a text that hardly repeats, so it is computed
