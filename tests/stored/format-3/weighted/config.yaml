task: {source: loans.csv, target: late}
model: {kind: weighted}
